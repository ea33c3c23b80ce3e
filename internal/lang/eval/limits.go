package eval

import (
	"fmt"
	"time"
)

// Limits of one build. Those on steps and memory grow with the source that is read.
const (
	MaxSteps     = 40_000_000
	MaxMemory    = 512 << 20
	MaxCallDepth = 2_000
	MaxString    = 16 << 20 // bytes
	MaxElements  = 1 << 20

	stepsPerSourceByte  = 4
	memoryPerSourceByte = 32
	maxNesting          = 20_000 // expressions and statements, across calls

	// stepsPerCheck is how often the limits, and cancellation, are looked at.
	stepsPerCheck = 1 << 15
	// bytesPerStep is the most that one step may allocate or read. Larger work is charged more steps.
	bytesPerStep = 128
	// memorySlack is how far a build may pass its memory before that is noticed,
	// so that one near the limit is not measured at every check.
	memorySlack = MaxMemory / 4
)

const (
	endlessLoop   = "look for a loop or a recursion that never ends"
	endlessCalls  = "look for a recursion that never ends"
	endlessGrowth = "look for a value that grows without end"
)

// A budget is what one build has used, and what it may use. It counts nothing
// outside the build, so other work in the process cannot change a verdict.
type budget struct {
	steps        int
	maxSteps     int
	maxMemory    int
	maxMatchTime time.Duration
	nextCheck    int // in steps
	nextMeasure  int // in steps: memory cannot pass its limit sooner
	exhausted    bool
}

func newBudget() budget {
	return budget{
		maxSteps:     MaxSteps,
		maxMemory:    MaxMemory,
		maxMatchTime: MaxMatchTime,
		nextCheck:    stepsPerCheck,
		nextMeasure:  MaxMemory / bytesPerStep,
	}
}

// allowFor raises the limits for a file of size bytes.
func (b *budget) allowFor(size int) {
	b.maxSteps += stepsPerSourceByte * size
	b.maxMemory += memoryPerSourceByte * size
}

// Exhausted reports whether a limit was reached or the build was cancelled,
// after which nothing more can be evaluated.
func (in *Interp) Exhausted() bool { return in.exhausted }

func (in *Interp) exhaust(hint, format string, args ...any) fatal {
	in.exhausted = true
	return in.refuse(in.at, hint, format, args...)
}

// spend charges steps to the budget.
func (in *Interp) spend(steps int) {
	in.steps += steps
	if in.steps >= in.nextCheck {
		in.checkLimits()
	}
}

func (in *Interp) checkLimits() {
	in.checkCancelled()
	if in.steps > in.maxSteps {
		panic(in.exhaust(endlessLoop, "evaluation passed the limit of %d steps", MaxSteps))
	}
	in.nextCheck = in.steps + stepsPerCheck
	if in.steps < in.nextMeasure {
		return
	}
	room := in.maxMemory - in.memoryInUse()
	if room < 0 {
		panic(in.exhaust(endlessGrowth, "evaluation passed the limit of %d MiB of memory", MaxMemory>>20))
	}
	in.nextMeasure = in.steps + max(room, memorySlack)/bytesPerStep
}

func (in *Interp) checkCancelled() {
	if in.host.Interrupted == nil {
		return
	}
	if err := in.host.Interrupted(); err != nil {
		in.exhausted = true
		panic(fatal{fmt.Errorf("the build was stopped: %w", err)})
	}
}

// reserveText is called before a string of size bytes is made.
func (in *Interp) reserveText(size int) {
	if size > MaxString {
		panic(in.exhaust(endlessGrowth, "string is longer than the limit of %d MiB", MaxString>>20))
	}
	in.spend(size / bytesPerStep)
}

// reserveItems is called before a collection grows by added to size elements.
func (in *Interp) reserveItems(size, added int) {
	if size > MaxElements {
		panic(in.exhaust(endlessGrowth, "collection is larger than the limit of %d elements", MaxElements))
	}
	in.spend(added)
}

// descend counts a level of Go's own recursion, whose stack cannot overflow gracefully. Pair it with ascend.
func (in *Interp) descend() {
	in.nesting++
	if in.nesting > maxNesting {
		panic(in.exhaust(endlessCalls, "evaluation nests deeper than the limit of %d levels", maxNesting))
	}
}

func (in *Interp) ascend() { in.nesting-- }
