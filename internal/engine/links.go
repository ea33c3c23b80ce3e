package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/cantor-iac/cantor/internal/lexicon"
)

// A target relies on a supplier if it uses one of its outputs, or looks up what it offers. Its plan
// then depends on the supplier's, and its apply comes after it. Other targets are worked on at once.

// read observes every target, and each again until it has been told what its suppliers will give it.
func (s *Session) read(ctx context.Context) error {
	stale := slices.Concat(s.targets(), s.outsiders)
	for len(stale) > 0 {
		if err := s.link(); err != nil {
			return err
		}
		var ready, waiting []*target
		for _, t := range stale {
			if slices.ContainsFunc(t.suppliers, func(supplier *target) bool { return slices.Contains(stale, supplier) }) {
				waiting = append(waiting, t)
			} else {
				ready = append(ready, t)
			}
		}
		var group errgroup.Group
		for _, t := range ready {
			group.Go(func() error {
				t.request.Promised = s.promisedTo(t, ready)
				if err := s.supply(ctx, t, s.crossedFor(t, s.forecast)); err != nil {
					return err
				}
				return t.observe(ctx)
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		stale = waiting
		for _, t := range s.targets() {
			isBehind := !maps.Equal(t.request.Promised, s.promisedTo(t, nil)) || !maps.Equal(t.crossed, s.crossedFor(t, s.forecast))
			if isBehind && !slices.Contains(stale, t) && ctx.Err() == nil {
				stale = append(stale, t)
			}
		}
	}
	return s.link()
}

// promisedTo returns what t looks up and the apply will change. It passes over targets that are being read.
func (s *Session) promisedTo(t *target, beingRead []*target) map[string]string {
	promised := map[string]string{}
	for _, other := range s.targets() {
		if other == t || slices.Contains(beingRead, other) {
			continue
		}
		for _, name := range t.needs {
			if offer := other.offers[name]; offer.Changes && !s.leavesOut(other) {
				promised[name] = offer.Text
			}
		}
	}
	return promised
}

// link finds each target's suppliers, and an order in which they all come first.
func (s *Session) link() error {
	targets := s.targets()
	for _, t := range targets {
		t.suppliers = nil
		for _, other := range targets {
			looksUp := other != t && slices.ContainsFunc(t.needs, func(name string) bool {
				_, isOffered := other.offers[name]
				return isOffered
			})
			if looksUp {
				t.suppliers = append(t.suppliers, other)
			}
		}
		for _, c := range t.crossings() {
			if supplier := s.supplierOf(c.Of); supplier != nil && !slices.Contains(t.suppliers, supplier) {
				t.suppliers = append(t.suppliers, supplier)
			}
		}
	}
	s.order = nil
	var visit func(t *target, path []*target) error
	visit = func(t *target, path []*target) error {
		if start := slices.Index(path, t); start >= 0 {
			return cycleError(append(path[start:], t))
		}
		if slices.Contains(s.order, t) || slices.Contains(s.outsiders, t) {
			return nil
		}
		for _, supplier := range t.suppliers {
			if err := visit(supplier, append(slices.Clip(path), t)); err != nil {
				return err
			}
		}
		s.order = append(s.order, t)
		return nil
	}
	for _, t := range targets {
		if err := visit(t, nil); err != nil {
			return err
		}
	}
	return nil
}

func cycleError(cycle []*target) error {
	labels := make([]string, len(cycle))
	for i, t := range cycle {
		labels[i] = t.label()
	}
	return lexicon.Final(fmt.Errorf("targets use each other's values, so none can go first: %s", strings.Join(labels, " → ")))
}

// predecessors returns the targets that t waits for: those that it needs to have succeeded, and those that only share its place.
func (s *Session) predecessors(t *target) (needed, sharers []*target) {
	isDestroy := s.request.Purpose == ToDestroy
	for _, other := range s.order {
		comesFirst := (slices.Index(s.order, other) < slices.Index(s.order, t)) != isDestroy
		switch {
		case other == t:
		case isDestroy && slices.Contains(other.suppliers, t), !isDestroy && slices.Contains(t.suppliers, other):
			needed = append(needed, other)
		case comesFirst && other.place() == t.place():
			sharers = append(sharers, other)
		}
	}
	return needed, sharers
}
