package eval

import (
	"unsafe"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A build's memory is what it can still reach: its modules, its resources, and
// what the statements and expressions in progress hold. Garbage does not count.
// It is measured by a walk, which only a build of millions of steps ever takes.

// hold keeps v among the values in progress, in place of all that were held since mark.
func (in *Interp) hold(mark int, v value.Value) {
	in.release(mark)
	switch v.Data.(type) {
	case nil, bool, float64: // too small to matter, and a loop may make millions
	default:
		in.held = append(in.held, v)
	}
}

// holdScope keeps the variables of s among the values in progress, and returns the mark to release them.
func (in *Interp) holdScope(s *scope) (mark int) {
	in.held = append(in.held, value.Value{Data: s})
	return len(in.held) - 1
}

func (in *Interp) release(mark int) {
	if len(in.held) > mark {
		clear(in.held[mark:])
		in.held = in.held[:mark]
	}
}

func (in *Interp) memoryInUse() int {
	m := &meter{seen: addressSet{}}
	m.values(in.held...)
	for _, module := range in.modules {
		m.datum(module)
	}
	for _, resource := range in.Resources {
		m.datum(resource)
	}
	for owner, x := range in.extras {
		m.bytes += mapEntrySize
		m.datum(owner)
		m.datum(x)
	}
	for len(m.pending) > 0 {
		next := m.pending[len(m.pending)-1]
		m.pending = m.pending[:len(m.pending)-1]
		m.expand(next)
	}
	return m.bytes
}

// mapEntrySize is about what a Go map takes for a small key and value.
const mapEntrySize = 48

// A meter adds up the sizes of values, each once. It keeps a list of what is still
// to be looked into, since a chain of values may be longer than Go's stack allows.
type meter struct {
	bytes   int
	seen    addressSet
	pending []any
}

// reach counts what p points at, if it is new.
func reach[T any](m *meter, p *T) {
	if p != nil && m.seen.add(unsafe.Pointer(p)) {
		m.bytes += int(unsafe.Sizeof(*p))
		m.pending = append(m.pending, p)
	}
}

func sizeOf[T any](list []T) int {
	var element T
	return cap(list) * int(unsafe.Sizeof(element))
}

func (m *meter) values(values ...value.Value) {
	for _, v := range values {
		m.datum(v.Data)
		reach(m, v.Origin)
	}
}

func (m *meter) text(s string) {
	// Go packs short strings into shared words, so whether they were seen would depend on luck.
	const short = 16
	if len(s) >= short && m.seen.add(unsafe.Pointer(unsafe.StringData(s))) {
		m.bytes += len(s)
	}
}

func (m *meter) datum(data any) {
	switch d := data.(type) {
	case string:
		m.text(d)
	case *value.Array:
		reach(m, d)
	case *value.Object:
		reach(m, d)
	case *entity.Instance:
		reach(m, d)
	case *entity.Intrinsic:
		reach(m, d)
	case *scope:
		reach(m, d)
	case *closure:
		reach(m, d)
	case *class:
		reach(m, d)
	case *accessor:
		reach(m, d)
	case *extra:
		reach(m, d)
	case *collection:
		reach(m, d)
	case *Composite:
		reach(m, d)
	case *Module:
		reach(m, d)
	case *iterator:
		reach(m, d)
	case *query:
		reach(m, d)
	case *buffer:
		m.text(d.bytes)
	}
}

func (m *meter) object(o *value.Object) {
	m.bytes += sizeOf(o.Fields())
	for _, f := range o.Fields() {
		m.text(f.Key)
		m.values(f.Value)
	}
}

// expand counts what a value that was reached holds in turn.
func (m *meter) expand(reached any) {
	switch d := reached.(type) {
	case *value.Origin:
		reach(m, d.Basis)
	case *value.Basis:
		reach(m, d.From)
		reach(m, d.Makings)
	case *value.Makings:
		m.bytes += sizeOf(d.Inputs) + sizeOf(d.Path)
		m.values(d.Inputs...)
		reach(m, d.Remarks)
	case *value.Array:
		m.bytes += sizeOf(d.Items)
		m.values(d.Items...)
	case *value.Object:
		m.object(d)
	case *entity.Instance:
		m.values(d.Props, d.Options)
	case *entity.Intrinsic:
		m.values(d.Args...)
	case *scope:
		m.bytes += sizeOf(d.vars)
		for _, v := range d.vars {
			m.values(v.value)
		}
		reach(m, d.parent)
		reach(m, d.method)
	case *activation:
		m.values(d.this)
		m.values(d.args...)
	case *closure:
		reach(m, d.scope)
	case *class:
		m.object(&d.methods)
		m.object(&d.statics)
		m.values(d.parent)
		reach(m, d.scope)
	case *accessor:
		m.values(d.get, d.set)
	case *extra:
		m.object(&d.hidden)
		m.object(&d.assigned)
		for _, member := range d.private {
			m.bytes += mapEntrySize
			m.values(member)
		}
		reach(m, d.class)
	case *collection:
		m.bytes += sizeOf(d.entries) + len(d.index)*mapEntrySize
		for _, e := range d.entries {
			m.values(e.key, e.value)
		}
	case *iterator:
		m.values(d.holds...)
	case *query:
		m.bytes += sizeOf(d.pairs)
		for _, p := range d.pairs {
			m.values(p.name, p.value)
		}
	case *Composite:
		m.values(d.Shared...)
		reach(m, d.members)
	case *Module:
		reach(m, d.scope)
	}
}

// An addressSet has a bit for each word of memory, by page. A map with an
// entry for each value would take about as much as the values themselves.
type addressSet map[uintptr]*[wordsPerPage / 64]uint64

const wordsPerPage = 1 << 13

// add reports whether p is new.
func (s addressSet) add(p unsafe.Pointer) bool {
	word := uintptr(p) / 8
	page := s[word/wordsPerPage]
	if page == nil {
		page = new([wordsPerPage / 64]uint64)
		s[word/wordsPerPage] = page
	}
	bits := &page[word%wordsPerPage/64]
	bit := uint64(1) << (word % 64)
	isNew := *bits&bit == 0
	*bits |= bit
	return isNew
}
