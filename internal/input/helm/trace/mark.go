package trace

import (
	"iter"
	"maps"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Key is a place in the values, which may be empty. The zero Key is their root.
type Key struct {
	Path value.Path
	// Read means that some template looked at it.
	Read bool
	// Guards are the first lines of the blocks that were passed over because it is empty.
	Guards []string

	children map[value.Step]*Key
	own      *Mark
	round    int // the last template that consulted it
}

// Child returns the key one step below k.
func (k *Key) Child(step value.Step) *Key {
	child := k.children[step]
	if child == nil {
		if k.children == nil {
			k.children = map[value.Step]*Key{}
		}
		child = &Key{Path: append(slices.Clip(k.Path), step)}
		k.children[step] = child
	}
	return child
}

// All yields k and every key below it that was met.
func (k *Key) All() iter.Seq[*Key] {
	return func(yield func(*Key) bool) {
		for pending := []*Key{k}; len(pending) > 0 && yield(pending[0]); pending = pending[1:] {
			pending = slices.AppendSeq(pending, maps.Values(pending[0].children))
		}
	}
}

// mark returns the mark of the key's own value.
func (k *Key) mark() *Mark {
	if k.own == nil {
		k.own = &Mark{Keys: []*Key{k}, exact: true}
	}
	return k.own
}

// A Mark says which keys a datum depends on. Marks never change. Template text has none: nil.
type Mark struct {
	// Keys are those that the datum was made from.
	Keys []*Key
	// Unset are empty keys, for which the datum stands in.
	Unset []*Key
	// Choosers picked the datum from among others, as the name of a preset does.
	Choosers []*Key

	// exact means that the datum is the value of its one key, so that its parts are those of that key.
	exact bool
	// blurred means that which of the keys made which part of the datum is not known.
	blurred bool
}

// lost is the mark of a datum whose way could not be followed.
var lost = &Mark{blurred: true}

// Deciders returns the keys that decide the datum: those that it was made from, else those that led to it.
func (m *Mark) Deciders() []*Key {
	switch {
	case m == nil:
		return nil
	case len(m.Keys) > 0:
		return m.Keys
	}
	return union(m.Choosers, m.Unset)
}

// All returns every key of the mark, the likeliest to set the datum first.
func (m *Mark) All() []*Key {
	if m == nil {
		return nil
	}
	return union(m.Keys, m.Unset, m.Choosers)
}

// with returns m with more keys that are unset or that chose.
func (m *Mark) with(unset, choosers []*Key) *Mark {
	if len(unset)+len(choosers) == 0 {
		return m
	}
	var more Mark
	if m != nil {
		more = *m
	}
	more.Unset = union(more.Unset, unset)
	more.Choosers = union(more.Choosers, choosers)
	return &more
}

// below returns the mark of what lies one step inside a container of mark m, where nothing else is known of it.
func (m *Mark) below(step value.Step) *Mark {
	if m == nil {
		return nil
	}
	part := &Mark{Keys: m.Keys, blurred: m.blurred}
	if m.exact {
		part = m.Keys[0].Child(step).mark()
	}
	return m.handDown(part, step)
}

// handDown gives a container's part what made the container stand in for others.
func (m *Mark) handDown(part *Mark, step value.Step) *Mark {
	if m == nil {
		return part
	}
	unset := make([]*Key, len(m.Unset))
	for i, key := range m.Unset {
		unset[i] = key.Child(step)
	}
	return part.with(unset, m.Choosers)
}

// blend returns the mark of a datum that is computed from others.
func blend(marks ...*Mark) *Mark {
	var keys, unset [][]*Key
	blurred := false
	for _, m := range marks {
		if m != nil {
			keys = append(keys, m.Deciders())
			unset = append(unset, m.Unset)
			blurred = blurred || m.blurred
		}
	}
	if keys == nil {
		return nil
	}
	return &Mark{Keys: union(keys...), Unset: union(unset...), blurred: blurred}
}

// blur returns m for a text of many fields, any of which may be made from any of its keys.
func (m *Mark) blur() *Mark {
	if len(m.Deciders()) == 0 {
		return m
	}
	return &Mark{Keys: m.Deciders(), blurred: true}
}

// union joins lists without repeats. It may return one of them.
func union(lists ...[]*Key) []*Key {
	var all []*Key
	var seen map[*Key]bool
	for _, list := range lists {
		if len(all) == 0 {
			all = slices.Clip(list)
			continue
		}
		if seen == nil && len(list) > 0 {
			seen = make(map[*Key]bool, len(all)+len(list))
			for _, key := range all {
				seen[key] = true
			}
		}
		for _, key := range list {
			if !seen[key] {
				seen[key] = true
				all = append(all, key)
			}
		}
	}
	return all
}
