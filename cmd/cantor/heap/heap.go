// Package heap, when imported, sets the pace of the garbage collector.
//
// Nearly all that a build allocates stays live until it ends, so collections free
// little. The first is put off, and later ones are rare while the heap is small.
// As it grows they come closer, so that garbage never takes much more than the rest.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/cantor-iac/cantor/cmd/cantor/heap/hold"
)

const (
	// firstCollection is the heap size below which collecting garbage is not worth its time.
	firstCollection = 160 << 20
	// goFirstCollection is that size at a pace of 100 percent. It grows with the pace.
	goFirstCollection = 4 << 20
	// mostGarbage is what the heap may grow by between collections, within the percentages below.
	mostGarbage = 384 << 20

	leastPercent = 20
	usualPercent = 100
	mostPercent  = 300
)

var (
	tunedByUser = os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != ""
	ceiling     = watchCap()
	// expectsGarbage is set by [ExpectGarbage].
	expectsGarbage atomic.Bool
)

func init() {
	runtime.MemProfileRate = 0 // a dependency links the profiler, which would sample every deep call stack
	if tunedByUser {
		debug.SetGCPercent(hold.Percent)
		return
	}
	debug.SetGCPercent(100 * firstCollection / goFirstCollection)
	// On busy cores the pace is set late. Until then this bounds the heap, and leaves room so that no second collection starts at once.
	debug.SetMemoryLimit(min(firstCollection+mostGarbage, ceiling))
	afterNextCollection()
}

// afterNextCollection has the pace set again. Go has no hook for that, but it runs the clean-up of a dead object.
func afterNextCollection() {
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		setPace()
		afterNextCollection()
	}, struct{}{})
}

func setPace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * mostGarbage / max(live[0].Value.Uint64(), 1)
	if expectsGarbage.Load() {
		percent = min(percent, usualPercent)
	}
	debug.SetGCPercent(int(max(leastPercent, min(percent, mostPercent))))
	debug.SetMemoryLimit(ceiling)
}

// ExpectGarbage restores Go's usual pace, for a command that builds again and again.
func ExpectGarbage() {
	if !tunedByUser {
		expectsGarbage.Store(true)
		setPace()
	}
}
