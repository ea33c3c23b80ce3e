package deploy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// An orphan is a live resource that may be ours, and that source does not ask for.
type orphan struct {
	address
	entry  *plan.Entry // nil if it turns out to be nothing to us
	live   value.Value // as listed, until it is confirmed
	holder *holder     // whose ledger names it, if any does
	needs  []*orphan   // what must go first
	gone   bool
}

// A holder is a resource that passed the proof, and so can vouch for its children.
type holder struct {
	address
	live value.Value
}

// listsGroups reports whether the template is one for a subscription, whose groups are then searched.
func (s *session) listsGroups() bool {
	return s.root.place.Subscription != "" && s.root.place.ResourceGroup == ""
}

// list returns what the stack's groups hold. It asks for no filter, since a listing filtered by tag leaves the tags out.
func (s *session) list(ctx context.Context) (listing []value.Value, err error) {
	groups := s.record.otherGroups()
	if s.group.Defined() {
		groups = append(groups, s.groupID)
	}
	if s.listsGroups() {
		if listing, err = s.client.List(ctx, s.root.place.ID()+"/resourcegroups", resourcesVersion); err != nil {
			return nil, err
		}
	}
	for _, group := range listing {
		if id := group.Get("id").Str(); s.proven(id, group) {
			groups = append(groups, id)
		}
	}
	slices.SortFunc(groups, func(a, b string) int { return cmp.Compare(fold(a), fold(b)) })
	for _, id := range slices.CompactFunc(groups, strings.EqualFold) {
		contents, err := s.client.List(ctx, id+"/resources", resourcesVersion)
		if err != nil {
			return listing, err
		}
		listing = append(listing, slices.DeleteFunc(contents, func(item value.Value) bool { return !isBelow(item.Get("id").Str(), id) })...)
	}
	return listing, nil
}

// findOrphans takes candidates from the listing, which may lag, from the ledgers
// of their parents, and from the group's record. It judges each by a direct read.
func (s *session) findOrphans(ctx context.Context) {
	seen := map[string]*orphan{}
	var round []*orphan
	propose := func(id string, listed value.Value, h *holder) *orphan {
		declared := s.byID[fold(id)]
		stays := declared != nil && !s.Destroy
		if o := seen[fold(id)]; o != nil || stays || checkID(id) != nil {
			if o != nil && o.holder == nil && o.entry == nil {
				o.holder = h
			}
			return o
		}
		resourceType, _ := splitID(id)
		o := &orphan{address: address{id: id, kind: catalog.Find(resourceType)}, live: listed, holder: h}
		if declared != nil {
			o.address = declared.address
		}
		seen[fold(id)], round = o, append(round, o)
		return o
	}
	for _, item := range s.listing {
		id := item.Get("id").Str()
		if _, listed := s.judge(id, item); listed {
			propose(id, item, nil)
		}
	}
	for _, entry := range s.record.entries {
		if !strings.Contains(entry, within) {
			propose(entry, value.Value{}, nil)
		}
	}
	for _, r := range s.resources {
		if s.Destroy && r.kind.KeepsTags() && r.entry.Unobserved == "" && !r.hidden {
			propose(r.id, value.Value{}, nil)
		}
		if !s.proven(r.id, r.live) {
			continue
		}
		for _, child := range r.ledger.children {
			if r.inlines(child) {
				continue
			}
			if o := propose(r.id+"/"+child, value.Value{}, &holder{r.address, r.live}); o != nil {
				r.leftovers = append(r.leftovers, o)
			}
		}
	}
	for len(round) > 0 {
		current := round
		round = nil
		bounded.Each(current, s.concurrency, func(_ int, o *orphan) { s.confirm(ctx, o) })
		for _, o := range current {
			if o.entry == nil {
				continue
			}
			if s.orphans = append(s.orphans, o); o.entry.Action == plan.Delete {
				for _, child := range s.ledgerOf(o.id, o.live).children {
					propose(o.id+"/"+child, value.Value{}, &holder{o.address, o.live})
				}
			}
		}
	}
	if s.Destroy {
		s.noteUnprovable(ctx, seen)
	}
	slices.SortFunc(s.orphans, func(a, b *orphan) int { return cmp.Compare(fold(a.id), fold(b.id)) })
	for _, o := range s.orphans {
		switch {
		case o.entry.Action != plan.Delete || o.entry.Blocked != "" || o.gone:
		case o.goesOnlyWithParent() && !seen[fold(family(o.id))].doomed():
			o.entry.Blocked = "ARM cannot delete it by itself: remove it through its service, or with its parent"
		case s.listErr != nil:
			o.entry.Blocked = "the group could not be listed, so what would go with it is not known"
		default:
			o.entry.Blocked = cmp.Or(s.keeps(ctx, o, s.listing, seen), s.strangersIn(ctx, o, o.live))
		}
	}
}

