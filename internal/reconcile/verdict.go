package reconcile

import (
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A verdict is how a rebuild differs from the first build.
type verdict struct {
	broken      string               // why nothing else can be said
	fixed       map[*plan.Field]bool // now equal to live
	moves       []move               // changed, and not to the live value
	bookkeeping []move               // changed only because they record other values
}

type move struct {
	entity string
	name   string // entity.path
	old    value.Value
	field  *plan.Field // if it had drifted
}

func compareBuilds(before, after *snapshot, entries []*plan.Entry, matcher plan.Matcher) verdict {
	otherSet := verdict{broken: "the edit would change which resources or held fields there are"}
	if len(before.resources) != len(after.resources) {
		return otherSet
	}
	entryOf := map[string]*plan.Entry{}
	for _, e := range entries {
		entryOf[e.Name] = e
	}
	v := verdict{fixed: map[*plan.Field]bool{}}
	rebuilt := after.byLastingName()
	for _, name := range slices.Sorted(maps.Keys(before.resources)) {
		old := before.resources[name]
		now := rebuilt[before.digests.Replace(name)]
		if now == nil || len(now.Holds) != len(old.Holds) {
			return otherSet
		}
		if value.Equal(old.Body, now.Body) && value.Equal(old.Envelope, now.Envelope) {
			continue
		}
		c := comparison{verdict: &v, before: before, after: after, matcher: matcher, entity: name, entry: entryOf[name]}
		c.compare(nil, old.Body, now.Body)
		c.compare(nil, old.Envelope, now.Envelope)
	}
	return v
}

// A comparison walks through one resource as it was built before and after the edits.
type comparison struct {
	*verdict
	before, after *snapshot
	matcher       plan.Matcher // may be nil
	entity        string
	entry         *plan.Entry // nil if there is no live side
}

// drift returns the fields at or below a path that an edit may give their live value.
func (c *comparison) drift(at value.Path) (here *plan.Field, below []*plan.Field) {
	if c.entry == nil {
		return nil, nil
	}
	for i := range c.entry.Fields {
		f := &c.entry.Fields[i]
		hasLiveValue := !f.Reordered && f.Kind != plan.Unverifiable
		liesWithin := len(f.Path) >= len(at) && slices.EqualFunc(f.Path[:len(at)], at, sameStep)
		switch {
		case !hasLiveValue || !liesWithin || f.Cause == plan.CauseSource:
		case len(f.Path) == len(at):
			here = f
		default:
			below = append(below, f)
		}
	}
	return here, below
}

// sameStep takes declared elements by their position, and those that are only live by their key.
func sameStep(a, b value.Step) bool {
	if a.Element && a.Index >= 0 {
		return b.Element && a.Index == b.Index
	}
	return a == b
}

func (c *comparison) compare(at value.Path, old, now value.Value) {
	if value.Equal(old, now) {
		return
	}
	f, below := c.drift(at)
	if isStillUnset := old.Nullish() && now.Nullish(); isStillUnset && f == nil && c.before.results[c.entity] != nil {
		return // a chart prints a key with no value where it has nothing to say
	}
	// A new container is looked into if it is there to hold additions.
	isNewParent := old.Nullish() && len(below) > 0 && !now.Empty()
	both := func(kind value.Kind) bool {
		if old.Kind() == kind {
			return now.Kind() == kind || !now.Defined()
		}
		return isNewParent && now.Kind() == kind
	}
	switch {
	case f != nil && c.equalsLive(f, now):
		c.fixed[f] = true
	case f == nil && both(value.KindObject):
		c.compareObjects(at, old, now)
	case f == nil && both(value.KindArray):
		c.compareLists(at, old, c.withoutAdditions(at, now.Items(), below))
	default:
		c.noteMove(at, old, now, f)
	}
}

func (c *comparison) noteMove(at value.Path, old, now value.Value, f *plan.Field) {
	m := move{entity: c.entity, name: fieldName(c.entity, at.String()), old: old, field: f}
	result := c.before.results[c.entity]
	isRecord := result != nil && result.Bookkeeping != nil && result.Bookkeeping(at)
	onlyDigestDiffers := old.Str() != "" && c.before.digests.Replace(old.Str()) == c.after.digests.Replace(now.Str())
	declared := c.before.entities[c.entity]
	isTransient := declared != nil && declared.Transient
	// A checksum in a name would make it another object.
	isChecksum := old.Origin.FromChecksum() && !strings.EqualFold(at.Last(), "name")
	if isRecord || onlyDigestDiffers || isTransient || isChecksum {
		c.bookkeeping = append(c.bookkeeping, m)
	} else {
		c.moves = append(c.moves, m)
	}
}

func (c *comparison) equalsLive(f *plan.Field, rebuilt value.Value) bool {
	if renumbered, _ := successor(c.entry, f); renumbered != nil && rebuilt.Defined() {
		return covers(renumbered.Live, rebuilt)
	}
	if f.Live.Nullish() || !rebuilt.Defined() {
		isEmptied := rebuilt.Container() && rebuilt.Empty() && c.matcher != nil && c.matcher.Matches(c.entry, f, rebuilt)
		return f.Live.Nullish() && (rebuilt.Nullish() || isEmptied)
	}
	if value.Equal(rebuilt, f.Live) {
		return true
	}
	// To the target a part of an addition is no difference either, but the rest would stay unclaimed.
	if isAddition(f) && countLeaves(rebuilt) < countLeaves(f.Live) {
		return false
	}
	return c.matcher != nil && c.matcher.Matches(c.entry, f, rebuilt)
}

func countLeaves(v value.Value) (n int) {
	for _, leaf := range v.Leaves() {
		if !leaf.Empty() {
			n++
		}
	}
	return n
}

func (c *comparison) compareObjects(at value.Path, old, now value.Value) {
	for _, field := range old.Fields() {
		c.compare(at.Key(field.Key), field.Value, now.Get(field.Key))
	}
	for _, field := range now.Fields() {
		if old.Object().Find(field.Key) < 0 {
			c.compare(at.Key(field.Key), value.Value{}, field.Value)
		}
	}
}

// withoutAdditions returns the elements of a rebuilt list but for those that somebody had added live, which are fixed.
func (c *comparison) withoutAdditions(at value.Path, elements []value.Value, drifted []*plan.Field) []value.Value {
	declared := c.before.resources[c.entity].Body
	for _, f := range drifted {
		path := f.Path[:len(at)+1]
		if !isAddition(f) || c.fixed[f] || declared.At(path).Defined() {
			continue
		}
		for i, element := range elements {
			trial := *c
			trial.verdict = &verdict{fixed: map[*plan.Field]bool{}}
			trial.compare(path, value.Value{}, element)
			if trial.fixed[f] && len(trial.moves) == 0 {
				maps.Copy(c.fixed, trial.fixed)
				elements = slices.Delete(slices.Clone(elements), i, i+1)
				break
			}
		}
	}
	return elements
}

// compareLists pairs elements in order, passing over those that were removed.
func (c *comparison) compareLists(at value.Path, list value.Value, now []value.Value) {
	old := list.Items()
	if len(now) > len(old) {
		c.noteMove(at, list, value.List(now...), nil)
		return
	}
	for i, element := range old {
		if c.wasRemoved(at.Index(i), old[i:], now) {
			c.compare(at.Index(i), element, value.Value{})
			continue
		}
		c.compare(at.Index(i), element, now[0])
		now = now[1:]
	}
}

// wasRemoved reports whether the first of the old elements, which is at a path, has no counterpart among the new.
func (c *comparison) wasRemoved(at value.Path, old, now []value.Value) bool {
	if len(now) == 0 {
		return true
	}
	if len(old) == len(now) || value.Equal(old[0], now[0]) {
		return false
	}
	f, _ := c.drift(at)
	isGoneLive := f != nil && f.Kind == plan.Absent
	return isGoneLive || value.Equal(old[1], now[0])
}
