package main

import (
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

const plainJSON = "application/json"

// floor holds a plan against what the server takes for two LISTs, and for the plan's own reads, when nobody looks at the answers.
func (s *stage) floor(plan command) error {
	const rounds, inFlight = 15, 32
	lists := []read{{"/apis/apps/v1/namespaces/bench/deployments", plainJSON}, {"/api/v1/namespaces/bench/services", plainJSON}}
	seen, err := s.watch(plan, 0)
	if err != nil {
		return err
	}
	var planned, listed, replayed []sample
	for range rounds {
		whole, err := plan.run(nil)
		if err != nil {
			return err
		}
		two, err := s.bare(lists, 1)
		if err != nil {
			return err
		}
		all, err := s.bare(seen.reads, inFlight)
		if err != nil {
			return err
		}
		planned = append(planned, whole)
		listed = append(listed, two)
		replayed = append(replayed, all)
	}
	s.compare(comparison{work: "plan 1,000", peer: "two bare LISTs", ours: median(planned), theirs: median(listed), goal: 0.5})
	s.note(true, "the plan's own %d reads, sent bare, take %s", len(seen.reads), median(replayed))
	return nil
}

func (s *stage) bare(reads []read, inFlight int) (sample, error) {
	var group errgroup.Group
	group.SetLimit(inFlight)
	start := time.Now()
	for _, r := range reads {
		group.Go(func() error { return s.send(http.MethodGet, r.uri, r.accept, "") })
	}
	err := group.Wait()
	return sample{elapsed: time.Since(start)}, err
}
