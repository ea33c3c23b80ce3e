// Package heap, when imported, puts off the first garbage collection. It does so while
// packages are initialised, because the SDKs allocate enough then to start one before main.
package heap

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// firstCollection is the heap size below which collecting garbage is not worth its time.
const firstCollection = 170 << 20

// endDelay is nil where the user has tuned the collector.
var endDelay *runtime.Cleanup

// Nearly all that a build allocates stays live until it ends, so collections free little.
func init() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	endDelay = new(runtime.AddCleanup(new([32]byte), collectAt, 300))
}

func collectAt(percent int) {
	debug.SetGCPercent(percent)
	debug.SetMemoryLimit(math.MaxInt64)
}

// ExpectGarbage restores Go's usual pace, for a command that builds again and again.
func ExpectGarbage() {
	if endDelay != nil {
		endDelay.Stop()
		collectAt(100)
	}
}
