package kustomize

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/vendored"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/imageref"
)

var (
	_ input.Proposer = (*build)(nil)
	_ input.Keeper   = (*build)(nil)
)

// Propose offers, for each change, the edit that a person would make first, and then ever more
// forceful ones. The last is a transformer, which the engine runs after everything else.
func (b *build) Propose(_ context.Context, editors *edit.Editors, changes []input.Change) []input.Suggestion {
	b.trace()
	suggestions := make([]input.Suggestion, len(changes))
	for i, change := range changes {
		p := &proposal{build: b, editors: editors, Change: change, object: b.byEntity[change.Entity]}
		p.together = p.interfering(changes)
		if !p.needsJointPatch() {
			p.editLastWriter()
			p.overrideByEntry()
			p.extendOwnDocuments()
		}
		p.overrideByPatch()
		suggestions[i] = input.Suggestion{Candidates: p.candidates}
		if len(p.candidates) == 0 && p.failure != nil {
			suggestions[i].Refusal = p.failure.Error()
		}
	}
	return suggestions
}

// A proposal gathers the candidates for one change.
type proposal struct {
	*build
	input.Change
	editors *edit.Editors
	object  *built
	// together holds the change, and those that a JSON patch must make along with it.
	together []input.Change

	candidates []edit.Patch
	failure    error // the first that an editor gave
}

func (p *proposal) offer(patch edit.Patch, err error) {
	switch {
	case err == nil:
		p.candidates = append(p.candidates, patch)
	case p.failure == nil:
		p.failure = err
	}
}

// A setting is a value to write at a path.
type setting struct {
	path  value.Path
	value value.Value
}

// offerSettings offers to write several values below the one at a span, as one candidate.
func (p *proposal) offerSettings(at source.Span, summary string, settings []setting) {
	var all edit.Patch
	for _, s := range settings {
		patch, err := p.editors.Set(at, s.path, s.value)
		if err != nil {
			p.offer(nil, err)
			return
		}
		all = append(all, patch...)
	}
	p.offer(all.Described(summary), nil)
}

// Owns reports whether a span may be edited: it lies in the root's folder, or in what a controller builds the root from.
func (b *build) Owns(at source.Span) bool {
	if at.IsZero() || at.File.Path == "" {
		return false
	}
	if home := b.root.Home.Span(); !home.IsZero() && at.File == home.File {
		return true
	}
	inner, err := filepath.Rel(b.root.Dir, at.File.Path)
	isVendored := slices.Contains(strings.Split(filepath.ToSlash(inner), "/"), vendored.Folder)
	return err == nil && filepath.IsLocal(inner) && !isVendored
}

// editLastWriter changes or removes the value where it is written.
func (p *proposal) editLastWriter() {
	origin := p.Old.Origin.Resolved()
	if origin == nil || !p.Owns(origin.Span) {
		return
	}
	s := p.scalars[origin]
	switch {
	case !p.New.Defined():
		if c, i := p.editors.Enclosing(origin.Span); c != nil {
			p.offer(p.editors.Remove(c, i))
		}
	case s != nil && s.write != nil:
		p.offer(s.write(p.editors, p.New))
	}
}

// extendOwnDocuments writes the change into a resource or a patch in the root's folder that the object already has.
func (p *proposal) extendOwnDocuments() {
	for _, w := range slices.Backward(p.object.writers) {
		isWrittenOut := w.kind == declares || w.kind == merges
		if !isWrittenOut || !p.Owns(w.document.Span()) {
			continue
		}
		node, depth := p.descend(w.document)
		rest := p.Path[depth:]
		switch {
		case len(rest) == 0 && p.New.Defined():
			p.offer(p.editors.Set(node.Span(), nil, p.New))
		case p.New.Defined() && (w.kind == declares || p.holdsWholeList(node, depth)):
			p.addToResource(node, rest)
		case w.kind == merges && len(rest) > 0:
			if settings, ok := p.merging(p.Change, depth); ok {
				p.offerSettings(node.Span(), p.summary("in its patch"), settings)
			}
		}
	}
}

// holdsWholeList reports whether a node of a patch has all the elements of the list that the change adds one to.
func (p *proposal) holdsWholeList(node value.Value, depth int) bool {
	built := p.object.At(p.Path[:depth]).Items()
	return !p.Old.Defined() && len(built) > 0 && len(node.Items()) == len(built)
}

// descend follows the change's path through a document as far as that has it, and returns the node and the steps taken.
func (p *proposal) descend(node value.Value) (value.Value, int) {
	for depth, step := range p.Path {
		next := node.Get(step.Key)
		if step.Element {
			next = value.Value{}
			if list := p.object.At(p.Path[:depth]); list.At(value.Path{step}).Defined() {
				next = node.At(value.Path{}.Index(counterpart(node, list, step.Index)))
			}
		}
		if !next.Defined() {
			return node, depth
		}
		node = next
	}
	return node, len(p.Path)
}

func (p *proposal) addToResource(parent value.Value, rest value.Path) {
	list := p.editors.ContainerAt(parent.Span())
	if p.Tail > 0 && len(rest) == 1 && list != nil && len(list.Items) >= p.Tail {
		p.offer(p.editors.Insert(list, len(list.Items)-p.Tail, rest, p.New))
		return
	}
	p.offer(p.editors.Set(parent.Span(), rest, p.New))
}

