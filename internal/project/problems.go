package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
)

// searchedBytes is the size of the blocks of a file that are searched for secrets. It is far
// more than an excerpt shows, and spares the search of a file that is refused for its size.
const searchedBytes = 64 << 10

// maskUnevaluated hides what may be a secret around the places that errors point at: their values may have reached no resource.
func maskUnevaluated(problems source.Diagnostics) {
	searched := map[source.Span]bool{}
	searchAround := func(at source.Span) {
		if at.IsZero() {
			return
		}
		block := int(at.Start) / searchedBytes * searchedBytes
		searched[at.File.Span(max(block-searchedBytes, 0), min(block+2*searchedBytes, len(at.File.Text)))] = true
	}
	for _, problem := range problems {
		if problem.Severity != source.Error {
			continue
		}
		searchAround(problem.Span)
		for _, note := range problem.Notes {
			searchAround(note.Span)
		}
	}
	secret.MaskLikely(slices.Collect(maps.Keys(searched))...)
}

func (p *Project) unknownLexicons() (warnings source.Diagnostics) {
	for _, name := range p.Config.Get("lexicons").Items() {
		if p.Lexicon(name.Str()) == nil && p.loader.providerless(name.Str()) == nil {
			warnings.Warningf(name.Span(), "cantor has no lexicon %q: it has %s", name.Text(), p.lexiconNames())
		}
	}
	return warnings
}

// leftOut warns of what source makes and the build does not hold. No resource tells of the secrets there, so likely ones are masked.
func (p *Project) leftOut() source.Diagnostics {
	warnings := slices.Concat(p.unexported(), p.unusedProperties())
	sites := make([]source.Span, len(warnings))
	for i, warning := range warnings {
		sites[i] = warning.Span
	}
	secret.MaskLikely(sites...)
	return warnings
}

// unusedProperties warns of an exported property object that nothing uses. Some have the name that one would expect of a resource.
func (p *Project) unusedProperties() (warnings source.Diagnostics) {
	for _, export := range p.exportedProperties {
		instance := export.Value.Data.(*entity.Instance)
		if instance.Inlined.Swap(true) {
			continue
		}
		d := warnings.Warningf(instance.Site(), "%s is not part of the build: %s is a property of %s, and no resource uses it",
			export.Key, instance.Class.Name, cmp.Or(strings.Split(instance.Class.Type, ".")[0], "a resource"))
		if resources := p.resourcesLike(instance.Class); len(resources) > 0 {
			d.Hint = "if a resource was meant, these have such a name: " + strings.Join(resources, ", ")
		}
	}
	return warnings
}

// resourcesLike returns a few classes of resources whose type has the name of a property's class.
func (p *Project) resourcesLike(property *entity.Class) (names []string) {
	const most = 6
	lex := p.Lexicon(property.Lexicon)
	if lex == nil {
		return nil
	}
	for name := range lex.ExportNames() {
		if !strings.HasSuffix(name, property.Name) || len(names) == most {
			continue
		}
		if class := lex.Class(name); class != nil && class.Role == entity.Resource {
			names = append(names, name)
		}
	}
	return names
}

// shownUnexported is how many unexported resources get a warning of their own.
const shownUnexported = 10

// unexported warns of resources that source makes and then drops, once for each place.
func (p *Project) unexported() (warnings source.Diagnostics) {
	seen := map[source.Span]bool{}
	for _, r := range p.Interp.Resources {
		site := r.Site()
		isUsed := r.Exported() || r.Inlined.Load()
		if isUsed || seen[site] || r.Class.Lexicon == CoreLexicon {
			continue
		}
		seen[site] = true
		if len(seen) <= shownUnexported {
			warnings.Warningf(site, "this %s is not exported, so it is not part of the build", r.Class.Name)
		}
	}
	if more := len(seen) - shownUnexported; more > 0 {
		warnings.Warningf(source.Span{}, "%d more resources are not exported", more)
	}
	return warnings
}
