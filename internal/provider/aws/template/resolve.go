package template

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An Unknown stands, in [value.Value.Data], for what could not be resolved.
type Unknown struct {
	// Expression is plain data: the intrinsic, with all that is known filled in.
	Expression value.Value
	Why        string
	Secret     bool
	// Pending means that the next deployment gives it a new value.
	Pending bool
}

// Value returns u as a value.
func (u Unknown) Value() value.Value { return value.Value{Data: &u} }

// AsUnknown returns v if it is an [Unknown], else nil.
func AsUnknown(v value.Value) *Unknown {
	u, _ := v.Data.(*Unknown)
	return u
}

// UnknownIn sums up the unknowns in v. It is nil if there are none.
func UnknownIn(v value.Value) *Unknown {
	var sum *Unknown
	for _, leaf := range v.Leaves() {
		if u := AsUnknown(leaf); u != nil {
			if sum == nil {
				sum = &Unknown{Why: u.Why}
			}
			sum.Secret = sum.Secret || u.Secret
			sum.Pending = sum.Pending || u.Pending
		}
	}
	return sum
}

// Plain returns a copy of v with each unknown written as its expression.
func Plain(v value.Value) value.Value {
	return v.Map(func(leaf value.Value) value.Value {
		if u := AsUnknown(leaf); u != nil {
			return u.Expression.From(leaf.Origin)
		}
		return leaf
	})
}

// A Scope is what the intrinsics of one template are resolved against. It is not safe for concurrent use.
type Scope struct {
	Template value.Value
	// Values holds the parameters and the pseudo-parameters. Any may be unknown.
	Values map[string]value.Value
	// Resource returns a resource's attribute, or with "" its Ref. It may be unknown or undefined.
	Resource func(id, attribute string) value.Value
	// Import returns an exported value, or undefined.
	Import func(name string) value.Value

	conditions map[string]value.Value
}

// Resolve returns a copy of v without intrinsics. AWS::NoValue and null are left
// out, and what cannot be resolved, dynamic references included, is an [Unknown].
func (s *Scope) Resolve(v value.Value) value.Value {
	if name, argument := Intrinsic(v); name != "" {
		return opaque(s.call(name, argument, v.Origin))
	}
	if v.Get("Fn::Transform").Defined() {
		return Unknown{Expression: v, Why: "a macro writes it"}.Value().From(v.Origin)
	}
	return opaque(rebuild(v, s.Resolve))
}

// Choose returns a copy of v in which only Fn::If and AWS::NoValue are resolved, so
// that the paths into the result of [Scope.Resolve] lead through it too.
func (s *Scope) Choose(v value.Value) value.Value {
	name, argument := Intrinsic(v)
	if branch, known := s.branch(argument); name == "Fn::If" && known {
		return s.Choose(branch)
	}
	switch {
	case name == "Ref" && argument.Str() == "AWS::NoValue":
		return value.Value{}
	case name != "":
		return v
	}
	return rebuild(v, s.Choose)
}

// rebuild copies the container v with f's result for each child, leaving out the nullish.
func rebuild(v value.Value, f func(value.Value) value.Value) value.Value {
	switch v.Kind() {
	case value.KindArray:
		items := make([]value.Value, 0, len(v.Items()))
		for _, item := range v.Items() {
			item = f(item)
			if !item.Nullish() {
				items = append(items, item)
			}
		}
		return value.List(items...).From(v.Origin)
	case value.KindObject:
		fields := make([]value.Field, 0, len(v.Fields()))
		for _, field := range v.Fields() {
			field.Value = f(field.Value)
			if !field.Value.Nullish() {
				fields = append(fields, field)
			}
		}
		return value.Record(fields...).From(v.Origin)
	}
	return v
}

// opaque hides a text that holds a dynamic reference, which pieces may have been joined to make, or a placeholder.
func opaque(v value.Value) value.Value {
	if entity.HasPlaceholder(v.Str()) {
		return Unknown{Expression: v, Why: "known after apply", Secret: IsDynamic(v.Str()), Pending: true}.Value().From(v.Origin)
	}
	if IsDynamic(v.Str()) {
		return Unknown{Expression: v, Why: "it holds a dynamic reference", Secret: true}.Value().From(v.Origin)
	}
	return v
}

// Condition returns the value of a named condition, if it is known.
func (s *Scope) Condition(name string) (holds, known bool) {
	v := s.condition(name)
	return v.True(), v.Kind() == value.KindBool
}

func (s *Scope) condition(name string) value.Value {
	if v, ok := s.conditions[name]; ok {
		return v
	}
	if s.conditions == nil {
		s.conditions = map[string]value.Value{}
	}
	// Until it is worked out, a condition that refers to itself is unknown.
	s.conditions[name] = Unknown{
		Expression: Call("Condition", value.String(name)),
		Why:        "condition " + name + " is not known",
	}.Value()
	if v := s.test(s.Template.Get("Conditions", name)); v.Defined() {
		s.conditions[name] = v
	}
	return s.conditions[name]
}

