package edit

import (
	"fmt"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An addition is a value at a path that is not written yet.
type addition struct {
	path  value.Path
	value value.Value
	// base is what the new text must repeat, because it takes the place of an alias or hides a merged key.
	base value.Value
	// write returns the text for a container that holds all that is added at this place.
	write func(entries value.Value) string
	// writeAlone is write for where the entries take the place of the item that they were to follow.
	writeAlone func(entries value.Value) string
}

func add(at source.Span, path value.Path, v value.Value, write func(value.Value) string) Edit {
	return Edit{Span: at, addition: &addition{path: path, value: v, write: write}}
}

// merge returns one container with all that edits add.
func merge(edits []Edit) value.Value {
	m := merger{appended: map[string]int{}}
	for _, e := range edits {
		if base := e.addition.base; !m.base.Defined() {
			m.base = base.Clone()
		} else if base.Object() != nil {
			for _, f := range base.Fields() {
				m.base.Object().Put(f)
			}
		}
	}
	tree := m.base.Clone()
	for _, e := range edits {
		tree = m.place(tree, e.addition.path, 0, e.addition.value.Clone())
	}
	return makeCopies(tree).Rewrite(func(node value.Value) value.Value {
		if inner := node.Get(IntoYAML.Key); inner.Defined() {
			return value.String(string(codec.AppendYAML(nil, inner)))
		}
		return node
	})
}

type merger struct {
	base     value.Value
	appended map[string]int // the position of each new element, by the path to it
}

// place returns node with v at the steps of path from depth on.
func (m *merger) place(node value.Value, path value.Path, depth int, v value.Value) value.Value {
	if depth == len(path) {
		return v
	}
	step := path[depth]
	if !step.Element {
		if node.Object() == nil {
			node = value.Record()
		}
		node.Object().Set(step.Key, m.place(node.Get(step.Key), path, depth+1, v))
		return node
	}
	items := node.Items()
	i := step.Index
	if here := path[:depth+1]; !m.base.At(here).Defined() {
		id := fmt.Sprint([]value.Step(here))
		if _, seen := m.appended[id]; !seen {
			m.appended[id] = len(items)
			items = append(items, value.Value{})
		}
		i = m.appended[id]
	}
	items[i] = m.place(items[i], path, depth+1, v)
	return value.List(items...)
}
