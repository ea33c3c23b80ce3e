package deploy

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

// A value longer than a tag can hold goes on in name-2, name-3 and so on.
const (
	maxTagLength = 256
	tokenLength  = 5
)

// ledgerParts are the tags of a ledger, weightiest first, and how many of each there may be.
var ledgerParts = []struct {
	name string
	most int
}{{tagChildren, 4}, {tagFields, 3}, {tagSettled, 6}, {tagValues, 3}, {tagDigests, 2}}

// isLedger reports whether apply alone decides a tag.
func isLedger(name string) bool {
	return slices.Contains([]string{tagID, tagDigest, tagFields, tagChildren, tagDigests, tagValues, tagSettled}, baseName(name))
}

func baseName(tagName string) string { return strings.TrimRight(fold(tagName), "-0123456789") }

// token is the short hash under which a fact is recorded.
func token(fact string) string {
	sum := sha256.Sum256([]byte(fact))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:tokenLength]
}

// A ledger is what the last apply recorded on a resource.
type ledger struct {
	facts    map[string]bool   // tokens
	children []string          // IDs, relative to its own
	digests  map[string]string // of the children without tags, as tokens, by the token of their prefix
	// prints and settled are those of the resource and its children without tags, by the token of a prefix.
	prints, settled notes
}

func (l ledger) names(child string) bool {
	return slices.ContainsFunc(l.children, func(recorded string) bool { return strings.EqualFold(recorded, child) })
}

func partName(name string, i int) string {
	if i == 0 {
		return name
	}
	return name + "-" + strconv.Itoa(i+1)
}

// readLedger ignores tags that were copied from another resource.
func readLedger(id string, live value.Value) ledger {
	l := ledger{facts: map[string]bool{}, digests: map[string]string{}}
	if tag(live, tagID) != digest(fold(id)) {
		return l
	}
	whole := func(name string) string { return strings.Join(partsOf(live, name), "") }
	for _, fact := range chunks(whole(tagFields), tokenLength) {
		l.facts[fact] = true
	}
	for _, pair := range chunks(whole(tagDigests), 2*tokenLength) {
		l.digests[pair[:min(tokenLength, len(pair))]] = pair[min(tokenLength, len(pair)):]
	}
	l.prints = parseNotes(whole(tagValues))
	l.settled = parseNotes(whole(tagSettled))
	for _, part := range partsOf(live, tagChildren) {
		folder := ""
		for item := range strings.SplitSeq(part, ",") {
			if at := strings.LastIndex(item, "/"); at >= 0 {
				folder = item[:at+1]
				item = item[at+1:]
			}
			child, err := url.PathUnescape(folder + item)
			if err == nil && strings.Count(child, "/")%2 == 1 && checkID(id+"/"+child) == nil {
				l.children = append(l.children, child)
			}
		}
	}
	return l
}

func partsOf(live value.Value, name string) (parts []string) {
	for i := 0; tag(live, partName(name, i)) != ""; i++ {
		parts = append(parts, tag(live, partName(name, i)))
	}
	return parts
}

// ledgerOf is [readLedger] with the children that the group's record holds for it.
func (s *session) ledgerOf(id string, live value.Value) ledger {
	l := readLedger(id, live)
	if tag(live, tagID) == digest(fold(id)) {
		l.children = append(l.children, s.record.childrenOf(id)...)
	}
	return l
}

// chunks cuts ASCII text into pieces of a size. The last may be shorter.
func chunks(text string, size int) (pieces []string) {
	for ; text != ""; text = text[min(size, len(text)):] {
		pieces = append(pieces, text[:min(size, len(text))])
	}
	return pieces
}

// notes hold a text for each of several resources, by a token.
type notes map[string]string

const notesVersion = "1:"

func parseNotes(text string) notes {
	all := notes{}
	if text, isKnown := strings.CutPrefix(text, notesVersion); isKnown {
		for item := range strings.SplitSeq(text, ",") {
			if len(item) > tokenLength {
				all[item[:tokenLength]] = item[tokenLength:]
			}
		}
	}
	return all
}

// pack writes n in at most limit tags, the resource's own first. A text that does not fit is cut to its head and whole units.
func (n notes) pack(limit, head, unit int) []string {
	keys := slices.Sorted(maps.Keys(n))
	if at := slices.Index(keys, token("")); at > 0 {
		keys = slices.Insert(slices.Delete(keys, at, at+1), 0, token(""))
	}
	var items []string
	room := limit*maxTagLength - len(notesVersion)
	for _, key := range keys {
		text := n[key]
		if fit := room - tokenLength - 1; len(text) > fit {
			text = text[:min(head+max(fit-head, 0)/unit*unit, len(text))]
		}
		if len(text) > head {
			items = append(items, key+text)
			room -= tokenLength + len(text) + 1
		}
	}
	if items == nil {
		return nil
	}
	return chunks(notesVersion+strings.Join(items, ","), maxTagLength)
}

func escapePath(path string) string { return strings.ReplaceAll(url.PathEscape(path), "%2F", "/") }

