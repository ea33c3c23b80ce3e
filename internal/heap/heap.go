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

// Nearly all that a build allocates stays live until it ends, so early collections free little.
func init() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	runtime.AddCleanup(new([32]byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, 300)
}
