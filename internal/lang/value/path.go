package value

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Step leads from a container to one of its children.
type Step struct {
	// Key is an object's key or, with Element, the key of an element in a keyed list.
	Key string
	// Index is an element's position in the declared list, or -1 if it is only live.
	Index   int
	Element bool
}

// A Path leads from the top of a tree to a node.
type Path []Step

// Keys returns the path through nested objects.
func Keys(keys ...string) Path {
	p := make(Path, len(keys))
	for i, key := range keys {
		p[i].Key = key
	}
	return p
}

// Key returns a new path, one field deeper.
func (p Path) Key(key string) Path { return append(slices.Clip(p), Step{Key: key}) }

// Index returns a new path, one element deeper.
func (p Path) Index(i int) Path { return p.Keyed("", i) }

// Keyed returns a new path to the element at position i, which is shown by its key.
func (p Path) Keyed(key string, i int) Path {
	return append(slices.Clip(p), Step{Key: key, Index: i, Element: true})
}

// String writes p as plans do: a.b[0].c, Tags[#env].Value, labels["a.b"].
func (p Path) String() string { return p.format(true) }

// Positional is like [Path.String], with every element shown by its position.
func (p Path) Positional() string { return p.format(false) }

func (p Path) format(keyed bool) string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case s.Element && keyed && s.Key != "":
			b.WriteString("[#" + s.Key + "]")
		case s.Element:
			b.WriteString("[" + strconv.Itoa(s.Index) + "]")
		case s.Key == "" || strings.ContainsAny(s.Key, ".[]\"\n"):
			b.WriteString("[" + strconv.Quote(s.Key) + "]")
		case i > 0:
			b.WriteString("." + s.Key)
		default:
			b.WriteString(s.Key)
		}
	}
	return b.String()
}

// Pattern writes p for matching against rules: keys joined by dots, and * for an element.
func (p Path) Pattern() string {
	keys := make([]string, len(p))
	for i, s := range p {
		keys[i] = s.Key
		if s.Element {
			keys[i] = "*"
		}
	}
	return strings.Join(keys, ".")
}

// Last returns the key of the innermost object field on p.
func (p Path) Last() string {
	for _, s := range slices.Backward(p) {
		if !s.Element {
			return s.Key
		}
	}
	return ""
}

// Within reports whether the written path is prefix or lies below it.
func Within(path, prefix string) bool {
	rest, ok := strings.CutPrefix(path, prefix)
	atStep := prefix == "" || rest == "" || rest[0] == '.' || rest[0] == '['
	return ok && atStep
}

// Overlap reports whether either written path is [Within] the other.
func Overlap(a, b string) bool { return Within(a, b) || Within(b, a) }

// SamePlace reports whether p and q lead to one node, taking elements by position.
func (p Path) SamePlace(q Path) bool {
	return slices.EqualFunc(p, q, func(a, b Step) bool {
		if a.Element {
			return b.Element && a.Index == b.Index
		}
		return !b.Element && a.Key == b.Key
	})
}

// At returns the node that p leads to, taking elements by position, or undefined.
func (v Value) At(p Path) Value {
	for _, s := range p {
		if !s.Element {
			v = v.Get(s.Key)
		} else if items := v.Items(); s.Index >= 0 && s.Index < len(items) {
			v = items[s.Index]
		} else {
			return Value{}
		}
	}
	return v
}

// Put stores child at p in place, adding missing objects on the way. An undefined
// child removes what is there. It reports whether p could be followed.
func (v Value) Put(p Path, child Value) bool {
	if len(p) == 0 {
		return false
	}
	s := p[0]
	switch d := v.Data.(type) {
	case *Array:
		switch {
		case !s.Element || s.Index < 0 || s.Index >= len(d.Items):
			return false
		case len(p) > 1:
			return d.Items[s.Index].Put(p[1:], child)
		case child.Defined():
			d.Items[s.Index] = child
		default:
			d.Items = slices.Delete(d.Items, s.Index, s.Index+1)
		}
		return true
	case *Object:
		switch {
		case s.Element:
			return false
		case len(p) > 1:
			if child.Defined() && !p[1].Element {
				d.Child(s.Key, v.Origin)
			}
			return d.Get(s.Key).Put(p[1:], child)
		case child.Defined():
			d.Set(s.Key, child)
		default:
			d.Delete(s.Key)
		}
		return true
	}
	return false
}

// Leaves yields each scalar and empty container of v. The path is reused: clone it to keep it.
func (v Value) Leaves() iter.Seq2[Path, Value] {
	return func(yield func(Path, Value) bool) {
		p, release := ScratchPath()
		defer release()
		v.leaves(p, yield)
	}
}

var scratchPaths = sync.Pool{New: func() any { return new([16]Step) }}

// ScratchPath lends an empty path with room to grow, for a walk that is made once for each of many resources.
func ScratchPath() (p Path, release func()) {
	room := scratchPaths.Get().(*[16]Step)
	return room[:0], func() { scratchPaths.Put(room) }
}

func (v Value) leaves(p Path, yield func(Path, Value) bool) bool {
	if !v.Container() || v.Empty() {
		return yield(p, v)
	}
	for i, item := range v.Items() {
		if !item.leaves(append(p, Step{Index: i, Element: true}), yield) {
			return false
		}
	}
	for _, f := range v.Fields() {
		if !f.Value.leaves(append(p, Step{Key: f.Key}), yield) {
			return false
		}
	}
	return true
}
