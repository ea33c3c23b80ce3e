package deploy

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// An apply amends the group's record twice. Before it writes, it adds all that it is about to
// make, so that an interrupt leaves no orphan. Afterwards it takes out what is gone or never came to be.

// reliesOnGroup reports whether only the group's record can vouch for r.
func (r *resource) reliesOnGroup() bool {
	return !r.kind.KeepsTags() && r.holder == nil && !r.isSetting()
}

// entriesOf returns what the group's record must hold for a prune to find r and its children.
func (s *session) entriesOf(r *resource) (entries []string) {
	if r.id == "" || r.hidden || r.isExisting() {
		return nil
	}
	for _, child := range r.spilled() {
		entries = append(entries, r.id+within+child)
	}
	group := placeAt(r.id)
	switch {
	case r.reliesOnGroup():
		return append(entries, r.id)
	case !r.kind.KeepsTags(), r.holder != nil, strings.EqualFold(r.id, s.groupID):
	case r.kind.Is(groupType), group.ResourceGroup == "", r.kind.Segments() > 1: // no listing of a group shows it for sure
		return append(entries, r.id)
	case !strings.EqualFold(group.ID(), s.groupID):
		return append(entries, group.ID()+within)
	}
	return entries
}

// needsRecord reports whether r could be lost from sight without the record. A template for
// a subscription finds its own groups by listing them, and so all that has tags in those.
func (s *session) needsRecord(r *resource) bool {
	inDeclaredGroup := s.groups[fold(placeAt(r.id).ID())] != nil
	isListed := s.listsGroups() && inDeclaredGroup && r.kind.KeepsTags() && len(r.spilled()) == 0
	return !isListed && len(s.entriesOf(r)) > 0
}

// isUnrecorded reports whether the next apply has to add r to the record.
func (s *session) isUnrecorded(r *resource) bool {
	return s.needsRecord(r) && slices.ContainsFunc(s.entriesOf(r), func(entry string) bool { return !s.record.names(entry) })
}

// An amendment is a change to the group's record.
type amendment struct {
	add, remove []string
	memos       map[string]memo
	moments     moments
	// needsGroup means that the group is worth creating for it.
	needsGroup bool
	// forget means that the stack is gone, and its moments with it.
	forget bool
}

func (a applier) include(change *amendment, r *resource) {
	change.add = append(change.add, a.entriesOf(r)...)
	change.needsGroup = change.needsGroup || a.needsRecord(r)
	if r.kind.KeepsTags() || r.holder != nil || r.state == nil || r.id == "" {
		return
	}
	if r.isSetting() && (r.changed() || a.record.names(r.id+memoOnly)) {
		change.add = append(change.add, r.id+memoOnly)
	}
	m := a.record.memos[token(fold(r.id))]
	if !r.isPending() {
		m = memo{digest: token(r.state.digest), facts: strings.Join(r.state.facts, ""), prints: r.state.prints, settled: stored(r.settled)}
	}
	if change.memos == nil {
		change.memos = map[string]memo{}
	}
	change.memos[token(fold(r.id))] = m
}

// intent returns what to record before anything is written.
func (a applier) intent() amendment {
	change := amendment{moments: a.momentsUsed(), needsGroup: a.momentsMatter}
	for _, r := range a.resources {
		if _, withheld := a.Withholds(r.entry); !withheld && r.undecided == nil {
			a.include(&change, r)
		}
	}
	return change
}

// aftermath returns what to record when all is done. It adds only what this apply has seen to exist, since another may have removed the rest.
func (a applier) aftermath(ctx context.Context, intended amendment) amendment {
	var change amendment
	var candidates, kept []string
	for _, r := range a.resources {
		switch {
		case a.Destroy:
		case r.written.Defined(), r.sent && a.exists(ctx, r):
			a.include(&change, r)
			change.moments = a.momentsUsed()
		case r.live.Defined() || r.state == nil: // it was left alone, or could not be read
			kept = slices.Concat(kept, a.entriesOf(r), a.entriesBelow(r.id), []string{r.id + memoOnly})
		default:
			candidates = append(candidates, a.entriesOf(r)...)
		}
	}
	change.forget = a.Destroy
	for _, o := range a.orphans {
		if o.gone {
			continue
		}
		change.forget = change.forget && o.entry.Action == plan.Adopt
		kept = slices.Concat(kept, []string{o.id, placeAt(o.id).ID() + within}, a.entriesBelow(o.id))
		if o.holder != nil {
			kept = append(kept, o.holder.id+within+o.id[len(o.holder.id)+1:])
		}
	}
	stays := map[string]bool{}
	for _, entry := range kept {
		// What this apply meant to take on and has not is still somebody else's.
		stays[fold(entry)] = a.record.names(entry)
	}
	candidates = slices.Concat(candidates, intended.add, slices.Collect(maps.Values(a.record.entries)))
	change.remove = slices.DeleteFunc(candidates, func(entry string) bool {
		isUnseen := a.listErr != nil && a.record.names(entry)
		return stays[fold(entry)] || isUnseen
	})
	change.forget = change.forget && a.listErr == nil
	change.needsGroup = false
	return change
}

