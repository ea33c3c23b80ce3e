package heap

import (
	"fmt"
	"math"
	"os"
	"runtime/metrics"
	"syscall"
	"time"
)

// Go cannot recover from a refused allocation: it prints every goroutine and dies. So under a
// cap on the address space (ulimit -v) the process watches its heap, and ends itself first.
const (
	// The heap is collected, and then the process is ended, with this much room left. Go takes
	// address space 64 MiB at a time. Any more would come before a build's own limit, which has a line to name.
	collectWith = 160 << 20
	stopWith    = 72 << 20
	lookEvery   = 2 * time.Millisecond
)

// watchCap returns the heap size that the collector should keep below.
func watchCap() int64 {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil || limit.Cur >= math.MaxInt64 {
		return math.MaxInt64
	}
	// The runtime has already reserved a good part of the space for its own tables.
	var pages uint64
	statm, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(statm), &pages); err != nil {
		return math.MaxInt64
	}
	room := float64(limit.Cur) - float64(pages)*float64(os.Getpagesize()) + mapped()
	go func() {
		for range time.Tick(lookEvery) {
			if mapped() > room-stopWith {
				fmt.Fprintf(os.Stderr, "error: this needs more memory than the limit of %d MiB allows (ulimit -v)\n", limit.Cur>>20)
				os.Exit(1)
			}
		}
	}()
	return int64(max(room-collectWith, room/2))
}

func mapped() float64 {
	total := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(total)
	return float64(total[0].Value.Uint64())
}