// summary describes an edit that makes the change in some way.
func (p *proposal) summary(how string) string {
	const longestValue = 60
	if !p.New.Defined() {
		return "remove " + p.Path.String() + " " + how
	}
	return "set " + p.Path.String() + " to " + source.Shorten(p.New.JSON(), longestValue) + " " + how
}

// home returns the mapping that takes overrides.
func (b *build) home() value.Value {
	if k := b.written(b.root.Dir); k.Defined() {
		return k
	}
	return b.root.Home
}

// offerEntry offers to add an entry to a list of the root. Entries of one name are written as one.
func (p *proposal) offerEntry(list, name, summary string, settings []setting) {
	entry := value.Path{{Key: spelling(p.home(), list)}, edit.Append(name)}
	placed := make([]setting, len(settings))
	for i, s := range settings {
		placed[i] = setting{slices.Concat(entry, s.path), s.value}
	}
	p.offerSettings(p.home().Span(), summary, placed)
}

// plainName returns the object's name as the root's entries know it: before the root's prefix and suffix.
func (p *proposal) plainName() string {
	k := p.kustomization(p.root.Dir)
	name := strings.TrimPrefix(p.object.lastingName(), field(k, "namePrefix").Str())
	return strings.TrimSuffix(name, field(k, "nameSuffix").Str())
}

// scaledKinds are those whose replicas an entry sets.
var scaledKinds = []string{"Deployment", "ReplicaSet", "ReplicationController", "StatefulSet"}

// overrideByEntry uses the field of a kustomization that is made for the change, if there is one.
func (p *proposal) overrideByEntry() {
	kind := p.object.Get("kind").Str()
	switch {
	case !p.New.Defined():
	case !p.Old.Defined() && p.isDeclaredInRoot():
	case p.Path.String() == "spec.replicas" && slices.Contains(scaledKinds, kind):
		p.overrideReplicas()
	case p.Path.Last() == "image" && p.Old.Str() != "":
		p.overrideImage()
	case kind == configMapKind && len(p.Path) == 2 && p.Path[0].Key == "data":
		p.overrideData()
	}
}

// isDeclaredInRoot reports whether the object is written out in the root's folder.
func (p *proposal) isDeclaredInRoot() bool {
	writers := p.object.writers
	return len(writers) > 0 && writers[0].kind == declares && p.Owns(writers[0].document.Span())
}

func (p *proposal) overrideReplicas() {
	name := p.plainName()
	p.offerEntry("replicas", name, p.summary("with an entry of replicas"), []setting{
		{value.Keys("name"), value.String(name)},
		{value.Keys("count"), p.New},
	})
}

func (p *proposal) overrideImage() {
	old := imageref.Split(p.Old.Str())
	now := imageref.Split(p.New.Str())
	var settings []setting
	if now.Name != old.Name {
		settings = append(settings, setting{value.Keys("newName"), value.String(now.Name)})
	}
	// An entry that sets only one of these two drops the other.
	if now.Tag != old.Tag || now.Digest != old.Digest {
		if now.Tag != "" {
			settings = append(settings, setting{value.Keys("newTag"), value.String(now.Tag)})
		}
		if now.Digest != "" {
			settings = append(settings, setting{value.Keys("digest"), value.String(now.Digest)})
		}
	}
	if len(settings) == 0 {
		return
	}
	for _, entry := range entries(p.home(), "images") {
		gives := field(entry, "newName")
		if !gives.Defined() {
			gives = field(entry, "name")
		}
		if gives.Str() == old.Name {
			p.offerSettings(entry.Span(), p.summary("in its entry of images"), settings)
			return
		}
	}
	settings = slices.Insert(settings, 0, setting{value.Keys("name"), value.String(old.Name)})
	p.offerEntry("images", old.Name, p.summary("with an entry of images"), settings)
}

// overrideData gives a key to the root's generator of a ConfigMap, or to one that merges into a base's.
func (p *proposal) overrideData() {
	key := p.Path[1].Key
	literal := setting{value.Path{{Key: "literals"}, edit.Append(key)}, literalOf(key, p.New.Text(), "")}
	isGenerated := false
	for _, w := range slices.Backward(p.object.writers) {
		isGenerated = isGenerated || w.kind == generates
		if w.kind == generates && p.Owns(w.entry.Span()) {
			p.offerSettings(w.entry.Span(), p.summary("in its generator"), []setting{literal})
			return
		}
	}
	if !isGenerated {
		return
	}
	settings := []setting{{value.Keys("name"), value.String(p.plainName())}}
	// A generator runs before the root gives a namespace, and must name the one that the object has until then.
	if namespace := p.namespaceBeforeRoot(); namespace != "" {
		settings = append(settings, setting{value.Keys("namespace"), value.String(namespace)})
	}
	settings = append(settings, setting{value.Keys("behavior"), value.String("merge")}, literal)
	p.offerEntry("configMapGenerator", p.Entity.Name, p.summary("with a generator that merges"), settings)
}

func (p *proposal) namespaceBeforeRoot() string {
	ofRoot := field(p.kustomization(p.root.Dir), "namespace")
	if !ofRoot.Defined() {
		return object.Meta(p.object.Value, "namespace")
	}
	for _, w := range slices.Backward(p.object.writers) {
		if given := w.document.Get("metadata", "namespace"); given.Defined() && given.Span() != ofRoot.Span() {
			return given.Str()
		}
	}
	return ""
}
