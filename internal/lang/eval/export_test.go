package eval

// LimitSteps replaces [MaxSteps].
func (in *Interp) LimitSteps(steps int) { in.maxSteps, in.nextCheck = steps, min(steps, in.nextCheck) }
