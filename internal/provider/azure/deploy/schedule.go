package deploy

import (
	"sync"
)

// A job is a write or a deletion.
type job interface {
	comparable
	resourceID() string
}

func (a address) resourceID() string { return a.id }

// schedule runs each job after those that it needs, limit at a time. Members of
// one family take turns, since a provider locks the parent for each. A job is
// given one that it needed and that failed, or nil.
func schedule[T job](jobs []T, limit int, needs func(T) []T, run func(job, failed T) (ok bool)) {
	type state struct {
		done chan struct{}
		ok   bool
	}
	states := map[T]*state{}
	turns := map[string]*sync.Mutex{}
	for _, j := range jobs {
		states[j], turns[family(j.resourceID())] = &state{done: make(chan struct{})}, &sync.Mutex{}
	}
	slots := make(chan struct{}, limit)
	var all sync.WaitGroup
	for _, j := range jobs {
		all.Go(func() {
			defer close(states[j].done)
			var failed T
			for _, other := range needs(j) {
				if <-states[other].done; !states[other].ok {
					failed = other
				}
			}
			turn := turns[family(j.resourceID())]
			turn.Lock()
			defer turn.Unlock()
			slots <- struct{}{}
			defer func() { <-slots }()
			states[j].ok = run(j, failed)
		})
	}
	all.Wait()
}
