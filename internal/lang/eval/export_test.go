package eval

// LimitSteps replaces [MaxSteps].
func (in *Interp) LimitSteps(steps int) {
	in.maxSteps = steps
	in.nextCheck = min(steps, in.nextCheck)
}

// LimitMemory replaces [MaxMemory].
func (in *Interp) LimitMemory(bytes int) {
	in.maxMemory = bytes
	in.nextMeasure = bytes / bytesPerStep
}
