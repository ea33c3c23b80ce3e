package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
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

// peakSoFar is [peakMiB] for a process that is still running.
func peakSoFar(p *os.Process) (mib int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid)) // 0 stands for not known
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(line, &mib)
	return mib >> 10
}
