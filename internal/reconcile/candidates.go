package reconcile

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A tracer follows one field's origin to the literals that could be edited.
// Its methods return candidates, the best first.
type tracer struct {
	*solver
	row *Row
}

// object notes why a way leads to no candidate.
func (t *tracer) object(format string, args ...any) []edit.Patch {
	t.row.objections = append(t.row.objections, objection{Refuse, fmt.Sprintf(format, args...)})
	return nil
}

// offer takes an editor's answer as a candidate, or as an objection.
func (t *tracer) offer(patch edit.Patch, err error) []edit.Patch {
	if err != nil {
		return t.object("%v", err)
	}
	return []edit.Patch{patch}
}

func (t *tracer) forField() []edit.Patch {
	f := t.row.Field
	if renumbered, _ := successor(t.row.Entry, f); renumbered != nil {
		return t.piecewise(f.Path, f.Declared, renumbered.Live)
	}
	if isAddition(f) {
		return t.additions()
	}
	if last := len(f.Path) - 1; f.Live.Nullish() && last >= 0 {
		found := t.removals(t.bodyOf(t.row).At(f.Path[:last]), f.Path[last], f.Declared)
		if f.Declared.Container() && !f.Path[last].Element {
			// Where the container itself has to stay, it can be emptied.
			found = append(found, t.piecewise(f.Path, f.Declared, value.Value{})...)
		}
		return found
	}
	return t.change(f.Path, f.Declared, f.Live)
}

// change returns ways to turn declared, which lies at a path, into live.
func (t *tracer) change(at value.Path, declared, live value.Value) []edit.Patch {
	if declared.Container() && declared.Kind() == live.Kind() {
		return slices.Concat(t.piecewise(at, declared, live), t.wholesale(declared, live))
	}
	outside := t.direct(declared)
	var found []edit.Patch
	// Some services return every scalar as a string: source keeps its own type where that means the same.
	if alike, ok := retype(live, declared); ok && alike.Kind() != live.Kind() {
		found = t.follow(declared, alike, outside)
	}
	return append(found, t.follow(declared, live, outside)...)
}

// direct reports whether v was written outside every composite, so that any of its literals may be edited.
func (t *tracer) direct(v value.Value) bool {
	return provenance.Of(v.Origin, source.Span{}, t.row.Entry.Call).Kind == provenance.Direct
}

// retype returns v as the kind of scalar that like is, if that loses nothing.
func retype(v, like value.Value) (value.Value, bool) {
	text := v.Text()
	switch like.Kind() {
	case value.KindNumber:
		n, err := strconv.ParseFloat(text, 64)
		isFinite := !math.IsNaN(n) && !math.IsInf(n, 0)
		return value.Number(n), err == nil && isFinite && value.FormatNumber(n) == text
	case value.KindBool:
		return value.Bool(text == "true"), text == "true" || text == "false"
	}
	return value.String(text), like.Kind() == value.KindString && !v.Container()
}

// follow walks down v's origin. A literal may be edited once the walk is outside the composites,
// which it leaves through the user's own call: the composite itself stays as it is.
func (t *tracer) follow(v, want value.Value, outside bool) []edit.Patch {
	o := v.Origin.Resolved()
	if o == nil {
		return nil
	}
	editable := outside && o.Span.Own()
	switch o.How {
	case value.Literal:
		if editable {
			return t.offer(t.editors.Replace(o.Span, v, want))
		}
	case value.TemplateText:
		if editable {
			return t.offer(t.editors.ReplaceTemplateText(o.Span, v, want))
		}
	case value.Parameter:
		isUsersCall := o.Call.Parent == nil
		return t.follow(v.From(o.From), want, outside || isUsersCall)
	case value.Shared:
		return t.follow(v.From(o.From), want, true)
	case value.Chosen:
		found := t.follow(v.From(o.From), want, outside)
		for _, condition := range o.Inputs {
			found = append(found, t.flip(condition, outside)...)
		}
		return found
	case value.Defaulted:
		// Filling the gap comes first. The default itself may be another parameter.
		var found []edit.Patch
		if outside {
			gap := value.Value{Origin: o.Inputs[0].Origin}
			found = append(t.follow(gap, want, true), t.wholeDefault(o, want)...)
		}
		return append(found, t.follow(v.From(o.From), want, false)...)
	case value.Missing:
		if outside {
			return t.addArgument(o, want)
		}
	case value.Converted:
		old, oldInverts := o.Invert(v)
		now, nowInverts := o.Invert(want)
		if !oldInverts || !nowInverts {
			return t.object("the live value cannot be written in the form that %s takes", o.Span)
		}
		return t.follow(old.From(o.From), now, outside)
	case value.Joined:
		return t.parts(o.Inputs, want, outside)
	case value.External:
		return t.object("its value comes from %s, not from source", o.Note)
	case value.Computed:
		if note := provenance.Of(o, o.Span, nil).Note; note != "" {
			return t.object("its value is computed from %s", note)
		}
		return t.object("its value is computed at %s, so no one literal holds it", o.Site().Or(t.row.Origin.Span))
	}
	return nil
}

// wholeDefault passes a copy of a built-in default array or object in which one part differs: an argument replaces all of it.
func (t *tracer) wholeDefault(o *value.Origin, want value.Value) []edit.Patch {
	isBuiltIn := o.From != nil && !o.From.Span.IsZero() && o.From.Span.File.Builtin
	if len(o.Inputs) < 2 || !isBuiltIn {
		return nil
	}
	part := o.Inputs[0].Origin
	whole := o.Inputs[1]
	bothLeftOut := part != nil && part.How == value.Missing && whole.Origin.How == value.Missing
	if !bothLeftOut || len(part.Path) <= len(whole.Origin.Path) {
		return nil
	}
	changed := whole.Clone()
	if !changed.Put(part.Path[len(whole.Origin.Path):], want) {
		return nil
	}
	return t.addArgument(whole.Origin, changed)
}

// flip tries the other side of a choice that a composite's boolean parameter makes.
func (t *tracer) flip(condition value.Value, outside bool) []edit.Patch {
	if condition.Kind() != value.KindBool || !condition.Origin.IsParameter() {
		return nil
	}
	return t.follow(condition, value.Bool(!condition.True()), outside)
}

// addArgument writes a parameter that the call leaves out.
func (t *tracer) addArgument(gap *value.Origin, v value.Value) []edit.Patch {
	if !gap.Span.Own() || len(gap.Path) == 0 || hasElements(gap.Path) {
		return nil
	}
	c := t.editors.ContainerAt(gap.Span)
	if c == nil || c.List {
		return t.object("the composite's argument at %s is not an object literal that a parameter can be added to", gap.Span)
	}
	return t.offer(t.editors.Insert(c, len(c.Items), gap.Path, v))
}
