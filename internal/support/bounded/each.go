package bounded

import (
	"sync"
	"sync/atomic"
)

// Each calls f for every item, at most limit at a time, starting them in order.
func Each[T any](items []T, limit int, f func(i int, item T)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(limit, len(items)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
				f(i, items[i])
			}
		})
	}
	workers.Wait()
}