// packChildren writes relative IDs as subnets/a,b,c, in at most limit tags. It also returns those that found no room.
func packChildren(children []string, limit int) (parts, rest []string) {
	previous := ""
	for _, child := range slices.Sorted(slices.Values(children)) {
		item := escapePath(child)
		name := lastSegment(item)
		folder := strings.TrimSuffix(item, name)
		short := item
		if folder == previous {
			short = name
		}
		switch last := len(parts) - 1; {
		case last >= 0 && len(parts[last])+1+len(short) <= maxTagLength:
			parts[last] = parts[last] + "," + short
			previous = folder
		case len(parts) < limit && len(item) <= maxTagLength:
			parts = append(parts, item)
			previous = folder
		default:
			rest = append(rest, child)
		}
	}
	return parts, rest
}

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

// relative returns the ID of a descendant of r as r's ledger has it.
func (r *resource) relative(id string) string { return id[len(r.id)+1:] }

// isSetting reports whether a is a fixed part of its parent, which cannot be deleted by itself.
func (a address) isSetting() bool {
	name := a.kind.Schema.Child("name")
	hasOneName := name != nil && len(name.Enum) == 1
	namePicksShape := a.kind.Schema != nil && a.kind.Schema.Discriminator == "name"
	fixedName := hasOneName || namePicksShape
	// A database server has all its configurations from the start, and none has a DELETE.
	isConfiguration := strings.HasPrefix(fold(a.kind.Name), "microsoft.dbfor") && strings.HasSuffix(fold(a.kind.Name), "configurations")
	return (a.kind.Segments() > 1 && fixedName) || isConfiguration || a.kind.Is(accessPoliciesType) || a.kind.Is("Microsoft.Resources/tags")
}

// goesOnlyWithParent reports whether ARM has no DELETE for a. A vault's own API removes its secrets and keys.
func (a address) goesOnlyWithParent() bool {
	return a.isSetting() || a.kind.Is("Microsoft.KeyVault/vaults/secrets") || a.kind.Is("Microsoft.KeyVault/vaults/keys")
}

func (r *resource) recordedChildren() (children []string) {
	for _, child := range r.children {
		if !child.isSetting() {
			children = append(children, r.relative(child.id))
		}
	}
	for _, o := range r.leftovers {
		if !o.gone {
			children = append(children, r.relative(o.id))
		}
	}
	return children
}

// prefix tells the records of a resource without tags from the others on its holder. Any other has none.
func (r *resource) prefix() string {
	if r.kind.KeepsTags() || r.holder == nil {
		return ""
	}
	return fold(r.holder.relative(r.id)) + " "
}

// A memory is what the last apply recorded about one resource, wherever that is kept.
type memory struct {
	facts    map[string]bool
	isDigest func(sum string) bool
	prints   string
	settled  string
}

func (s *session) memoryOf(r *resource, live value.Value) memory {
	name := token(r.prefix())
	switch {
	case r.kind.KeepsTags():
		l := readLedger(r.id, live)
		return memory{l.facts, func(sum string) bool { return tag(live, tagDigest) == sum }, l.prints[name], l.settled[name]}
	case r.holder != nil:
		l := r.holder.ledger
		return memory{l.facts, func(sum string) bool { return l.digests[name] == token(sum) }, l.prints[name], l.settled[name]}
	}
	m := s.record.memos[token(fold(r.id))]
	facts := map[string]bool{}
	for _, fact := range chunks(m.facts, tokenLength) {
		facts[fact] = true
	}
	return memory{facts, func(sum string) bool { return m.digest == token(sum) }, m.prints, m.settled}
}

// isPending reports whether r is still to be updated. What is recorded about it then stays as it is, or a write that failed would pass for drift.
func (r *resource) isPending() bool {
	return r.state == nil || (!r.written.Defined() && r.live.Defined() && r.state.differs())
}

// ledgerTags returns the ledger of r, whose own comparison is c.
func (r *resource) ledgerTags(c *comparison) (tags []value.Field) {
	facts := slices.Clone(c.facts)
	prints := notes{token(""): c.prints}
	learnt := notes{token(""): stored(r.settled)}
	var digests []string
	for _, child := range r.children {
		if child.kind.KeepsTags() {
			continue
		}
		name := token(child.prefix())
		sum := r.ledger.digests[name]
		prints[name] = r.ledger.prints[name]
		learnt[name] = r.ledger.settled[name]
		if !child.isPending() {
			sum = token(child.state.digest)
			prints[name] = child.state.prints
			learnt[name] = stored(child.settled)
		}
		if sum != "" {
			digests = append(digests, name+sum)
		}
		if child.state != nil {
			facts = append(facts, child.state.facts...)
			if !child.written.Defined() {
				facts = append(facts, child.state.owed...)
			}
		}
	}
	slices.Sort(digests)
	add := func(name string, parts []string) {
		for i, part := range parts[:min(len(parts), r.share(name))] {
			tags = append(tags, value.F(partName(name, i), value.String(part)))
		}
	}
	children, _ := packChildren(r.recordedChildren(), r.share(tagChildren))
	add(tagFields, chunks(strings.Join(facts, ""), maxTagLength/tokenLength*tokenLength))
	add(tagDigests, chunks(strings.Join(digests, ""), maxTagLength/(2*tokenLength)*2*tokenLength))
	add(tagChildren, children)
	add(tagValues, prints.pack(r.share(tagValues), 0, 2*halfPrint))
	add(tagSettled, learnt.pack(r.share(tagSettled), settledHead, settledUnit))
	return tags
}

// A stored record of settled values has a version, and then three values in each unit.
const (
	settledHead = 2
	settledUnit = 32
)
