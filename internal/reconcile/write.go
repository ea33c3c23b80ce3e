package reconcile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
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
		now, err := os.ReadFile(change.File.Path)
		if err != nil {
			return err
		}
		if string(now) != change.File.Text {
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
		name := change.File.Name
		if p.FromTop() {
			// With this header, git takes a path from the top wherever it runs.
			fromTop, _ := filepath.Rel(p.repository, change.File.Path) // both are absolute
			name = filepath.ToSlash(fromTop)
			diff += fmt.Sprintf("diff --git a/%s b/%[1]s\n", name)
		}
		text, exact := diffOf(change, name)
		diff += text
		applies = applies && exact
	}
	return diff, applies
}

// FromTop reports whether the diff names files from the top of the repository. It does if one lies
// outside the folder that they are usually named from, because git takes no path with .. in it.
func (p *Proposal) FromTop() bool {
	return slices.ContainsFunc(p.Files, func(c *FileChange) bool {
		return !filepath.IsLocal(filepath.FromSlash(c.File.Name)) && input.Within(p.repository, c.File.Path)
	})
}

func diffOf(c *FileChange, name string) (text string, exact bool) {
	var masks edit.Patch
	for _, m := range c.File.Span(0, len(c.File.Text)).MaskedWithin() {
		// A mask has as many lines as its secret, so that line numbers stay true.
		masks = append(masks, edit.Edit{Span: m, Text: source.Masked + strings.Repeat("\n", strings.Count(m.Text(), "\n"))})
	}
	maskedOld := (&FileChange{File: c.File, Edits: masks}).Text()
	maskedNew := (&FileChange{File: c.File, Edits: slices.Concat(masks, c.Edits)}).Text()
	for context := udiff.DefaultContextLines; context > 0; context-- {
		text = unified(name, maskedOld, maskedNew, context)
		if text == unified(name, c.File.Text, c.Text(), context) {
			return text, true
		}
	}
	return text, false
}

func unified(name, old, now string, context int) string {
	// The edits come from the same two texts, so they cannot be inconsistent.
	text, _ := udiff.ToUnified("a/"+name, "b/"+name, old, udiff.Lines(old, now), context)
	return text
}
