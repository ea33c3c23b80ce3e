//go:build !linux

package heap

import "math"

// watchCap returns the heap size that the collector should keep below. Only Linux enforces a cap on the address space.
func watchCap() int64 { return math.MaxInt64 }
