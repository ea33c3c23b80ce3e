package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An Edit replaces a span with text.
type Edit struct {
	Span source.Span
	Text string

	// Anchor is the literal that the edit is about, and Summary what it does to it.
	// An edit that only tidies up after another has no summary.
	Anchor  source.Span
	Summary string

	addition *addition // if set, it gives the text
	change   *Change
	// Between brackets, item is the one that the edit helps to remove, and follows the last one that it helps to append to.
	item, follows source.Span
}

// A Patch is edits that make sense only together.
type Patch []Edit

// about says what p is for. Its first edit is the one that is described.
func (p Patch) about(anchor source.Span, summary string) Patch {
	if len(p) > 0 {
		p[0].Anchor = anchor
		p[0].Summary = summary
	}
	return p
}

// Described returns p with one summary in place of those of its edits.
func (p Patch) Described(summary string) Patch {
	p = slices.Clone(p)
	for i := range p {
		p[i].Summary = ""
	}
	if len(p) > 0 {
		p[0].Summary = summary
	}
	return p
}

// Describe says what p does, and where.
func (p Patch) Describe() string {
	var steps []string
	for _, e := range p {
		if e.Summary != "" {
			steps = append(steps, e.Summary+" at "+e.Anchor.String())
		}
	}
	return strings.Join(steps, "; ")
}

// Clashes reports whether p and other cannot both be made.
func (p Patch) Clashes(other Patch) bool {
	return slices.ContainsFunc(p, func(e Edit) bool { return slices.ContainsFunc(other, e.clashes) })
}

// Same reports whether p and other do the same.
func (p Patch) Same(other Patch) bool { return slices.EqualFunc(p, other, Edit.same) }

// Added returns the path from the anchor to what e adds, or nil if it adds nothing.
func (e Edit) Added() value.Path {
	if e.addition == nil {
		return nil
	}
	return e.addition.path
}

func (e Edit) same(other Edit) bool {
	if e.Span != other.Span || e.Text != other.Text {
		return false
	}
	if e.addition == nil || other.addition == nil {
		return e.addition == other.addition
	}
	return e.joins(other) && slices.Equal(e.Added(), other.Added()) && value.Equal(e.addition.value, other.addition.value)
}

// joins reports whether two edits add to one container at one place, so that they are written together.
func (e Edit) joins(other Edit) bool {
	return e.addition != nil && other.addition != nil && e.Span == other.Span && e.Anchor == other.Anchor
}

func (e Edit) deletes() bool { return e.Text == "" && e.addition == nil }

// succeeds reports whether e appends to an item that other removes.
func (e Edit) succeeds(other Edit) bool { return !e.follows.IsZero() && e.follows == other.item }

// withSuccessions returns a copy of p in which what is appended to an item that goes takes that item's place, and its commas.
func (p Patch) withSuccessions() (edits Patch) {
	for _, e := range p {
		switch isSuccessor := slices.ContainsFunc(p, e.succeeds); {
		case isSuccessor && e.addition != nil:
			moved := *e.addition
			moved.write = moved.writeAlone
			e.addition = &moved
			e.Span = e.follows
			edits = append(edits, e)
		case !isSuccessor && !slices.ContainsFunc(p, func(other Edit) bool { return other.succeeds(e) }):
			edits = append(edits, e)
		}
	}
	return edits
}

func (e Edit) clashes(other Edit) bool {
	switch {
	case e.Span.File != other.Span.File, e.same(other), e.deletes() && other.deletes(), e.succeeds(other), other.succeeds(e):
		return false
	case e.joins(other):
		for i := range min(len(e.Added()), len(other.Added())) {
			if a, b := e.Added()[i], other.Added()[i]; a != b {
				return picksForm(a) || picksForm(b) // one value cannot be written in two ways
			}
		}
		return true
	}
	return e.Span.Start < other.Span.End && other.Span.Start < e.Span.End
}

// A FileChange is one file with its edits.
type FileChange struct {
	File  *source.File
	Edits Patch
}

// Files returns the files that p changes, by name. An edit that several patches ask for is made once.
func (p Patch) Files() []*FileChange {
	var changes []*FileChange
	byFile := map[*source.File]*FileChange{}
	for _, e := range p {
		change := byFile[e.Span.File]
		if change == nil {
			change = &FileChange{File: e.Span.File}
			byFile[e.Span.File] = change
			changes = append(changes, change)
		}
		if !slices.ContainsFunc(change.Edits, e.same) {
			change.Edits = append(change.Edits, e)
		}
	}
	slices.SortFunc(changes, func(a, b *FileChange) int { return cmp.Compare(a.File.Name, b.File.Name) })
	return changes
}

// Text returns the file's text after the edits.
func (c *FileChange) Text() string {
	edits := c.Edits.withSuccessions()
	// Nested blocks can end at one offset. What is added to the inner one, which starts later, comes first.
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End), cmp.Compare(b.Anchor.Start, a.Anchor.Start))
	})
	var text strings.Builder
	copied := 0
	for len(edits) > 0 {
		first := edits[0]
		together := 1
		for together < len(edits) && first.joins(edits[together]) {
			together++
		}
		if first.addition != nil {
			first.Text = first.addition.write(merge(edits[:together]))
		}
		// Deletions may overlap.
		text.WriteString(c.File.Text[copied:max(copied, int(first.Span.Start))])
		text.WriteString(first.Text)
		copied = max(copied, int(first.Span.End))
		edits = edits[together:]
	}
	return text.String() + c.File.Text[copied:]
}
