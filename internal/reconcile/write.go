package reconcile

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
)

// Write edits the files on disk. If any has changed since it was read, none is touched.
func (p *Proposal) Write() error {
	var staged []*atomicfile.Pending
	for _, change := range p.Files {
		pending, err := atomicfile.Stage(change.File.Path, []byte(change.Text()))
		if err != nil {
			return err
		}
		defer pending.Discard()
		staged = append(staged, pending)
	}
	for _, change := range p.Files {
		if now, err := os.ReadFile(change.File.Path); err != nil {
			return err
		} else if string(now) != change.File.Text {
			return fmt.Errorf("%s has changed since it was read, so nothing was written: run reconcile again", change.File.Name)
		}
	}
	for _, pending := range staged {
		if err := pending.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// Diff returns the edits as a unified diff. Its context shrinks to leave secrets
// out. If one is still too near it is masked, and the diff no longer applies.
func (p *Proposal) Diff() (diff string, applies bool) {
	applies = true
	for _, change := range p.Files {
		text, exact := change.diff()
		diff, applies = diff+text, applies && exact
	}
	return diff, applies
}

func (c *FileChange) diff() (text string, exact bool) {
	var masks []edit
	for _, m := range c.File.Span(0, len(c.File.Text)).MaskedWithin() {
		masks = append(masks, edit{span: m, text: source.Masked + strings.Repeat("\n", strings.Count(m.Text(), "\n"))})
	}
	maskedOld, maskedNew := applyEdits(c.File.Text, masks), applyEdits(c.File.Text, slices.Concat(masks, c.edits))
	for context := udiff.DefaultContextLines; context > 0; context-- {
		if text = c.unified(maskedOld, maskedNew, context); text == c.unified(c.File.Text, c.Text(), context) {
			return text, true
		}
	}
	return text, false
}

func (c *FileChange) unified(old, now string, context int) string {
	// The edits come from the same two texts, so they cannot be inconsistent.
	text, _ := udiff.ToUnified("a/"+c.File.Name, "b/"+c.File.Name, old, udiff.Lines(old, now), context)
	return text
}
