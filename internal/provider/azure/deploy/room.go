package deploy

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

const (
	// markerCount is how many tags a resource has beside its ledger.
	markerCount = 6
	// smallLedger is the most that a ledger takes where a type allows few tags, so that more can be added.
	smallLedger = 4
)

// roomOn returns how many tags a ledger may take beside those of the user and of others.
func roomOn(t catalog.Type, declared, live value.Value) int {
	names := map[string]bool{}
	for _, f := range slices.Concat(declared.Get("tags").Fields(), live.Get("tags").Fields()) {
		if !isMarker(f) || isRecordTag(f.Key) {
			names[fold(f.Key)] = true
		}
	}
	room := t.MaxTags() - markerCount - len(names)
	if t.MaxTags() < maxGroupTags {
		return min(room, smallLedger)
	}
	return room
}

// share returns how many tags of r's room a part of its ledger may take. They are dealt out in turn.
func (r *resource) share(name string) (share int) {
	room := r.room
	for round := 0; room > 0 && round < maxGroupTags; round++ {
		for _, part := range ledgerParts {
			isAboutChildren := part.name == tagChildren || part.name == tagDigests
			isNeeded := !isAboutChildren || len(r.children)+len(r.ledger.children) > 0
			if !isNeeded || round >= part.most || room == 0 {
				continue
			}
			if room--; part.name == name {
				share++
			}
		}
	}
	return share
}

// spilled returns the children that the group has to record for r.
func (r *resource) spilled() []string {
	_, rest := packChildren(r.recordedChildren(), r.share(tagChildren))
	return rest
}
