package reconcile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// maxCandidates bounds the rebuilds that one field can cause.
const maxCandidates = 8

// A candidate is edits that together may give a field its live value.
type candidate []edit

func (c candidate) describe() string {
	var steps []string
	for _, e := range c {
		if e.summary != "" {
			steps = append(steps, e.summary+" at "+e.anchor.String())
		}
	}
	return strings.Join(steps, "; ")
}

// A generator follows one field's origin to the literals that could be edited.
type generator struct {
	*solver
	row        *Row
	objections []objection
}

func (g *generator) object(format string, args ...any) []candidate {
	g.objections = append(g.objections, objection{text: fmt.Sprintf(format, args...)})
	return nil
}

func (g *generator) forField() []candidate {
	f, body := g.row.Field, g.resources[g.row.Entry.Name].Body
	var found []candidate
	if renamed := successor(g.row.Entry, f); renamed.Defined() {
		found = g.piecewise(f.Declared, renamed)
	} else if f.Live.Nullish() && len(f.Path) > 0 {
		found = g.removals(body.At(f.Path[:len(f.Path)-1]), f.Path[len(f.Path)-1], f.Declared)
	} else {
		found = g.change(f.Declared, f.Live)
	}
	return found[:min(len(found), maxCandidates)]
}

// change returns ways to turn declared into live.
func (g *generator) change(declared, live value.Value) []candidate {
	if declared.Container() && declared.Kind() == live.Kind() {
		return slices.Concat(g.piecewise(declared, live), g.wholesale(declared, live))
	}
	var found []candidate
	// Some services return every scalar as a string: source keeps its own type where that means the same.
	if alike, ok := retype(live, declared); ok && alike.Kind() != live.Kind() {
		found = g.follow(declared, alike, g.direct(declared))
	}
	return append(found, g.follow(declared, live, g.direct(declared))...)
}

// direct reports whether v was written outside every composite, so that any of its literals may be edited.
func (g *generator) direct(v value.Value) bool {
	return provenance.Of(v.Origin, source.Span{}, g.row.Entry.Call).Kind == provenance.Direct
}

// retype returns v as the kind of scalar that like is, if that loses nothing.
func retype(v, like value.Value) (value.Value, bool) {
	text := v.Text()
	switch like.Kind() {
	case value.KindNumber:
		n, err := strconv.ParseFloat(text, 64)
		return value.Number(n), err == nil && value.FormatNumber(n) == text && n-n == 0
	case value.KindBool:
		return value.Bool(text == "true"), text == "true" || text == "false"
	}
	return value.String(text), like.Kind() == value.KindString && !v.Container()
}

// follow walks down v's origin. A literal may be edited once the walk has left
// the composites through the user's own call: the composite itself stays as it is.
func (g *generator) follow(v, want value.Value, outside bool) []candidate {
	o := v.Origin
	if o == nil {
		return nil
	}
	switch o.How {
	case value.Literal, value.TemplateText:
		if outside && !o.Span.File.Builtin {
			return g.replace(o, v, want)
		}
	case value.Parameter:
		return g.follow(v.From(o.From), want, outside || o.Call.Parent == nil)
	case value.Shared:
		return g.follow(v.From(o.From), want, true)
	case value.Chosen:
		found := g.follow(v.From(o.From), want, outside)
		for _, condition := range o.Inputs {
			found = append(found, g.flip(condition, outside)...)
		}
		return found
	case value.Defaulted:
		var found []candidate
		if outside {
			found = append(g.follow(value.Value{Origin: o.Inputs[0].Origin}, want, true), g.wholeDefault(o, want)...)
		}
		return append(found, g.follow(v.From(o.From), want, false)...)
	case value.Missing:
		if outside {
			return g.addArgument(o, want)
		}
	case value.Converted:
		from, okFrom := o.Invert(v)
		if to, ok := o.Invert(want); ok && okFrom {
			return g.follow(from.From(o.From), to, outside)
		}
		return g.object("the live value cannot be written in the form that %s takes", o.Span)
	case value.Joined:
		return g.parts(o.Inputs, want, outside)
	case value.External:
		return g.object("its value comes from %s, not from source", o.Note)
	case value.Computed:
		if note := provenance.Of(o, o.Span, nil).Note; note != "" {
			return g.object("its value is computed from %s", note)
		}
		return g.object("its value is computed at %s, so no one literal holds it", o.Site().Or(g.row.Origin.Span))
	}
	return nil
}

