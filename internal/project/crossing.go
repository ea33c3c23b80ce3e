package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A value crosses from one target to another as an output: source uses what output() or
// stackOutput() returned as a value. A build asks no target, so it takes the text from
// [Options.Crossed], and otherwise writes a placeholder.

// An OutputKey names an output of one target.
type OutputKey struct {
	Unit, Lexicon, Name string
}

func (k OutputKey) String() string { return strings.TrimPrefix(k.Unit+"."+k.Name, ".") }

// A Crossing is the use of another target's output.
type Crossing struct {
	Of OutputKey
	// By is the lexicon that uses it.
	By string
	At source.Span
}

// crossings collects those of one build. A lexicon may render on several cores.
type crossings struct {
	mu    sync.Mutex
	found map[Crossing]bool
	// user is the lexicon whose resources are being made.
	user string
}

// connectOutputs lets the outputs of this build, and of the other stacks that it imports from, be used as values.
func (b *Build) connectOutputs(own []*entity.Entity) {
	for _, e := range own {
		b.connect(e, b.Unit)
	}
	for _, stack := range b.Config.Get("stacks").Items() {
		for _, e := range b.importedFrom(stack) {
			b.connect(e, stack.Get(stackName).Str())
		}
	}
}

// importedFrom returns the entities of another stack, if source has imported any file of it.
func (b *Build) importedFrom(stack value.Value) []*entity.Entity {
	dir := b.folderOf(stack)
	if dir == "" || within(b.Dir, dir) {
		return nil
	}
	isImported := slices.ContainsFunc(slices.Collect(maps.Keys(b.loader.modules)), func(path string) bool {
		return path != b.Config.Path && within(dir, path) && !within(b.Dir, path)
	})
	if !isImported {
		return nil
	}
	// All that is to be said about that stack, its own build says.
	resources := b.Interp.Resources
	warnings := b.Interp.Warnings
	properties := b.exportedProperties
	unread := b.Unread
	defer func() {
		b.Interp.Resources = resources
		b.Interp.Warnings = warnings
		b.exportedProperties = properties
		b.Unread = unread
	}()
	files, _ := b.Discover(dir)
	entities, _ := b.entities(dir, slices.DeleteFunc(files, func(path string) bool { return within(b.Dir, path) }))
	return slices.DeleteFunc(entities, func(e *entity.Entity) bool {
		names := e.Instance.Entities
		isAlsoOurs := within(b.Dir, names[0].File)
		if isAlsoOurs {
			e.Instance.Entities = slices.DeleteFunc(names, func(other *entity.Entity) bool { return other == e })
		}
		return isAlsoOurs
	})
}

func (b *Build) connect(e *entity.Entity, unit string) {
	if !e.Instance.Class.IsOutput {
		return
	}
	name := cmp.Or(e.Props.Get("name").Str(), e.Props.Get("options", "LogicalId").Str(), e.Name)
	key := OutputKey{Unit: unit, Lexicon: e.Lexicon, Name: name}
	written := e.Props.Get("value")
	if inner := written.Get("Value"); inner.Defined() {
		written = inner
	}
	// Several stacks may be built from one folder.
	sources := slices.DeleteFunc(b.stacksAround(e.File), func(stack value.Value) bool {
		return b.folderOf(stack) != b.folderOf(b.stackNamed(unit))
	})
	e.Instance.Cross = func(f *entity.Flattener, use value.Value) value.Value {
		isAtHome := unit == b.Unit && e.Lexicon == b.crossings.user
		switch {
		case isAtHome || written.Scalar():
			return f.Flatten(written)
		case unit != b.Unit && len(sources) > 1:
			f.Errorf(use, "%d stacks are built from the folder of the output %s, so it has no one value", len(sources), name)
			return value.Value{}
		}
		return b.cross(Crossing{Of: key, By: b.crossings.user, At: use.Span().Or(f.Site)})
	}
}

func (p *Project) stackNamed(name string) value.Value {
	for _, stack := range p.Config.Get("stacks").Items() {
		if stack.Get(stackName).Str() == name {
			return stack
		}
	}
	return value.Value{}
}

func (b *Build) cross(c Crossing) value.Value {
	b.crossings.mu.Lock()
	defer b.crossings.mu.Unlock()
	b.crossings.found[c] = true
	text, known := b.Crossed[c.Of]
	if !known {
		text = entity.Placeholder(c.Of.String())
	}
	return value.String(text).From(value.OfOutput(c.At, c.Of.String()))
}

// settleCrossings records the build's crossings, and returns its problems less those that a placeholder has caused.
func (b *Build) settleCrossings(problems source.Diagnostics) source.Diagnostics {
	b.Crossings = slices.SortedFunc(maps.Keys(b.crossings.found), func(x, y Crossing) int {
		return cmp.Or(cmp.Compare(x.Of.String(), y.Of.String()), cmp.Compare(x.By, y.By), cmp.Compare(x.At.String(), y.At.String()))
	})
	if len(b.Crossings) == 0 {
		return problems
	}
	problems = slices.DeleteFunc(problems, func(d *source.Diagnostic) bool {
		isAtPlaceholder := slices.ContainsFunc(b.Crossings, func(c Crossing) bool { return c.At == d.Span && b.Crossed[c.Of] == "" })
		return entity.HasPlaceholder(d.Message) || (isAtPlaceholder && d.Severity == source.Warning)
	})
	warned := map[OutputKey]bool{}
	for _, c := range b.Crossings {
		if isOffline := b.Facts == nil; isOffline && !warned[c.Of] {
			warned[c.Of] = true
			problems.Warningf(c.At, "the output %s is known only once it is deployed, so the build holds a placeholder", c.Of).
				WithHint("cantor plan and cantor apply fill it in")
		}
	}
	return problems
}
