package drift

import (
	"maps"
	"slices"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/plan/settled"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
)

// unseen returns the recording's type under another name. It keeps its schema, and loses every
// default and rule for its type or service, as a type does that no recording has shown.
func (r recording) unseen() *catalog.Type {
	kind := *r.kind()
	kind.Name = "AWS::Unseen::Type"
	return &kind
}

func (r recording) isClean() bool { return r.Get("drift").Empty() && r.Get("unclaimed").Empty() }

func updates(f plan.Field) bool   { return f.Kind.Updates() }
func unclaimed(f plan.Field) bool { return f.Kind == plan.Unclaimed }

func TestUnseenTypes(t *testing.T) {
	var clean int
	var drifted, noisy [2]int // without a record, and with one
	for _, r := range recordings(t) {
		if !r.isClean() {
			continue
		}
		clean++
		reading := Read(r.sides(r.unseen(), r.Get("live")))
		for i, record := range []settled.Record{nil, settled.Learn(reading, nil, nil)} {
			fields := r.resolved(slices.Clone(record.Sift(reading)))
			if at := slices.IndexFunc(fields, updates); at >= 0 {
				drifted[i]++
				t.Logf("false drift\t%d\t%s\t%s", i, r.kind().Name, fields[at].Path)
			}
			if slices.ContainsFunc(fields, unclaimed) {
				noisy[i]++
			}
		}
	}
	t.Logf("of %d clean resources, %d show false drift and %d noise; with a record, %d and %d", clean, drifted[0], noisy[0], drifted[1], noisy[1])
	if drifted[0]*50 > clean || (drifted[1]+noisy[1])*100 > clean {
		t.Fail()
	}
}

// A plant is one edit of a live model. An undefined value removes what is there.
type plant struct {
	kind  string
	path  value.Path
	value value.Value
}

func another(v value.Value, t *schema.Type) value.Value {
	switch {
	case t != nil && len(t.Enum) > 1:
		return value.String(t.Enum[(slices.Index(t.Enum, v.Str())+1)%len(t.Enum)])
	case v.Kind() == value.KindBool:
		return value.Bool(!v.True())
	case v.Kind() == value.KindNumber:
		return value.Number(v.Num() + 1)
	}
	return value.String(v.Str() + "-changed")
}

// plants returns each edit that somebody could make: to a declared scalar, and to a property that source leaves alone.
func (r recording) plants() (plants []plant) {
	live := r.Get("live")
	kind := r.kind()
	for path, leaf := range r.Get("declared").Leaves() {
		if was := live.At(path); leaf.Scalar() && value.Equal(leaf, was) {
			path = slices.Clone(path)
			plants = append(plants, plant{"declared value changed", path, another(was, nil)})
			if !path[len(path)-1].Element && !kind.Flags(path).Has(schema.CreateOnly|schema.WriteOnly) {
				plants = append(plants, plant{"declared value removed", path, value.Value{}})
			}
		}
	}
	zeros := map[schema.Kind]value.Value{schema.Boolean: value.Bool(false), schema.Integer: value.Number(6), schema.Number: value.Number(6), schema.String: value.String("planted")}
	for name := range kind.Schema.FieldNames(0) {
		path := value.Keys(name)
		field := kind.Schema.Field(name)
		isDeclared := r.Get("declared", name).Defined() || slices.Contains(r.Get("unresolved").Strings(), name)
		switch was := live.Get(name); {
		case isDeclared || field.Type == nil || field.Flags.Has(schema.ReadOnly|schema.CreateOnly|schema.WriteOnly):
		case was.Scalar() && !was.Empty():
			plants = append(plants, plant{"undeclared value changed", path, another(was, field.Type)}, plant{"undeclared value removed", path, value.Value{}})
		case !was.Defined() && zeros[field.Type.Kind].Defined():
			plants = append(plants, plant{"property added", path, another(zeros[field.Type.Kind], field.Type)})
		}
	}
	return plants
}

// TestPlantedEdits makes one edit at a time to each clean recording, as an unseen type, and looks for a new field.
func TestPlantedEdits(t *testing.T) {
	type tally struct{ planted, found, foundWithRecord int }
	tallies := map[string]tally{}
	for _, r := range recordings(t) {
		if !r.isClean() {
			continue
		}
		before := Read(r.sides(r.unseen(), r.Get("live")))
		record := settled.Learn(before, nil, nil)
		shownWithRecord := record.Sift(before)
		for _, p := range r.plants() {
			live := r.Get("live").Clone()
			live.Put(p.path, p.value)
			after := Read(r.sides(r.unseen(), live))
			count := tallies[p.kind]
			count.planted++
			if showsMore(after.Fields, before.Fields) {
				count.found++
			}
			if showsMore(record.Sift(after), shownWithRecord) {
				count.foundWithRecord++
			}
			tallies[p.kind] = count
		}
	}
	leastPercent := map[string]int{"declared value changed": 97, "declared value removed": 80, "property added": 90, "undeclared value changed": 95, "undeclared value removed": 95}
	for _, kind := range slices.Sorted(maps.Keys(leastPercent)) {
		count := tallies[kind]
		t.Logf("%s: %d planted, %d found, %d with a record", kind, count.planted, count.found, count.foundWithRecord)
		if count.planted == 0 || count.foundWithRecord*100 < count.planted*leastPercent[kind] {
			t.Fail()
		}
	}
}

func showsMore(after, before []plan.Field) bool {
	return slices.ContainsFunc(after, func(f plan.Field) bool {
		isNew := !slices.ContainsFunc(before, func(old plan.Field) bool {
			return old.Path.String() == f.Path.String() && old.Kind == f.Kind && value.Equal(old.Live, f.Live)
		})
		return isNew && (updates(f) || unclaimed(f))
	})
}
