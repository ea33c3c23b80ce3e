// Package settled remembers how a service restated what we wrote, so that a plan can
// tell the service's own doing from a later change.
//
// No table knows every default and every respelling. So right after its own write, a
// provider reads the resource back and compares it as a plan would. Whatever differs then
// is the service's doing, and [Learn] records it. Later plans pass their differences
// through [Record.Sift], which drops those that still are as they were recorded.
//
// A record holds short hashes, and nothing that is made from a secret. The provider keeps
// it on the target. It only ever changes which fields a plan shows: it proves no ownership,
// no deletion may read it, and the zero Record leaves a plan as the rules alone make it.
package settled

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A Record holds the settled values of one resource: for the hash of a path, that of its value.
type Record map[hash]hash

const hashSize = 4

type hash [hashSize]byte

func hashOf(text string) hash {
	sum := sha256.Sum256([]byte(text))
	return hash(sum[:hashSize])
}

// A Reading is one comparison of a resource with its declaration. Fields that hold a secret must be marked.
type Reading struct {
	// Fields are the differences that the provider's rules report.
	Fields []plan.Field
	// Quiet are undeclared values, of the kind [plan.Unclaimed], that the rules only suppose
	// to be the service's. With a record, a change to one shows. They are optional.
	Quiet []plan.Field
	// Vacant are paths that are neither declared nor live. With a record, the loss of
	// a value that the service had put at one shows. They are optional.
	Vacant []value.Path
}

// Learn returns the record of a resource that we have just written and read back.
//
// shown are the fields of the plan that led to the write, and old is the record that it was
// made with. What differed already is not the write's doing, so it stays as old has it:
// an apply never settles somebody's addition, or drift that it failed to revert.
func Learn(after Reading, shown []plan.Field, old Record) Record {
	learnt := Record{}
	keepOld := func(path value.Path) {
		if was, ok := old[place(path)]; ok {
			learnt[place(path)] = was
		}
	}
	for _, path := range after.Vacant {
		if slices.ContainsFunc(shown, func(f plan.Field) bool { return f.Kind == plan.Unclaimed && place(f.Path) == place(path) }) {
			keepOld(path)
		}
	}
	for _, f := range slices.Concat(after.Fields, after.Quiet) {
		switch {
		case !canSettle(f):
		case old.holds(f), slices.ContainsFunc(shown, func(before plan.Field) bool { return outlasts(before, f) }):
			keepOld(f.Path)
		default:
			learnt[place(f.Path)] = content(f)
		}
	}
	return learnt
}

// canSettle reports whether f may be a service's addition or respelling. False is no way to spell true.
func canSettle(f plan.Field) bool {
	flipped := f.Declared.Kind() == value.KindBool && f.Live.Kind() == value.KindBool
	return !f.Secret && !flipped && (f.Kind == plan.Changed || f.Kind == plan.Absent || f.Kind == plan.Unclaimed)
}

// outlasts reports whether after is a difference from before the write, which is still there.
func outlasts(before, after plan.Field) bool {
	switch {
	case before.Kind == plan.Unverifiable:
		return false
	case !before.Kind.Updates():
		return value.Overlap(before.Path.String(), after.Path.String())
	}
	// Of a property that source has just added, the service may simply never speak.
	isNew := before.Kind == plan.Absent && before.Cause == plan.CauseSource
	return !isNew && place(before.Path) == place(after.Path) && value.Equal(before.Live, after.Live)
}

// Sift returns the fields of a reading that a plan should show.
func (r Record) Sift(now Reading) []plan.Field {
	if len(r) == 0 {
		return now.Fields
	}
	fields := slices.DeleteFunc(slices.Clone(now.Fields), r.holds)
	isShown := func(path value.Path) bool {
		return slices.ContainsFunc(fields, func(f plan.Field) bool { return value.Overlap(f.Path.String(), path.String()) })
	}
	for _, f := range now.Quiet {
		if _, known := r[place(f.Path)]; known && canSettle(f) && !r.holds(f) && !isShown(f.Path) {
			f.Detail = "the service had given it another value"
			fields = append(fields, f)
		}
	}
	for _, path := range now.Vacant {
		if _, known := r[place(path)]; known && !isShown(path) {
			fields = append(fields, plan.Field{Path: path, Kind: plan.Unclaimed, Detail: "the service had given it a value, which is gone"})
		}
	}
	return fields
}

func (r Record) holds(f plan.Field) bool {
	was, known := r[place(f.Path)]
	return known && canSettle(f) && was == content(f)
}

func place(path value.Path) hash { return hashOf(path.String()) }

// content covers the declared value too, so that an edit of source unsettles the field.
func content(f plan.Field) hash {
	live := f.Live.Canonical()
	if f.Kind == plan.Unclaimed {
		live = inAnyOrder(f.Live)
	}
	return hashOf(f.Declared.Canonical() + "\x00" + live)
}

// inAnyOrder returns a text for v that does not depend on the order of its lists, which services do not keep.
func inAnyOrder(v value.Value) string {
	if !v.Container() {
		return v.Canonical()
	}
	var parts []string
	for _, item := range v.Items() {
		parts = append(parts, inAnyOrder(item))
	}
	for _, f := range v.Fields() {
		parts = append(parts, value.String(f.Key).Canonical()+":"+inAnyOrder(f.Value))
	}
	slices.Sort(parts)
	return "(" + strings.Join(parts, ",") + ")"
}

// version begins a stored record.
const version = "1."

// String returns r as it is stored: two characters and then 11 for each value, of letters, digits, - and _.
func (r Record) String() string {
	var data []byte
	for _, at := range slices.SortedFunc(maps.Keys(r), func(a, b hash) int { return slices.Compare(a[:], b[:]) }) {
		held := r[at]
		data = append(append(data, at[:]...), held[:]...)
	}
	return version + base64.RawURLEncoding.EncodeToString(data)
}

// Parse reads what [Record.String] wrote. Text that is damaged, or of another version, is no record.
func Parse(text string) Record {
	encoded, isOurs := strings.CutPrefix(text, version)
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	if !isOurs || err != nil || len(data)%(2*hashSize) != 0 {
		return nil
	}
	r := Record{}
	for pair := range slices.Chunk(data, 2*hashSize) {
		r[hash(pair[:hashSize])] = hash(pair[hashSize:])
	}
	return r
}
