package project

import (
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
)

// maskUnevaluated hides what may be a secret in the files that errors point into: their values may have reached no resource.
func maskUnevaluated(problems source.Diagnostics) {
	seen := map[*source.File]bool{nil: true}
	mask := func(file *source.File) {
		if !seen[file] {
			seen[file] = true
			secret.MaskLikely(file.Span(0, len(file.Text)))
		}
	}
	for _, problem := range problems {
		if problem.Severity == source.Error {
			mask(problem.Span.File)
			for _, note := range problem.Notes {
				mask(note.Span.File)
			}
		}
	}
}

func (p *Project) unknownLexicons() (warnings source.Diagnostics) {
	for _, name := range p.Config.Get("lexicons").Items() {
		if p.Lexicon(name.Str()) == nil && p.loader.libraryFile(corePackage, "lexicon-"+name.Str()) == nil {
			warnings.Warningf(name.Span(), "cantor has no lexicon %q: it has %s", name.Text(), p.lexiconNames())
		}
	}
	return warnings
}

// shownUnexported is how many unexported resources get a warning of their own.
const shownUnexported = 10

func (p *Project) unexported() (warnings source.Diagnostics) {
	seen := map[source.Span]bool{}
	for _, r := range p.Interp.Resources {
		if site := r.Site(); !r.Exported() && !r.Inlined.Load() && !seen[site] && r.Class.Lexicon != CoreLexicon {
			if seen[site] = true; len(seen) <= shownUnexported {
				secret.MaskLikely(site)
				warnings.Warningf(site, "this %s is not exported, so it is not part of the build", r.Class.Name)
			}
		}
	}
	if more := len(seen) - shownUnexported; more > 0 {
		warnings.Warningf(source.Span{}, "%d more resources are not exported", more)
	}
	return warnings
}