// entriesBelow returns the entries that hold the overflow of id's ledger.
func (s *session) entriesBelow(id string) (entries []string) {
	for _, child := range s.record.childrenOf(id) {
		entries = append(entries, id+within+child)
	}
	return entries
}

// exists reports whether r is there, or may be.
func (a applier) exists(ctx context.Context, r *resource) bool {
	live, err := a.client.Get(ctx, r.id, r.version)
	return err != nil || live.Defined()
}

// amend changes the record as it is now, since another apply may have added to it. A failure
// is a warning: it leaves resources in place, and the next apply tries again.
func (a applier) amend(ctx context.Context, change amendment) {
	isIdle := len(change.add)+len(change.remove)+len(change.moments.times) == 0 && (!change.forget || len(a.record.times) == 0)
	if a.DryRun || isIdle || ctx.Err() != nil {
		return
	}
	a.amending.Lock()
	defer a.amending.Unlock()
	if err := a.writeRecord(ctx, change); err != nil && ctx.Err() == nil {
		a.Warn("the record on resource group %s is not up to date, so what has no tags may never be pruned: %s",
			lastSegment(a.groupID), a.Secrets.Redact(err.Error()))
	}
}

func (a applier) writeRecord(ctx context.Context, change amendment) error {
	group, err := a.client.Get(ctx, a.groupID, resourcesVersion)
	if err == nil && !group.Defined() && change.needsGroup {
		group, err = a.createGroup(ctx)
	}
	if err != nil || !group.Defined() {
		return err
	}
	ours, _ := a.recordsOn(group)
	for _, entry := range change.remove {
		delete(ours.entries, fold(entry))
	}
	for _, entry := range change.add {
		ours.entries[fold(entry)] = entry
	}
	maps.Copy(ours.memos, change.memos)
	if ours.add(change.moments); change.forget && len(ours.entries) == 0 {
		ours.moments = moments{}
	}
	isOurs := func(name string) bool {
		return strings.HasPrefix(fold(name), strings.TrimSuffix(recordTag(a.owner, 0), "1"))
	}
	others := slices.DeleteFunc(slices.Clone(group.Get("tags").Fields()), func(f value.Field) bool { return isOurs(f.Key) })
	tags, dropped := ours.tags(a.groupID, maxGroupTags-spareGroupTags-len(others))
	if dropped > 0 {
		a.Warn("the tags of resource group %s have no room to record %d resources, so those are never pruned", lastSegment(a.groupID), dropped)
	}
	set, remove := retagging(group, tags, isOurs)
	if set.Empty() && remove.Empty() {
		return nil
	}
	a.Progress("updating the record on resource group %s", lastSegment(a.groupID))
	if a.retag(ctx, address{id: a.groupID, version: resourcesVersion}, set, remove) {
		return nil
	}
	body := value.Record(value.F("location", group.Get("location")), value.F("tags", value.Record(append(others, tags.Fields()...)...)))
	if manager := group.Get("managedBy"); manager.Str() != "" {
		body.Object().Set("managedBy", manager)
	}
	return a.client.PutOver(ctx, a.groupID, resourcesVersion, body, group)
}

// retagging returns the changes that give live some tags, and no others of those that isOurs.
func retagging(live, tags value.Value, isOurs func(name string) bool) (set, remove value.Value) {
	isInPlace := func(f value.Field) bool { return tag(live, f.Key) == f.Value.Str() }
	isKept := func(f value.Field) bool { return !isOurs(f.Key) || armexpr.Get(tags, f.Key).Defined() }
	set = value.Record(slices.DeleteFunc(slices.Clone(tags.Fields()), isInPlace)...)
	remove = value.Record(slices.DeleteFunc(slices.Clone(live.Get("tags").Fields()), isKept)...)
	return set, remove
}

// retag changes tags alone, which loses nobody's change and redeploys nothing. It reports
// whether that has worked: ARM offers it for most types, and a role may not allow it.
func (a applier) retag(ctx context.Context, at address, set, remove value.Value) bool {
	if a.client.Tag(ctx, at.id, set, remove) != nil {
		return false
	}
	live, err := a.client.Get(ctx, at.id, at.version)
	missing, left := retagging(live, set, func(name string) bool { return remove.Get(name).Defined() })
	return err == nil && missing.Empty() && left.Empty()
}