func (s *session) orphanEntry(a address) *plan.Entry {
	_, name := splitID(a.id)
	e := &plan.Entry{Name: name, Lexicon: lexiconName, Type: a.kind.Name, ID: a.id, PhysicalID: a.id, Ref: plan.Ref{Kind: a.kind.Name, Name: name}}
	e.Universal = true
	if r := s.byID[fold(a.id)]; r != nil {
		e.Name = r.Name
		e.Declared = true
	}
	return e
}

// verdict judges one reading of o. A resource with tags must prove itself, whoever vouches for it.
func (s *session) verdict(o *orphan, live value.Value) (action plan.Action, listed bool) {
	// Of two stacks that record one resource, the last to drop it deletes it.
	_, isShared := sharer(s.records, o.id)
	vouched := o.holder != nil || (s.record.names(o.id) && !isShared)
	// The first release stamped some types that are said to keep no tags, and do.
	hasOwnProof := o.kind.KeepsTags() || tag(live, tagID) == digest(fold(o.id))
	if vouched && !hasOwnProof && live.Get("managedBy").Str() == "" {
		return plan.Delete, true
	}
	return s.judge(o.id, live)
}

func (s *session) confirm(ctx context.Context, o *orphan) {
	e := s.orphanEntry(o.address)
	if o.gone = o.holder != nil && o.isSetting(); o.gone { // which the first release recorded
		return
	}
	if o.version == "" {
		o.version = s.versionOf(ctx, o.kind)
	}
	for _, r := range s.resources {
		if o.version == "" && r.kind.Is(o.kind.Name) {
			o.version = r.version
		}
	}
	live := o.live
	if o.version != "" {
		var err error
		if live, err = s.client.Get(ctx, o.id, o.version); err != nil {
			o.entry = e
			s.unread(e, err)
			return
		}
		if o.gone = !live.Defined(); o.gone {
			// A plan shows no deletion of what is not there, but a prune accounts for all that was listed.
			if s.Prune && s.proven(o.id, o.live) {
				o.entry = e
				e.Action = plan.Delete
				e.Ownership = plan.Owned
			}
			return
		}
	}
	action, listed := s.verdict(o, live)
	if !listed {
		return
	}
	o.entry = e
	o.live = live
	e.Action = action
	e.Exists = true
	e.Ownership = plan.UnknownOwner
	if action != plan.Delete {
		return
	}
	e.Ownership = plan.Owned
	e.DataLoss = storesData(o.kind)
	if parts := s.unrecordedParts(o, live); len(parts) > 0 {
		e.Notes = append(e.Notes, "it has parts that no apply recorded: "+strings.Join(parts, ", "))
	}
	// A parent that stays declared does not protect the children that source drops.
	parentStays := o.holder != nil && !s.Destroy && s.byID[fold(o.holder.id)] != nil
	switch {
	case isProtected(live):
		e.Blocked = "protected by the tag " + tagProtect
	case o.holder != nil && isProtected(o.holder.live) && !parentStays:
		e.Blocked = "its parent is protected by the tag " + tagProtect
	case o.version == "":
		e.Blocked = "no-api-version"
	}
}

// noteUnprovable shows the declared resources that a destroy leaves because nothing can mark them.
func (s *session) noteUnprovable(ctx context.Context, seen map[string]*orphan) {
	for _, r := range s.resources {
		if r.kind.KeepsTags() || r.isSetting() || r.hidden || r.entry.Unobserved != "" || nearest(seen, r.id) != nil || checkID(r.id) != nil {
			continue
		}
		e := s.orphanEntry(r.address)
		e.Action = plan.Adopt
		e.Ownership = plan.UnknownOwner
		live, err := s.client.Get(ctx, r.id, r.version)
		if e.Exists = live.Defined(); err != nil {
			s.unread(e, err)
		}
		if e.Exists || err != nil {
			s.orphans = append(s.orphans, &orphan{address: r.address, entry: e})
		}
	}
}
