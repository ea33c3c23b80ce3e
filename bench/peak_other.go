//go:build !linux

package main

import "os"

func resetPeak() {}

func peakMiB(*os.ProcessState) int { return 0 }

func peakSoFar(*os.Process) int { return 0 }