func (s *Scope) test(v value.Value) value.Value {
	if name := v.Get("Condition"); name.Kind() == value.KindString {
		return s.condition(name.Str())
	}
	v = s.Resolve(v)
	if v.Str() == "true" || v.Str() == "false" {
		return value.Bool(v.Str() == "true")
	}
	return v
}

func (s *Scope) branch(argument value.Value) (v value.Value, known bool) {
	items := argument.Items()
	if len(items) != 3 {
		return value.Value{}, false
	}
	holds, known := s.Condition(items[0].Str())
	if holds {
		return items[1], known
	}
	return items[2], known
}

// maxResult bounds, in bytes, what a function gives: nested, they can multiply a text at every level.
const maxResult = 1 << 20

func (s *Scope) call(name string, argument value.Value, origin *value.Origin) value.Value {
	var result value.Value
	written := argument
	switch name {
	case "Fn::If":
		if branch, known := s.branch(argument); known {
			return s.Resolve(branch)
		}
		argument = s.Resolve(argument)
	case "Fn::And", "Fn::Or", "Fn::Not":
		argument = rebuild(argument, s.test)
		result = logic(name, argument.Items())
	case "Fn::Sub":
		result, argument = s.substitute(argument)
	case "Ref":
		argument = s.Resolve(argument)
		if argument.Str() == "AWS::NoValue" {
			return value.Value{}
		}
		result = s.lookup(argument.Str(), "")
	default:
		argument = s.Resolve(argument)
		result = s.apply(name, argument)
	}
	if !result.Defined() {
		result = unresolved(name, argument)
	} else if len(result.Str()) > maxResult {
		// It is a secret for all that is known of it.
		result = Unknown{
			Expression: Call(name, written),
			Why:        "the result of " + name + " is larger than the limit of 1 MiB",
			Secret:     true,
		}.Value()
	}
	return everywhere(result, computedAt(origin))
}

// computedAt returns the origin of an intrinsic's result. No edit of the
// intrinsic's own text gives it a wanted value, so it leads to no literal.
func computedAt(origin *value.Origin) *value.Origin {
	if origin == nil || origin.How != value.Literal {
		return origin
	}
	return value.Derive(value.Computed, origin.Span, value.Value{Origin: origin})
}

func everywhere(v value.Value, origin *value.Origin) value.Value {
	return rebuild(v, func(child value.Value) value.Value { return everywhere(child, origin) }).From(origin)
}

func unresolved(name string, argument value.Value) value.Value {
	u := UnknownIn(argument)
	if u == nil {
		u = &Unknown{Why: name + " could not be resolved"}
	}
	u.Expression = Call(name, Plain(argument))
	text := u.Expression.JSON()
	u.Secret = u.Secret || IsDynamic(text)
	if len(text) > maxResult {
		// A digest still tells one expression from another.
		u.Expression = Call(name, value.String(fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text)))))
	}
	return u.Value()
}

// lookup returns the value of a parameter or a resource, or an attribute of one.
func (s *Scope) lookup(name, attribute string) value.Value {
	v, ok := s.Values[name]
	isParameter := ok && attribute == ""
	if !isParameter && s.Resource != nil {
		v = s.Resource(name, attribute)
	}
	if v.Nullish() {
		v = Unknown{Why: strings.TrimSuffix(name+"."+attribute, ".") + " is not known"}.Value()
	}
	if u := AsUnknown(v); u != nil && !u.Expression.Defined() {
		named := *u
		named.Expression = Ref(name)
		if attribute != "" {
			named.Expression = Call("Fn::GetAtt", value.List(value.String(name), value.String(attribute)))
		}
		return named.Value()
	}
	return v
}

// substitute returns the text of an Fn::Sub or, failing that, its argument with the known names filled in.
func (s *Scope) substitute(argument value.Value) (result, rest value.Value) {
	text, variables := subArguments(argument)
	if text.Kind() != value.KindString {
		return value.Value{}, s.Resolve(argument)
	}
	var b strings.Builder
	open := &value.Object{}
	resolved := map[string]value.Value{}
	for part, variable := range SubParts(text.Str()) {
		if b.Len() > maxResult {
			return value.String(b.String()), value.Value{}
		}
		if !variable {
			b.WriteString(part)
			continue
		}
		v, seen := resolved[part]
		if !seen {
			v = s.Resolve(variables.Get(part))
			if !v.Defined() {
				name, attribute, _ := strings.Cut(part, ".")
				v = s.lookup(name, attribute)
			}
			resolved[part] = v
		}
		if scalar(v) {
			b.WriteString(v.Text())
		} else {
			b.WriteString("${" + part + "}")
			open.Set(part, v)
		}
	}
	if len(open.Fields()) == 0 {
		return value.String(b.String()), value.Value{}
	}
	return value.Value{}, value.List(value.String(b.String()), value.Value{Data: open})
}

func scalar(v value.Value) bool {
	return slices.Contains([]value.Kind{value.KindString, value.KindNumber, value.KindBool}, v.Kind())
}
