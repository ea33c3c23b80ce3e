package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// Observe compares a template with what is live.
func Observe(ctx context.Context, r *lexicon.Request) (*lexicon.Observation, error) {
	s := &session{Request: r, byID: map[string]*resource{}}
	if err := cmp.Or(s.checkTemplate(), s.readParameters()); err != nil {
		return nil, err
	}
	target, err := s.bind()
	if err == nil {
		s.group, err = s.client.Get(ctx, s.groupID, resourcesVersion)
	}
	if err != nil {
		return s.unreachable(ctx, target, err), nil
	}
	if r.Prune && s.owner.Stack == "" {
		r.Warn("ownership.stack is not set, so on Azure everything in the group that is marked as managed and has no stack tag counts as ours")
	}
	if err := s.declare(ctx); err != nil {
		return nil, err
	}
	var listing []value.Value
	var listErr error
	var lister sync.WaitGroup
	lister.Go(func() { listing, listErr = s.list(ctx) })
	if !r.Destroy {
		s.compareAll(ctx)
	}
	lister.Wait()
	s.findOrphans(ctx, listing, listErr)

	o := &lexicon.Observation{Target: target, Session: s}
	for _, res := range s.resources {
		if !r.Destroy {
			o.Entries = append(o.Entries, res.entry)
		}
	}
	for _, orphan := range s.orphans {
		o.Entries = append(o.Entries, orphan.entry)
	}
	if listErr != nil {
		o.Entries = append(o.Entries, s.failedSearch(listErr))
	}
	return o, ctx.Err()
}

func (s *session) unreachable(ctx context.Context, target string, err error) *lexicon.Observation {
	o := &lexicon.Observation{Target: target}
	for _, declared := range s.Output.Resources {
		r := s.newResource(declared)
		if s.client != nil {
			_ = s.identify(ctx, r) // only to name it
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
		if r.entry.Unobserved != "" || inMissingGroup {
			return
		}
		var err error
		if r.live, err = s.read(ctx, r); err != nil {
			s.unread(r.entry, err)
		}
		r.ledger = readLedger(r.id, r.live)
	})
	bounded.Each(s.resources, s.concurrency, func(_ int, r *resource) {
		if r.entry.Unobserved == "" {
			r.state = s.compare(ctx, r, r.live)
		}
	})
	for _, r := range s.resources {
		if r.state != nil {
			s.settle(r)
		}
	}
}

// claim records on e whose the live resource is. One without tags goes by its holder.
func (s *session) claim(e *plan.Entry, r *resource, live value.Value) {
	switch {
	case r.kind.Taggable():
		s.owner.Claim(e, marksOf(live))
	case r.holder != nil && r.holder.live.Defined():
		s.owner.Claim(e, marksOf(r.holder.live))
	default:
		e.Ownership = plan.UnknownOwner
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
	note(!r.kind.Taggable() && r.holder == nil && !r.isSetting(), "it has no tags and no declared parent to record it, so it is never pruned")
	if _, dropped := packChildren(r.recordedChildren()); dropped > 0 {
		s.Warn("%s: its tags have no room to record %d of its children, so those are never pruned", r.Name, dropped)
	}
	if c.fault != nil {
		e.Blocked = s.Secrets.Redact(c.fault.Error())
	}
	if e.Exists = r.live.Defined(); !e.Exists {
		e.Action = plan.Create
		e.Ownership = plan.UnknownOwner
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
	e.Refresh = e.Action == plan.Noop && (c.alwaysWritten() || e.MovesFrom != "" || e.Ownership == plan.Foreign)
	var failedRead error
	for _, err := range c.unknown {
		if _, failed := errors.AsType[unreadable](err); failed {
			failedRead = err
		}
	}
	awaited := len(c.unknown) > 0 && r.readsFrom(func(other *resource) bool { return !other.live.Defined() })
	changes := c.differs() || awaited
	if e.Action == plan.Noop && changes {
		e.Action = plan.Update
	}
	note(awaited, "it takes a value from a resource that is still to be created")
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
