package deploy

import (
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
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

// relative returns the ID of a descendant of r as r's ledger has it.
func (r *resource) relative(id string) string { return id[len(r.id)+1:] }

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