// wholeDefault passes a copy of a built-in default array or object in which one part differs: an argument replaces all of it.
func (g *generator) wholeDefault(o *value.Origin, want value.Value) []candidate {
	if len(o.Inputs) < 2 || o.From == nil || o.From.Span.IsZero() || !o.From.Span.File.Builtin {
		return nil
	}
	part, whole := o.Inputs[0].Origin, o.Inputs[1]
	if part == nil || part.How != value.Missing || whole.Origin.How != value.Missing || len(part.Path) <= len(whole.Origin.Path) {
		return nil
	}
	changed := whole.Clone()
	if !changed.Put(part.Path[len(whole.Origin.Path):], want) {
		return nil
	}
	return g.addArgument(whole.Origin, changed)
}

// flip tries the other side of a choice that a composite's boolean parameter makes.
func (g *generator) flip(condition value.Value, outside bool) []candidate {
	if condition.Kind() != value.KindBool || !condition.Origin.IsParameter() {
		return nil
	}
	return g.follow(condition, value.Bool(!condition.True()), outside)
}

func (g *generator) replace(o *value.Origin, old, want value.Value) []candidate {
	if len(o.Span.MaskedWithin()) > 0 {
		return g.object("the literal at %s is also part of a secret", o.Span)
	}
	text, ok := notationOf(o.Span).write(want)
	if o.How == value.TemplateText {
		text, ok = templateText(want.Text()), !want.Container()
	}
	if !ok {
		return g.object("the live value cannot be written in %s", o.Span.File.Name)
	}
	summary := fmt.Sprintf("change %s to %s", brief(old), brief(want))
	if !old.Defined() {
		summary = "write " + brief(want)
	}
	return []candidate{{{span: o.Span, anchor: o.Span, text: text, summary: summary}}}
}

func brief(v value.Value) string { return source.Shorten(v.JSON(), 60) }

// parts edits one part of a joined string, or else every hole between its fixed texts.
func (g *generator) parts(parts []value.Value, want value.Value, outside bool) []candidate {
	if want.Container() {
		return nil
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text()
	}
	var holes, stretches []candidate
	whole, before := strings.Join(texts, ""), 0
	for _, part := range parts {
		rest, hasPrefix := strings.CutPrefix(want.Text(), whole[:before])
		before += len(part.Text())
		if middle, hasSuffix := strings.CutSuffix(rest, whole[before:]); hasPrefix && hasSuffix && isStretch(part) {
			stretches = append(stretches, g.part(part, middle, outside)...)
		} else if hasPrefix && hasSuffix {
			holes = append(holes, g.part(part, middle, outside)...)
		}
	}
	if len(holes)+len(stretches) == 0 {
		return g.holes(parts, want.Text(), outside)
	}
	return append(holes, stretches...)
}

func isStretch(part value.Value) bool {
	return part.Origin != nil && (part.Origin.How == value.TemplateText || part.Origin.How == value.Added)
}

func (g *generator) part(part value.Value, text string, outside bool) []candidate {
	want, ok := retype(value.String(text), part)
	if !ok {
		want = value.String(text)
	}
	return g.follow(part, want, outside)
}

func (g *generator) holes(parts []value.Value, text string, outside bool) []candidate {
	var all candidate
	for i, part := range parts {
		end := len(text)
		if isStretch(part) {
			end = -1
			if strings.HasPrefix(text, part.Text()) {
				end = len(part.Text())
			}
		} else if i+1 < len(parts) {
			end = strings.Index(text, parts[i+1].Text())
		}
		if end < 0 {
			return g.object("the live value does not fit the parts that the string is joined from")
		}
		if text[:end] != part.Text() {
			found := g.part(part, text[:end], outside)
			if len(found) == 0 {
				return nil
			}
			all = append(all, found[0]...)
		}
		text = text[end:]
	}
	if len(all) == 0 {
		return nil
	}
	return []candidate{all}
}
