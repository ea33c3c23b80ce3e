package deploy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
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

// list returns what the group holds. It asks for no filter, since a listing filtered by tag leaves the tags out.
func (s *session) list(ctx context.Context) (listing []value.Value, err error) {
	if s.group.Defined() {
		listing, err = s.client.List(ctx, s.groupID+"/resources", resourcesVersion)
	}
	if subscription := armexpr.ScopeID(s.scope.Subscription, ""); err == nil && s.scopeID == subscription {
		groups, err := s.client.List(ctx, subscription+"/resourcegroups", resourcesVersion)
		return append(listing, groups...), err
	}
	return listing, err
}

// findOrphans takes candidates from the listing, which may lag, and from the
// ledgers of their parents. It judges each by a direct read.
func (s *session) findOrphans(ctx context.Context, listing []value.Value, listErr error) {
	seen := map[string]*orphan{}
	var round []*orphan
	propose := func(id string, listed value.Value, h *holder) *orphan {
		declared := s.byID[fold(id)]
		stays := declared != nil && !s.Destroy
		if o := seen[fold(id)]; o != nil || stays || checkID(id) != nil {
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
	for _, item := range listing {
		id := item.Get("id").Str()
		resourceType, _ := splitID(id)
		inReach := isBelow(id, s.groupID) || resourceType == groupType
		if _, listed := s.judge(id, item); listed && inReach {
			propose(id, item, nil)
		}
	}
	for _, r := range s.resources {
		if s.Destroy && r.kind.Taggable() && r.entry.Unobserved == "" {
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
				for _, child := range readLedger(o.id, o.live).children {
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
		case listErr != nil:
			o.entry.Blocked = "the group could not be listed, so what would go with it is not known"
		default:
			o.entry.Blocked = cmp.Or(s.keeps(ctx, o, listing, seen), s.strangersIn(ctx, o, o.live))
		}
	}
}

func (s *session) orphanEntry(a address) *plan.Entry {
	_, name := splitID(a.id)
	e := &plan.Entry{Name: name, Lexicon: lexiconName, Type: a.kind.Name, ID: a.id, PhysicalID: a.id, Ref: plan.Ref{Kind: a.kind.Name, Name: name}}
	if r := s.byID[fold(a.id)]; r != nil {
		e.Name = r.Name
		e.Declared = true
	}
	return e
}

// verdict judges one reading of o. A resource with tags must prove itself, whoever vouches for it.
func (s *session) verdict(o *orphan, live value.Value) (action plan.Action, listed bool) {
	if o.holder != nil && !o.kind.Taggable() && live.Get("managedBy").Str() == "" {
		return plan.Delete, true
	}
	return s.judge(o.id, live)
}

func (s *session) confirm(ctx context.Context, o *orphan) {
	e := s.orphanEntry(o.address)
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
	if parts := unrecordedParts(o, live); len(parts) > 0 {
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
		if r.kind.Taggable() || r.isSetting() || r.entry.Unobserved != "" || nearest(seen, r.id) != nil || checkID(r.id) != nil {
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
