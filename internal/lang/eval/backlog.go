package eval

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Source runs in order, but the body of a built-in composite has no effects and only reads its
// arguments. So a large build hands such bodies to helpers on other cores, and goes on. Source
// cannot tell: before it reads a result or changes an argument, the build catches up.

const (
	// callsBeforeBacklog keeps a small build from paying for helpers, which each load the library again.
	callsBeforeBacklog = 200
	mostInBacklog      = 256
	// mostLent bounds the look through one call's arguments.
	mostLent = 512
)

// A backlog holds the calls of built-in composites whose results have no members yet.
type backlog struct {
	calls   int // of built-in composites, so far
	waiting []*expansion
	// lent holds the arrays and objects in the arguments of what is waiting.
	lent map[any]bool
	// suspended counts the reasons to run a body at once, such as a try that could catch its error.
	suspended int
	helpers   *helpers
}

// putOff adds e to the backlog, and reports whether it could.
func (in *Interp) putOff(e *expansion) bool {
	b := &in.backlog
	if !isFromLibrary(e.factory) || b.suspended > 0 || in.host.Library == nil || in.host.Trace != nil {
		return false
	}
	b.calls++
	if b.calls <= callsBeforeBacklog {
		return false
	}
	if b.helpers == nil {
		b.helpers = newHelpers(in.host)
		b.lent = map[any]bool{}
	}
	if len(b.waiting) == mostInBacklog {
		in.catchUp()
	}
	room := mostLent
	for _, arg := range e.args {
		if !in.lend(arg, &room) {
			return false
		}
	}
	e.callers = slices.Clone(in.callers)
	b.waiting = append(b.waiting, e)
	b.helpers.give(e)
	return true
}

// lend notes the containers in v, and reports whether it is plain data: anything else may run source when it is read.
func (in *Interp) lend(v value.Value, room *int) bool {
	*room--
	if v.Scalar() {
		return true
	}
	isPlain := v.Container() && in.extraOf(v) == nil
	if *room < 0 || !isPlain {
		return false
	}
	for _, item := range v.Items() {
		if !in.lend(item, room) {
			return false
		}
	}
	for _, f := range v.Fields() {
		if !in.lend(f.Value, room) {
			return false
		}
	}
	in.backlog.lent[v.Data] = true
	return true
}

// beforeChange lets the calls that were given v see it as it was.
func (in *Interp) beforeChange(v value.Value) {
	if len(in.backlog.waiting) > 0 && in.backlog.lent[v.Data] {
		in.catchUp()
	}
}

// membersOf returns the members of c, for which it may have to wait.
func (in *Interp) membersOf(c *Composite) *value.Object {
	if c.members == nil {
		in.catchUp()
	}
	return c.members
}

// catchUp clears the backlog. What no helper finished runs here, in order, so errors are the same as without helpers.
func (in *Interp) catchUp() {
	b := &in.backlog
	waiting := b.waiting
	b.waiting = nil
	b.helpers.finish()
	clear(b.lent)
	for _, e := range waiting {
		if e.done.members == nil {
			in.runLate(e)
			continue
		}
		e.result.members = e.done.members
		in.Resources = append(in.Resources, e.done.resources...)
		in.spend(e.done.steps)
	}
}

// runLate runs the body of e as if from where it was called.
func (in *Interp) runLate(e *expansion) {
	defer func(callers []source.Span, at source.Span) { in.callers, in.at = callers, at }(in.callers, in.at)
	in.callers = e.callers
	err := in.catch(func() {
		in.backlog.suspended++
		e.result.members = in.runComposite(e, e.factory)
	})
	if err != nil {
		panic(fatal{err}) // a try that began after the call must not catch it
	}
}
