package drift

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/plan/settled"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
)

// Read is [Compare] with all that a record of settled values needs beside it.
func Read(r Resource) settled.Reading {
	reading := settled.Reading{Fields: Compare(r)}
	c := comparer{Resource: &r}
	r.Live = c.restate(r.Live)
	rules := c.rules()
	rules.LiveOnly = c.everyUndeclared
	for _, f := range rules.Compare(r.Declared, r.Live, r.Type.Schema, r.Holds) {
		if f.Kind == plan.Unverifiable && !f.Declared.Defined() {
			f.Kind = plan.Unclaimed
			conceal(r.Type, &f)
			reading.Quiet = append(reading.Quiet, f)
		}
	}
	reading.Vacant = c.vacant(nil, r.Type.Schema)
	return reading
}

// everyUndeclared reports each undeclared value that a person can change. It calls
// them unverifiable because that, like unclaimed, does not change how lists pair up.
func (c comparer) everyUndeclared(n plan.Node) plan.Verdict {
	usual := c.liveOnly(n)
	last := n.Path[len(n.Path)-1]
	switch {
	case usual == plan.Differs, c.holdsBelow(n.Path), last.Element && last.Key == "":
		return usual
	case n.Live.Empty(), c.movesByItself(n.Path):
		return plan.Same
	case n.Live.Kind() == value.KindObject:
		return plan.Inspect
	}
	return plan.Unknowable
}

// movesByItself reports whether a value may change without anybody having changed this resource.
func (c comparer) movesByItself(path value.Path) bool {
	return c.Type.Flags(path).Has(schema.ReadOnly) || isTag(path) || inPolicy(path) || Attachable(c.Type.Name, path[0].Key) ||
		hasAnySuffix(path.Last(), "At", "Time", "Date", "Timestamp")
}

// vacantDepth bounds the search of a schema, some of which nest without end.
const vacantDepth = 4

// vacant returns the properties at and below a path that are neither declared nor live.
func (c comparer) vacant(at value.Path, t *schema.Type) (paths []value.Path) {
	if len(at) == vacantDepth {
		return nil
	}
	for name := range t.FieldNames(0) {
		path := at.Key(name)
		isHeld := slices.ContainsFunc(c.Holds, func(h plan.Hold) bool { return h.Path.SamePlace(path) })
		if isHeld || c.movesByItself(path) {
			continue
		}
		if live := c.Live.At(path); (live.Nullish() || live.Empty()) && !c.Declared.At(path).Defined() {
			paths = append(paths, path)
		}
		paths = append(paths, c.vacant(path, t.Child(name))...)
	}
	return paths
}

// Declarable returns the properties that source needs for a live resource: those that somebody set, and those that it cannot do without.
func Declarable(t *catalog.Type, physicalID string, live value.Value) value.Value {
	set := Compare(Resource{Type: t, Declared: value.Record(), Live: live, PhysicalID: physicalID})
	properties := &value.Object{}
	for _, f := range Writable(t, nil, live).Fields() {
		field := t.Schema.Field(f.Key)
		isNeeded := field != nil && field.Flags.Has(schema.Required|schema.CreateOnly) && !switchedOff(f.Value)
		isSet := slices.ContainsFunc(set, func(other plan.Field) bool { return other.Path[0].Key == f.Key })
		if (isNeeded || isSet) && field != nil && !f.Value.Empty() && !f.Value.Nullish() {
			properties.Put(f)
		}
	}
	return value.Value{Data: properties}
}
