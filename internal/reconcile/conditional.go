package reconcile

import (
	"cmp"
	"slices"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Candidates that test the environment.

const coreModule = "@intentius/chant"

// branch extends a choice by environment in which this environment shares its branch with others.
func (t *tracer) branch(e *eval.Evaluation, v value.Value) []override {
	if e.Parent == nil {
		return nil
	}
	choice, isChoice := e.Parent.Expr.(*syntax.Conditional)
	if !isChoice || choice.Test == e.Expr {
		return nil
	}
	for _, operand := range t.environmentsIn(e.Parent.Child(choice.Test)) {
		if operand.Expr.Pos().File != choice.File {
			continue
		}
		if patch, err := t.editors.Branch(e.Expr.Pos(), operand.Expr.Pos().Text(), t.build.Environment, v); err == nil {
			return []override{{site{way: byBranch, at: e.Expr.Pos()}, patch}}
		}
	}
	return nil
}

// environmentsIn returns the operands of a test that give the name of this environment.
func (t *tracer) environmentsIn(test *eval.Evaluation) []*eval.Evaluation {
	if test == nil {
		return nil
	}
	// The test may be a name for a comparison, as isProd is.
	test = cmp.Or(t.flow().maker[test.Value.Origin.Bare()], test)
	return slices.DeleteFunc(appendReadings(nil, test), func(e *eval.Evaluation) bool { return !t.givesEnvironment(e) })
}

func (t *tracer) givesEnvironment(e *eval.Evaluation) bool {
	return isReference(e.Expr) && e.Value.Str() != "" && e.Value.Str() == t.build.Environment
}

// isSetting reports whether a literal is picked by environment, as in settings[env()] or isProd ? 4 : 2.
func (t *tracer) isSetting(origins ...*value.Origin) bool {
	return slices.ContainsFunc(t.flow().usesOf(origins...), func(u use) bool {
		switch x := u.Expr.(type) {
		case *syntax.Index, *syntax.Call:
			return slices.ContainsFunc(u.Children, func(operand *eval.Evaluation) bool {
				return x.Pos().Contains(operand.Expr.Pos()) && t.givesEnvironment(operand)
			})
		case *syntax.Conditional:
			return len(t.environmentsIn(u.Child(x.Test))) > 0
		}
		return false
	})
}

// onCondition writes o for this environment alone, at the end of the object literal that holds a use:
//
//	WebApp({ ...common, name: "api", ...(env() === "prod" ? { replicas: 6 } : {}) })
func (t *tracer) onCondition(u use, o edit.Override) (found []override) {
	object, key, _ := propertyOf(u.Evaluation)
	if spread, _ := spreadInto(u.Evaluation); spread != nil && len(o.Path) > 0 {
		object = spread
		key = o.Path[0].Key
		o = o.Below(1)
	}
	isCopy := o.Expr == "" && len(o.Path) > 0
	if object == nil || isCopy || u.Within != nil || t.treeOf(object.Span) == nil {
		return nil
	}
	env, importing := t.editors.Import(t.treeOf(object.Span), coreModule, "env")
	for _, form := range o.Forms() {
		if patch, err := t.editors.OverrideFor(object.Span, env+"()", t.build.Environment, key, form); err == nil {
			found = append(found, override{site{way: byCondition, at: object.Span}, append(patch, importing...)})
		}
	}
	return found
}

// behindSettings appends an element for this environment alone to a list that spreads a setting before
// its own elements. In the setting it would come too early, and the order of the list would then differ:
//
//	[...settings.env, { name: "STAGE", value: env() }, ...(env() === "prod" ? [added] : [])]
func (t *tracer) behindSettings(shared edit.Patch) []edit.Patch {
	changes := shared.Changes()
	if len(changes) != 1 || len(changes[0].Path) != 1 || !t.row.Field.Ordered || t.row.Field.Tail > 0 {
		return nil
	}
	change := changes[0]
	tree := t.treeOf(change.At)
	spreadsSetting := func(list *value.Origin) bool {
		maker := t.flow().maker[list]
		if maker == nil || maker.Within != nil || !endsInOwnElement(maker.Expr) {
			return false
		}
		// Only what is spread into a list of objects or words is a list itself.
		isSpread := func(operand *eval.Evaluation) bool {
			return operand.Value.Kind() == value.KindArray && t.readsSetting(operand)
		}
		return slices.ContainsFunc(maker.Children, isSpread)
	}
	if tree == nil || !change.Value.Defined() || !slices.ContainsFunc(t.flow().written[change.At], spreadsSetting) {
		return nil
	}
	env, importing := t.editors.Import(tree, coreModule, "env")
	patch, err := t.editors.AppendFor(change.At, env+"()", t.build.Environment, change.Value)
	return t.offer(append(patch, importing...), err)
}

// readsSetting reports whether an expression, or a part of it, gives a setting.
func (t *tracer) readsSetting(e *eval.Evaluation) bool {
	givesSetting := e.Value.Container() && t.isSetting(e.Value.Origin.Bare())
	return givesSetting || slices.ContainsFunc(e.Children, t.readsSetting)
}

// forThisUserHere returns the overrides of a setting that several resources read, for one of them in this environment.
// A constant that is the same everywhere says that its users are to be alike, and gets none.
func (t *tracer) forThisUserHere(shared edit.Patch) []edit.Patch {
	changesSetting := func(change edit.Change) bool { return t.isSetting(t.flow().written[change.At]...) }
	if !slices.ContainsFunc(shared.Changes(), changesSetting) {
		return nil
	}
	declaration := t.row.Entry.Span
	if call := t.row.Entry.Call.Outermost(); call != nil {
		declaration = call.Span
	}
	// A helper may hold the declaration. Its call is then among the other places, and the proof tells which.
	var within, elsewhere []edit.Patch
	for _, o := range t.overridesOf(shared) {
		switch {
		case o.way != byCondition:
		case declaration.Contains(o.at):
			within = append(within, o.patch)
		default:
			elsewhere = append(elsewhere, o.patch)
		}
	}
	found := distinct(slices.Concat(within, elsewhere))
	return found[:min(len(found), maxCandidates)]
}
