package eval

import (
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

const (
	mostHelpers = 8
	// linger is how long a helper looks out for more. Neither it nor the build sleeps between
	// two files, because waking a core takes as long as several calls.
	linger = time.Millisecond
	// worthWaking is the number of calls in the queue for which another core is woken.
	worthWaking = 2
	// helperSteps is far more than a built-in composite takes. A call that takes more is left to the build's own limits.
	helperSteps = 1 << 20
)

// helpers run the bodies in a backlog. Each is an interpreter with its own copy of
// the embedded library, since evaluation writes to syntax trees.
type helpers struct {
	queue chan *expansion
	idle  chan *Interp
	open  atomic.Int32 // counts the calls that have no outcome yet
	own   *Interp      // works on the build's own core, while the build waits
}

// An outcome is what a helper made of a call, and spent on it.
type outcome struct {
	members   *value.Object // nil if it failed
	resources []*entity.Instance
	steps     int
}

func newHelpers(host Host) *helpers {
	others := min(runtime.GOMAXPROCS(0), mostHelpers) - 1
	hs := &helpers{queue: make(chan *expansion, mostInBacklog), idle: make(chan *Interp, others), own: newHelper(host)}
	for range others {
		hs.idle <- newHelper(host)
	}
	return hs
}

// newHelper leaves most of the host out. A body that needs it fails, and then runs in the build's own interpreter.
func newHelper(host Host) *Interp {
	var helper *Interp
	refuse := func(v value.Value) { panic(helper.lacks(v.Span(), "marking a secret on another core")) }
	helper = New(Host{Import: host.Library(), Weighed: host.Weighed, Secret: refuse})
	return helper
}

func (hs *helpers) give(e *expansion) {
	hs.open.Add(1)
	hs.queue <- e
	if len(hs.queue) < worthWaking {
		return
	}
	select {
	case helper := <-hs.idle:
		go hs.serve(helper)
	default:
	}
}

func (hs *helpers) serve(helper *Interp) {
	for lastWork := time.Now(); time.Since(lastWork) < linger; runtime.Gosched() {
		if len(hs.queue) > 0 {
			hs.drain(helper)
			lastWork = time.Now()
		}
	}
	hs.idle <- helper
}

// finish returns when every call that was given has its outcome.
func (hs *helpers) finish() {
	hs.drain(hs.own)
	for hs.open.Load() > 0 {
		runtime.Gosched()
	}
}

func (hs *helpers) work(helper *Interp, e *expansion) {
	e.done = helper.help(e)
	hs.open.Add(-1)
}

func (hs *helpers) drain(helper *Interp) {
	for {
		select {
		case e := <-hs.queue:
			hs.work(helper, e)
		default:
			return
		}
	}
}

func (in *Interp) help(e *expansion) outcome {
	in.budget = newBudget()
	in.maxSteps = helperSteps
	in.Resources = in.Resources[:0]
	notes := len(in.extras) + len(in.Warnings)
	var members *value.Object
	err := in.catch(func() { members = in.runComposite(e, in.ownCopy(e.factory.Data.(*closure))) })
	// What this interpreter has noted beside the result would be lost to the build.
	if err != nil || len(in.extras)+len(in.Warnings) > notes {
		return outcome{}
	}
	return outcome{members: members, resources: slices.Clone(in.Resources), steps: in.steps}
}

// ownCopy returns a helper's own function for that of a built-in composite.
func (in *Interp) ownCopy(factory *closure) value.Value {
	if !in.factories[factory.Span].Defined() {
		home, err := in.host.Import(factory.File.Name, factory.Span)
		if err != nil {
			panic(fatal{err})
		}
		in.load(home)
	}
	return in.factories[factory.Span]
}
