package azure

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// reference implements [entity.Flattener.Reference].
func (r *renderer) reference(f *entity.Flattener, v value.Value) value.Value {
	expr := r.expression(f, v)
	f.Bytes += len(expr)
	if expr == "" {
		return value.Value{}
	}
	return value.String(bracket(expr))
}

// expression writes out a reference, or reports why it cannot and returns "".
func (r *renderer) expression(f *entity.Flattener, v value.Value) string {
	switch d := v.Data.(type) {
	case *entity.Intrinsic:
		if d.Lexicon == Name {
			return r.intrinsic(f, d)
		}
	case *entity.Attr:
		if target := r.byEntity[d.Of.Entities[0]]; target != nil {
			return r.attribute(target, d.Name)
		}
	case *entity.Instance:
		last := d.Entities[len(d.Entities)-1]
		switch d.Class.Type {
		case ParameterType:
			return call("parameters", armexpr.Quote(entryName(last)))
		case variableType:
			return call("variables", armexpr.Quote(entryName(last)))
		}
		if target := r.byEntity[last]; target != nil {
			return r.resourceID(target)
		}
	}
	f.Errorf(v, "%s cannot be used in an ARM template", entity.Describe(v))
	return ""
}

func (r *renderer) attribute(of *declaration, name string) string {
	id := r.resourceID(of)
	if name == "id" {
		return id
	}
	// ARM finds a resource by its name only if no other has it.
	if given := r.nameOf(of); of.kind.Segments() == 1 && r.sharing[strings.ToLower(given)] <= 1 {
		id = armexpr.Operand(given)
	}
	return call("reference", id) + member(name)
}

func (r *renderer) intrinsic(f *entity.Flattener, in *entity.Intrinsic) string {
	if in.Name == access {
		return r.argument(f, in.Args[0]) + member(in.Args[1].Str())
	}
	args := make([]string, len(in.Args))
	for i, arg := range in.Args {
		args[i] = arg.Str()
		if in.Name != rawExpression || i%2 == 1 {
			args[i] = r.argument(f, arg)
		}
	}
	if in.Name == rawExpression {
		return strings.Join(args, "")
	}
	return call(strings.ToLower(in.Name[:1])+in.Name[1:], args...)
}

// argument writes a value as an argument. A string is always text there, brackets or not.
func (r *renderer) argument(f *entity.Flattener, v value.Value) string {
	if v.Kind() == value.KindString {
		return armexpr.Quote(v.Str())
	}
	if !v.Defined() {
		f.Errorf(v, "an argument of an ARM function is undefined")
	}
	return literal(f.Flatten(v))
}

func (r *renderer) resourceID(d *declaration) string {
	args := append([]string{armexpr.Quote(d.kind.Name)}, nameSegments(r.nameOf(d), d.kind.Segments())...)
	if scope := r.scopeOf(d); scope != "" {
		return call("extensionResourceId", append([]string{armexpr.Operand(scope)}, args...)...)
	}
	return call("resourceId", args...)
}
