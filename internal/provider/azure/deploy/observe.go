package deploy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/plan/settled"
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// Observe compares a template with what is live.
func Observe(ctx context.Context, r *lexicon.Request) (*lexicon.Observation, error) {
	s := newSession(r)
	if err := s.readParameters(); err != nil {
		return nil, err
	}
	target, err := s.bind()
	if err == nil {
		s.group, err = s.client.Get(ctx, s.groupID, resourcesVersion)
	}
	if err != nil {
		if problems := s.root.check(s.Output.Resources); problems.Err() != nil && !r.Destroy {
			return nil, problems.Err()
		}
		return s.unreachable(ctx, target, err), nil
	}
	if r.Prune && s.owner.Stack == "" {
		r.Warn("ownership.stack is not set, so on Azure everything in the group that is marked as managed and has no stack tag counts as ours")
	}
	s.record, s.records = s.recordsOn(s.group)
	if err := s.declare(ctx); err != nil {
		return nil, err
	}
	var lister sync.WaitGroup
	lister.Go(func() { s.listing, s.listErr = s.list(ctx) })
	if !r.Destroy {
		s.compareAll(ctx)
		s.momentsMatter = s.hasNewMoments()
		s.evaluateOutputs(ctx)
	}
	lister.Wait()
	s.findOrphans(ctx)

	o := &lexicon.Observation{Target: target, Session: s}
	for _, res := range s.resources {
		if !r.Destroy && !res.hidden {
			o.Entries = append(o.Entries, res.entry)
		}
	}
	for _, orphan := range s.orphans {
		o.Entries = append(o.Entries, orphan.entry)
	}
	if s.listErr != nil {
		o.Entries = append(o.Entries, s.failedSearch(s.listErr))
	}
	return o, ctx.Err()
}

func (s *session) unreachable(ctx context.Context, target string, err error) *lexicon.Observation {
	o := &lexicon.Observation{Target: target}
	for _, declared := range s.Output.Resources {
		r := newResource(s.root, declared, s.root.scope, "")
		if s.client != nil {
			_, _ = s.identify(s.dryHost(ctx, nil), r) // only to name it
		}
		s.unread(r.entry, err)
		o.Entries = append(o.Entries, r.entry)
	}
	if len(o.Entries) == 0 {
		o.Entries = append(o.Entries, s.failedSearch(err))
	}
	return o
}

// failedSearch stands for the undeclared resources that could not be looked for.
func (s *session) failedSearch(err error) *plan.Entry {
	name := lastSegment(s.groupID)
	e := &plan.Entry{Name: "undeclared resources", Lexicon: lexiconName, Type: groupType, ID: s.groupID, Ref: plan.Ref{Kind: groupType, Name: name}}
	s.unread(e, fmt.Errorf("list the resource group: %w", err))
	return e
}

func (s *session) unread(e *plan.Entry, err error) {
	reason := plan.ReadFailed
	refusal, refused := errors.AsType[*armclient.Error](err)
	_, noToken := errors.AsType[*armclient.CredentialError](err)
	_, noBinding := errors.AsType[unbound](err)
	switch {
	case noToken, refused && refusal.Status == http.StatusUnauthorized, refused && refusal.Status == http.StatusForbidden:
		reason = plan.NoCredentials
	case noBinding, refused && refusal.UnknownSubscription():
		reason = plan.NoBinding
	case refused && refusal.UnknownType():
		reason = plan.UnsupportedKind
	}
	e.Unread(reason, s.Secrets.Redact(err.Error()))
}

