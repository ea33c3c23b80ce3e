package deploy

import (
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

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
