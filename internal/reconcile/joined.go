package reconcile

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Candidates for a string that is joined from parts. In `${repo}:${tag}`, repo and tag
// are holes, and the colon between them is a stretch.

// parts edits one part of a joined string, a hole before a stretch, or else several holes.
func (t *tracer) parts(parts []value.Value, want value.Value, outside bool) []edit.Patch {
	if want.Container() {
		return nil
	}
	var whole strings.Builder
	for _, part := range parts {
		whole.WriteString(part.Text())
	}
	var holes, stretches []edit.Patch
	start := 0
	for _, part := range parts {
		end := start + len(part.Text())
		rest, sameBefore := strings.CutPrefix(want.Text(), whole.String()[:start])
		middle, sameAfter := strings.CutSuffix(rest, whole.String()[end:])
		start = end
		switch {
		case !sameBefore || !sameAfter:
		case isStretch(part):
			stretches = append(stretches, t.part(part, middle, outside)...)
		default:
			holes = append(holes, t.part(part, middle, outside)...)
		}
	}
	if len(holes)+len(stretches) == 0 {
		return t.holes(parts, want.Text(), outside)
	}
	return append(holes, stretches...)
}

func isStretch(part value.Value) bool {
	if part.Origin == nil {
		return false
	}
	return part.Origin.How == value.TemplateText || part.Origin.How == value.Added
}

// part gives one part a new text, in its own type if it can.
func (t *tracer) part(part value.Value, text string, outside bool) []edit.Patch {
	want, ok := retype(value.String(text), part)
	if !ok {
		want = value.String(text)
	}
	return t.follow(part, want, outside)
}

// holes cuts text at the stretches, and edits every hole whose share differs.
func (t *tracer) holes(parts []value.Value, text string, outside bool) []edit.Patch {
	var all edit.Patch
	for i, part := range parts {
		end := shareOf(parts[i:], text)
		if end < 0 {
			return t.object("the live value does not fit the parts that the string is joined from")
		}
		if text[:end] != part.Text() {
			found := t.part(part, text[:end], outside)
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
	return []edit.Patch{all}
}

// shareOf returns how much of text belongs to the first of parts, or -1 if it does not fit.
func shareOf(parts []value.Value, text string) int {
	switch first := parts[0]; {
	case isStretch(first) && strings.HasPrefix(text, first.Text()):
		return len(first.Text())
	case isStretch(first):
		return -1
	case len(parts) > 1:
		return strings.Index(text, parts[1].Text())
	}
	return len(text)
}
