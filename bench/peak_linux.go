package main

import (
	"os"
	"runtime/debug"
	"syscall"
)

// resetPeak makes this process small again, and forgets its own peak: Linux starts a child's peak from its parent's.
func resetPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // without it, figures are too high but never too low
}

func peakMiB(state *os.ProcessState) int {
	return int(state.SysUsage().(*syscall.Rusage).Maxrss >> 10)
}
