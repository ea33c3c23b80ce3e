package reconcile

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Candidates that pass a plain function an argument which its call leaves out.

// functionsAround returns those in whose text a span lies, the innermost first.
func (s *solver) functionsAround(at source.Span) (functions []*syntax.Function) {
	tree := s.treeOf(at)
	if tree == nil {
		return nil
	}
	syntax.Inspect(tree, func(node syntax.Node) bool {
		if f, isFunction := node.(*syntax.Function); isFunction && f.Contains(at) {
			functions = slices.Insert(functions, 0, f)
		}
		return node.Pos().Contains(at) || node == syntax.Node(tree)
	})
	return functions
}

// atTheCall returns what a patch does to the default of a parameter, as an argument of the call that made this resource.
func (t *tracer) atTheCall(patch edit.Patch) []edit.Patch {
	changes := patch.Changes()
	if len(changes) != 1 || !changes[0].Value.Defined() {
		return nil
	}
	change := changes[0]
	isChanged := func(p syntax.Pattern) bool {
		optional, hasDefault := p.(*syntax.DefaultPattern)
		return hasDefault && optional.Default.Pos() == change.At
	}
	for _, f := range t.functionsAround(change.At) {
		if position := slices.IndexFunc(f.Params, isChanged); position >= 0 {
			return t.pass(f, position, change.Path, change.Value)
		}
	}
	return nil
}

// sparingDefaults puts an argument in place of each candidate that would edit the default of a parameter.
func (t *tracer) sparingDefaults(patches []edit.Patch) (found []edit.Patch) {
	for _, patch := range patches {
		if passed := t.atTheCall(patch); len(passed) > 0 {
			found = append(found, passed...)
		} else {
			found = append(found, patch)
		}
	}
	return distinct(found)
}

// intoOmitted passes v for the parameter that e reads, if that has no value.
func (t *tracer) intoOmitted(e *eval.Evaluation, path value.Path, v value.Value) []edit.Patch {
	name, isName := e.Expr.(*syntax.Ident)
	if !isName || e.Value.Defined() || e.Within != nil {
		return nil
	}
	isRead := func(p syntax.Pattern) bool {
		parameter, isPlain := p.(*syntax.Ident)
		return isPlain && parameter.Name == name.Name
	}
	for _, f := range t.functionsAround(name.Span) {
		if position := slices.IndexFunc(f.Params, isRead); position >= 0 {
			return t.pass(f, position, path, v)
		}
	}
	return nil
}

// pass adds an argument to the call of f that made a container on the way to the row's field.
func (t *tracer) pass(f *syntax.Function, position int, path value.Path, v value.Value) []edit.Patch {
	body := t.flow().bodies[t.row.Entry.Name]
	field := t.row.Field.Path
	for depth := len(field); depth >= 0; depth-- {
		for e := t.flow().maker[body.At(field[:depth]).Origin.Bare()]; e != nil && e.Parent != nil; e = e.Parent {
			call, isCall := e.Parent.Expr.(*syntax.Call)
			if isCallOfF := isCall && f.Contains(e.Expr.Pos()) && !f.Contains(call.Span); !isCallOfF {
				continue
			}
			if len(call.Args) > position || e.Parent.Within != nil {
				return nil
			}
			return t.offer(t.editors.Pass(call, position, path, v))
		}
	}
	return nil
}