// compareAll fills in the entries of the declared resources. All are read
// first, because an expression may refer to any.
func (s *session) compareAll(ctx context.Context) {
	bounded.Each(s.resources, s.concurrency, func(_ int, r *resource) {
		inMissingGroup := !s.group.Defined() && isBelow(r.id, s.groupID)
		if r.entry.Unobserved != "" || r.hidden || r.id == "" || inMissingGroup {
			return
		}
		var err error
		if r.live, err = s.read(ctx, r); err != nil {
			s.unread(r.entry, err)
		}
		r.ledger = s.ledgerOf(r.id, r.live)
	})
	isCompared := func(r *resource) bool { return r.entry.Unobserved == "" && !r.hidden }
	s.regenerates = slices.ContainsFunc(s.resources, func(r *resource) bool { return r.generates && isCompared(r) && !r.live.Defined() })
	bounded.Each(s.resources, s.concurrency, func(_ int, r *resource) {
		if !isCompared(r) {
			return
		}
		if r.live.Defined() {
			r.settled = settled.Parse(s.memoryOf(r, r.live).settled)
		}
		r.state = s.compare(ctx, r, r.live)
		r.room = roomOn(r.kind, r.state.want, r.live)
	})
	for _, r := range s.resources {
		if r.state != nil {
			s.settle(r)
		}
	}
}

func (s *session) settle(r *resource) {
	e := r.entry
	c := r.state
	note := func(applies bool, text string) {
		if applies {
			e.Notes = append(e.Notes, text)
		}
	}
	note(r.id == "", "its name comes from a resource that is still to be created")
	note(r.undecided != nil, "it is left out if its condition, which waits for another resource, turns out not to hold")
	note(r.generates && s.regenerates && r.live.Defined(), "it gets a new generated secret, since a resource that holds one is to be created")
	if c.fault != nil && r.undecided == nil {
		e.Blocked = s.Secrets.Redact(c.fault.Error())
	}
	var failedRead error
	for _, err := range c.unknown {
		if _, failed := errors.AsType[unreadable](err); failed {
			failedRead = err
		}
	}
	if e.Exists = r.live.Defined(); !e.Exists {
		e.Action = plan.Create
		e.Ownership = plan.UnknownOwner
		if r.draft != nil {
			note(true, "it is first made as "+r.draft.Name+" declares it")
		}
		if failedRead != nil {
			e.Rejected = s.Secrets.Redact(failedRead.Error())
		}
		if r.expanded { // the engine knows only the bodies of the outermost template
			s.Secrets.GuessLive(nil, c.public, c.declared)
			e.Content = s.Secrets.Hide(c.public)
		}
		return
	}
	e.Fields = c.fields
	e.PhysicalID = r.id
	e.Status = r.live.Get("properties", "provisioningState").Str()
	e.LastUpdated = r.live.Get("systemData", "lastModifiedAt").Str()
	if s.claim(e, r, r.live); s.OwnedOnly && e.Ownership == plan.Foreign {
		e.Unread(plan.Filtered, "it is not marked as ours")
		return
	}
	e.Settle()
	isStale := e.MovesFrom != "" || e.Ownership == plan.Foreign || s.isUnrecorded(r)
	e.Refresh = e.Action == plan.Noop && (c.alwaysWritten() || isStale)
	isAwaited := len(c.unknown) > 0 && r.readsFrom(func(other *resource) bool { return !other.live.Defined() })
	changes := c.differs() || isAwaited
	if e.Action == plan.Noop && changes {
		e.Action = plan.Update
	}
	note(isAwaited, "it takes a value from a resource that is still to be created")
	note(r.readsFrom(func(other *resource) bool { return other.state.differs() }), "it takes a value from a resource that changes, and follows it")
	note(c.editedBlind(), "a write-only property changed in source")
	note(c.broken(), "its last operation did not succeed, so it is written again")
	note(c.alwaysWritten() && len(c.unknown) == 0, "it holds a secret or write-only value that cannot be read back, so it is always written")
	willBeWritten := e.Action != plan.Noop || c.alwaysWritten()
	if willBeWritten && e.Blocked == "" {
		e.Blocked = c.obstacle()
	}
	if failedRead != nil {
		action := e.Action
		ownership := e.Ownership
		fields := e.Fields
		if s.unread(e, failedRead); action != plan.Noop {
			e.Action = action
		}
		e.Ownership = ownership
		e.Fields = fields
	}
}

// readsFrom reports whether r takes values from live resources, and needs one that passes test.
func (r *resource) readsFrom(test func(*resource) bool) bool {
	return r.state.runtime && slices.ContainsFunc(r.needs, func(other *resource) bool { return other.state != nil && test(other) })
}
