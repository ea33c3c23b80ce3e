package syntax

// A slab allocates values in batches. They grow, so small files waste little.
type slab[T any] struct {
	free  []T
	batch int
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		s.batch = min(2*s.batch+8, 512)
		s.free = make([]T, max(n, s.batch))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) put(v T) *T {
	slot := &s.take(1)[0]
	*slot = v
	return slot
}

// lists gathers the items of nested lists on one stack, so that each finished
// list is a slice of exactly its size.
type lists[T any] struct {
	stack []T
	done  slab[T]
}

func (l *lists[T]) mark() int { return len(l.stack) }

func (l *lists[T]) push(v T) { l.stack = append(l.stack, v) }

func (l *lists[T]) drop(mark int) { l.stack = l.stack[:mark] }

func (l *lists[T]) finish(mark int) []T {
	list := l.done.take(len(l.stack) - mark)
	copy(list, l.stack[mark:])
	l.drop(mark)
	return list
}
