package deploy

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A record is what one stack keeps on the environment's group about all that cannot
// speak for itself. It is one text, cut into the tags chant-record-<owner>-1, -2 and so on.
type record struct {
	owner plan.Owner
	// entries hold, by their folded forms, one of:
	//
	//	id             a resource that has no tags and no declared parent, or that lies in no group
	//	id//child      a child that found no room in the tags of id
	//	id//.          a setting without a declared parent, which is never deleted, for the sake of its memo
	//	id//           another group in which the stack has resources
	entries map[string]string
	memos   map[string]memo // by the token of a folded ID
	moments
}

// A memo is what a resource with tags would have in its own ledger.
type memo struct {
	digest  string // as a token
	facts   string // tokens
	prints  string
	settled string
}

const (
	recordVersion = "1"
	recordPrefix  = "chant-record-"
	within        = "//"
	memoOnly      = within + "."
	maxGroupTags  = 50
	// Entries may take all of a group's tags but these. Memos, which only refine a plan, stop at maxMemoTags.
	spareGroupTags = 5
	maxMemoTags    = 16
)

func isRecordTag(name string) bool { return strings.HasPrefix(fold(name), recordPrefix) }

func recordTag(owner plan.Owner, part int) string {
	return recordPrefix + digest(owner.Stack + "\n" + owner.Env)[:8] + "-" + strconv.Itoa(part+1)
}

func (r record) names(id string) bool { return r.entries[fold(id)] != "" }

// childrenOf returns the children of id that did not fit in its tags.
func (r record) childrenOf(id string) (children []string) {
	for key, entry := range r.entries {
		if _, child, _ := strings.Cut(entry, within); strings.Contains(child, "/") && strings.HasPrefix(key, fold(id)+within) {
			children = append(children, child)
		}
	}
	slices.Sort(children)
	return children
}

// readRecords returns the sound records on a group. One that was copied from another group, cut short or edited proves nothing.
func readRecords(groupID string, group value.Value) (records []record) {
	for _, f := range group.Get("tags").Fields() {
		name, isFirst := strings.CutSuffix(f.Key, "-1")
		if !isFirst || !isRecordTag(name) {
			continue
		}
		var text strings.Builder
		for part := 1; part <= maxGroupTags; part++ {
			text.WriteString(tag(group, name+"-"+strconv.Itoa(part)))
		}
		// Parts of a longer, older record may follow.
		sections := strings.Split(text.String(), ";")
		if len(sections) < 7 || sections[0] != recordVersion || sections[1] != checksum(groupID, sections[2:7]) {
			continue
		}
		stack, _ := url.QueryUnescape(sections[2]) // the checksum vouches for both
		env, _ := url.QueryUnescape(sections[3])
		records = append(records, record{
			owner:   plan.Owner{Stack: stack, Env: env},
			entries: unpackEntries(groupID, sections[4]),
			moments: unpackMoments(sections[5]),
			memos:   unpackMemos(sections[6]),
		})
	}
	return records
}

func checksum(groupID string, sections []string) string {
	return digest(fold(groupID) + strings.Join(sections, ";"))
}

// recordsOn returns our record on the environment's group, which may be empty, and those of others.
func (s *session) recordsOn(group value.Value) (ours record, others []record) {
	ours = record{owner: s.owner, entries: map[string]string{}, memos: map[string]memo{}}
	for _, r := range readRecords(s.groupID, group) {
		if r.owner == s.owner {
			ours = r
		} else {
			others = append(others, r)
		}
	}
	return ours, others
}

// tags returns r as it is stored in at most room tags, and how many entries had to be left out.
func (r record) tags(groupID string, room int) (tags value.Value, dropped int) {
	tags = value.Record()
	if len(r.entries) == 0 && len(r.times) == 0 {
		return tags, 0
	}
	keys := slices.Sorted(maps.Keys(r.entries))
	sections := []string{url.QueryEscape(r.owner.Stack), url.QueryEscape(r.owner.Env), "", r.packMoments(), ""}
	text := func() string {
		return recordVersion + ";" + checksum(groupID, sections) + ";" + strings.Join(sections, ";") + ";"
	}
	for sections[2] = r.packEntries(groupID, keys); len(text()) > room*maxTagLength; sections[2] = r.packEntries(groupID, keys) {
		if len(keys) == 0 {
			return tags, len(r.entries)
		}
		keys = keys[:len(keys)-1]
	}
	sections[4] = r.packMemos(keys, min(room, maxMemoTags)*maxTagLength-len(text()))
	for i, part := range chunks(text(), maxTagLength) {
		tags.Object().Set(recordTag(r.owner, i), value.String(part))
	}
	return tags, len(r.entries) - len(keys)
}

// packEntries writes each entry as the length of what it shares with the one before, and the rest. The first follows the group's ID.
func (r record) packEntries(groupID string, keys []string) string {
	var items []string
	previous := groupID
	for _, key := range keys {
		entry := r.entries[key]
		shared := 0
		for shared < min(len(entry), len(previous)) && entry[shared] == previous[shared] {
			shared++
		}
		items = append(items, strconv.Itoa(shared)+":"+escapePath(entry[shared:]))
		previous = entry
	}
	return strings.Join(items, ",")
}

func unpackEntries(groupID, text string) map[string]string {
	entries := map[string]string{}
	previous := groupID
	for item := range strings.SplitSeq(text, ",") {
		length, escaped, _ := strings.Cut(item, ":")
		shared, lengthErr := strconv.Atoi(length)
		rest, err := url.PathUnescape(escaped)
		if lengthErr != nil || err != nil || shared < 0 || shared > len(previous) {
			break
		}
		previous = previous[:shared] + rest
		entries[fold(previous)] = previous
	}
	return entries
}

// packMemos writes the memos of some entries in at most length characters. Settled values
// get room first, since without them a plan shows noise, and without the rest only says less.
func (r record) packMemos(keys []string, length int) string {
	kept := map[string]string{}
	for _, isWhole := range []bool{false, true} {
		for _, key := range keys {
			name := token(strings.TrimSuffix(key, memoOnly))
			m := r.memos[name]
			if !isWhole {
				m = memo{settled: m.settled}
			}
			item := strings.Join([]string{name, m.digest, m.facts, m.prints, m.settled}, ":") + ","
			if more := len(item) - len(kept[name]); m != (memo{}) && more <= length {
				kept[name] = item
				length -= more
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Values(kept)), "")
}

func unpackMemos(text string) map[string]memo {
	memos := map[string]memo{}
	for item := range strings.SplitSeq(text, ",") {
		if parts := strings.Split(item, ":"); len(parts) == 5 {
			memos[parts[0]] = memo{digest: parts[1], facts: parts[2], prints: parts[3], settled: parts[4]}
		}
	}
	return memos
}

// otherGroups returns the groups that r names as places to search.
func (r record) otherGroups() (ids []string) {
	for _, entry := range r.entries {
		if id, isPlace := strings.CutSuffix(entry, within); isPlace {
			ids = append(ids, id)
		}
	}
	return ids
}

// sharer returns the record of another stack that names id too, if there is one.
func sharer(records []record, id string) (record, bool) {
	at := slices.IndexFunc(records, func(other record) bool { return other.names(id) })
	if at < 0 {
		return record{}, false
	}
	return records[at], true
}
