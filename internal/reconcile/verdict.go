package reconcile

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A verdict is how a rebuild differs from the first build.
type verdict struct {
	broken string               // why nothing else can be said
	fixed  map[*plan.Field]bool // now equal to live
	moves  []move               // changed, and not to the live value

	matcher plan.Matcher // may be nil

	entity string // being compared
	entry  *plan.Entry
	drift  map[string]*plan.Field
}

type move struct {
	name  string
	old   value.Value
	field *plan.Field // if it had drifted
}

func compareBuilds(before, after map[string]*lexicon.Resource, entries []*plan.Entry, matcher plan.Matcher) *verdict {
	v := &verdict{fixed: map[*plan.Field]bool{}, matcher: matcher}
	byName := map[string]*plan.Entry{}
	for _, e := range entries {
		byName[e.Name] = e
	}
	var changed []string
	for name, old := range before {
		now := after[name]
		if now == nil || len(before) != len(after) || len(now.Holds) != len(old.Holds) {
			return &verdict{broken: "the edit would change which resources or held fields there are"}
		} else if !value.Equal(old.Body, now.Body) || !value.Equal(old.Envelope, now.Envelope) {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	for _, name := range changed {
		v.entity, v.entry, v.drift = name, byName[name], map[string]*plan.Field{}
		for i, e := 0, byName[name]; e != nil && i < len(e.Fields); i++ {
			if f := &e.Fields[i]; !f.Reordered && f.Cause != plan.CauseSource && f.Kind != plan.Unverifiable {
				v.drift[f.Path.Positional()] = f
			}
		}
		v.compare(nil, before[name].Body, after[name].Body)
		v.compare(nil, before[name].Envelope, after[name].Envelope)
	}
	return v
}

func (v *verdict) equalsLive(f *plan.Field, rebuilt value.Value) bool {
	if f.Live.Nullish() || !rebuilt.Defined() {
		return f.Live.Nullish() && rebuilt.Nullish()
	}
	if value.Equal(rebuilt, f.Live) {
		return true
	}
	return v.matcher != nil && v.matcher.Matches(v.entry, f, rebuilt)
}

func (v *verdict) compare(at value.Path, old, now value.Value) {
	if value.Equal(old, now) {
		return
	}
	f := v.drift[at.Positional()]
	switch {
	case f != nil && (v.equalsLive(f, now) || now.Defined() && covers(successor(v.entry, f), now)):
		v.fixed[f] = true
	case f == nil && old.Object() != nil && (now.Object() != nil || !now.Defined()):
		for _, field := range old.Fields() {
			v.compare(at.Key(field.Key), field.Value, now.Get(field.Key))
		}
		for _, field := range now.Fields() {
			if old.Object().Find(field.Key) < 0 {
				v.compare(at.Key(field.Key), value.Value{}, field.Value)
			}
		}
	case f == nil && old.Kind() == value.KindArray && len(old.Items()) >= len(now.Items()) && (now.Kind() == value.KindArray || !now.Defined()):
		v.compareLists(at, old.Items(), now.Items())
	default:
		v.moves = append(v.moves, move{fieldName(v.entity, at.String()), old, f})
	}
}

// compareLists pairs elements in order, passing over those that were removed.
func (v *verdict) compareLists(at value.Path, old, now []value.Value) {
	for i, element := range old {
		f, shorter := v.drift[at.Index(i).Positional()], len(old)-i > len(now)
		switch {
		case len(now) == 0, shorter && !value.Equal(element, now[0]) && (f != nil && f.Kind == plan.Absent || value.Equal(old[i+1], now[0])):
			v.compare(at.Index(i), element, value.Value{})
		default:
			v.compare(at.Index(i), element, now[0])
			now = now[1:]
		}
	}
}
