package bounded

import (
	"runtime"
	"slices"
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

// OnCores is [Each] for many small pieces of work that never wait. Neighbours go to one core, since they mostly lie together in memory.
func OnCores[T any](items []T, f func(i int, item T)) {
	const mostNeighbours = 32
	cores := runtime.GOMAXPROCS(0)
	neighbours := min(len(items)/cores+1, mostNeighbours)
	Each(slices.Collect(slices.Chunk(items, neighbours)), cores, func(run int, some []T) {
		for i, item := range some {
			f(run*neighbours+i, item)
		}
	})
}
