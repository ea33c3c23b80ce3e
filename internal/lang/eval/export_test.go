package eval

import "time"

// LimitSteps replaces [MaxSteps].
func (in *Interp) LimitSteps(steps int) {
	in.maxSteps = steps
	in.nextCheck = min(steps, in.nextCheck)
}

// LimitMatching replaces [MaxMatchTime].
func (in *Interp) LimitMatching(most time.Duration) { in.maxMatchTime = most }

// LimitMemory replaces [MaxMemory].
func (in *Interp) LimitMemory(bytes int) {
	in.maxMemory = bytes
	in.nextMeasure = bytes / bytesPerStep
}
