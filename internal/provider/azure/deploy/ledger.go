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
	maxTagLength    = 256
	maxFieldTags    = 3
	maxChildrenTags = 4
	maxDigestTags   = 2
	tokenLength     = 5
)

// isLedger reports whether apply alone decides a tag.
func isLedger(name string) bool {
	name = strings.TrimRight(fold(name), "-0123456789")
	return name == tagID || name == tagDigest || name == tagFields || name == tagChildren || name == tagDigests
}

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
	for i := range maxFieldTags {
		for rest := tag(live, partName(tagFields, i)); len(rest) >= tokenLength; rest = rest[tokenLength:] {
			l.facts[rest[:tokenLength]] = true
		}
	}
	for i := range maxDigestTags {
		for rest := tag(live, partName(tagDigests, i)); len(rest) >= 2*tokenLength; rest = rest[2*tokenLength:] {
			l.digests[rest[:tokenLength]] = rest[tokenLength : 2*tokenLength]
		}
	}
	for i := range maxChildrenTags {
		folder := ""
		for item := range strings.SplitSeq(tag(live, partName(tagChildren, i)), ",") {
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

// packChildren writes relative IDs as subnets/a,b,c. It also returns how many found no room.
func packChildren(children []string) (parts []string, dropped int) {
	previous := ""
	for _, child := range slices.Sorted(slices.Values(children)) {
		item := strings.ReplaceAll(url.PathEscape(child), "%2F", "/")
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
		case len(parts) < maxChildrenTags && len(item) <= maxTagLength:
			parts = append(parts, item)
			previous = folder
		default:
			dropped++
		}
	}
	return parts, dropped
}

// relative returns the ID of a descendant of r as r's ledger has it.
func (r *resource) relative(id string) string { return id[len(r.id)+1:] }

// isSetting reports whether r is a fixed part of its parent, which cannot be deleted by itself.
func (r *resource) isSetting() bool {
	name := r.kind.Schema.Child("name")
	hasOneName := name != nil && len(name.Enum) == 1
	namePicksShape := r.kind.Schema != nil && r.kind.Schema.Discriminator == "name"
	fixedName := hasOneName || namePicksShape
	return r.kind.Segments() > 1 && fixedName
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

// prefix tells the records of a child without tags from the others on its holder.
func (r *resource) prefix() string { return fold(r.holder.relative(r.id)) + " " }

// childDigests returns a name and a digest for each child without tags. One that is still
// to be updated keeps its old digest, or a write that failed would pass for drift.
func (r *resource) childDigests() (pairs []string) {
	for _, child := range r.children {
		if child.kind.Taggable() {
			continue
		}
		name := token(child.prefix())
		sum := r.ledger.digests[name]
		if c := child.state; c != nil {
			// An edit that is still to be written keeps the old digest, so that it stays known as one.
			pending := !child.written.Defined() && child.live.Defined() && c.differs()
			if !pending {
				sum = token(c.digest)
			}
		}
		if sum != "" {
			pairs = append(pairs, name+sum)
		}
	}
	slices.Sort(pairs)
	return pairs
}
