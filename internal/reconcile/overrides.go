package reconcile

import (
	"cmp"
	"slices"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Candidates that leave a shared literal alone, and make its change at a place where it is used.

// A way is one form of override. Where several would do, the first is the most like what people write.
type way uint8

const (
	byGap         way = iota // settings.replicas ?? 2 gets settings.replicas
	byOverlay                // { ...base, ...overrides[env()] } gets an entry among the overrides
	bySpread                 // { ...base } gets a key
	byLaterSpread            // { image, ...settings.web } gets an entry in what is spread
	byReference              // base becomes { ...base, key }
	byBranch                 // a choice by environment gets another branch
	byCondition              // { ...base } gets a spread that only this environment takes
)

// An override is a candidate, with what decides how early it is tried.
type override struct {
	site
	patch edit.Patch
}

// A site is where and how an override is written. Changes that have one in common can be made together.
type site struct {
	way  way
	at   source.Span
	keys string // those that are missing below at
	form int    // of the several that a way has
}

// overridesOf returns ways to do what a patch does, without an edit of its literals.
func (t *tracer) overridesOf(patch edit.Patch) (found []override) {
	changes := patch.Changes()
	for i, change := range changes {
		more := append(t.inSpreads(change), t.overridesFor(change)...)
		if i == 0 {
			found = more
			continue
		}
		var both []override
		for _, o := range found {
			if j := slices.IndexFunc(more, func(other override) bool { return other.site == o.site }); j >= 0 {
				both = append(both, override{o.site, slices.Concat(o.patch, more[j].patch)})
			}
		}
		found = both
	}
	// A template string, or a list of words, is simpler to replace as a whole.
	f := t.row.Field
	whole := f.Declared.Origin.Resolved().Bare()
	if whole == nil || f.Live.Nullish() {
		return found
	}
	wholly := t.overridesFor(edit.Change{At: whole.Span, Value: f.Live})
	if isWords := f.Live.Container() && !slices.ContainsFunc(f.Live.Items(), value.Value.Container); isWords {
		return append(wholly, found...)
	}
	return append(found, wholly...)
}

// inSpreads adds a key to what an object literal spreads, as to settings in { name, ...settings }, in place of the literal itself.
func (t *tracer) inSpreads(change edit.Change) (found []override) {
	if len(change.Path) == 0 || change.Path[0].Element || !change.Value.Defined() {
		return nil
	}
	for _, origin := range t.flow().written[change.At] {
		maker := t.flow().maker[origin]
		if maker == nil {
			continue
		}
		for _, operand := range operandsFor(maker, change.Path[0]) {
			if operand == nil {
				continue
			}
			object, _ := spreadInto(operand)
			if s, ok := slotOf(operand.Value, operand.Within); ok && object != nil {
				for _, patch := range t.fill(s, change.Path, change.Value) {
					found = append(found, override{site{way: byOverlay, at: s.at, keys: s.keys.String()}, patch})
					for _, deeper := range patch.Changes() {
						found = append(found, t.overridesFor(deeper)...)
					}
				}
			}
		}
	}
	return found
}

func (t *tracer) overridesFor(change edit.Change) (found []override) {
	for _, u := range t.flow().usesOf(t.flow().written[change.At]...) {
		inner, ok := pathOf(change, u.held)
		if !ok || isOnlyReadFrom(u.Evaluation) {
			continue
		}
		o := edit.Override{Base: u.Value, Path: slices.Concat(u.path, inner), Value: change.Value}
		if isReference(u.Expr) {
			o.Expr = u.Expr.Pos().Text()
		}
		if s, ok := gapBefore(u.Evaluation); ok {
			found = append(found, t.layOver(byGap, s, u, o)...)
		}
		object, overlays := spreadInto(u.Evaluation)
		for _, overlay := range append(overlays, laterArguments(u.Evaluation)...) {
			if s, ok := slotOf(overlay.Value, overlay.Within); ok {
				found = append(found, t.layOver(byOverlay, s, u, o)...)
			}
		}
		_, key, spreads := propertyOf(u.Evaluation)
		for _, overlay := range spreads {
			if s, ok := slotOf(overlay.Value, overlay.Within); ok {
				s.keys = s.keys.Key(key)
				found = append(found, t.layOver(byLaterSpread, s, u, o)...)
			}
		}
		found = append(found, t.onCondition(u, o)...)
		switch {
		case u.Within != nil || !u.Expr.Pos().Own():
		case object != nil:
			found = append(found, t.layOver(bySpread, slot{at: object.Span}, u, o)...)
		case o.Expr != "":
			for _, form := range o.Forms() {
				if patch, err := t.editors.Rewrite(u.Expr.Pos(), form); err == nil {
					found = append(found, override{site{way: byReference, at: u.Expr.Pos()}, patch})
				}
			}
		}
		if len(o.Path) == 0 && o.Value.Defined() && u.Within == nil {
			found = append(found, t.branch(u.Evaluation, o.Value)...)
		}
	}
	return found
}

// pathOf returns the path of a change through the value of its literal, whose spreads may have moved the elements.
func pathOf(change edit.Change, literal value.Value) (value.Path, bool) {
	if change.Removed.IsZero() || !change.Path[0].Element {
		return change.Path, true
	}
	i := slices.IndexFunc(literal.Items(), func(item value.Value) bool {
		return item.Origin != nil && change.Removed.Contains(item.Origin.Bare().Span)
	})
	if i < 0 {
		i = change.Path[0].Index
	}
	return value.Path{}.Index(i), i < len(literal.Items())
}

// gapBefore returns the missing key that the value of e stands in for.
func gapBefore(e *eval.Evaluation) (slot, bool) {
	o := e.Value.Origin
	for o != nil && o.How != value.Defaulted && o.Basis != nil {
		o = o.From
	}
	if o == nil || o.How != value.Defaulted {
		return slot{}, false
	}
	s, ok := slotOf(value.Value{Origin: e.Value.Origin}, e.Within)
	return s, ok && len(s.keys) > 0
}

// layOver writes o in a slot whose content is merged over the base, or takes its place. How deep a merge goes
// is not known, so each depth is offered: the changed key alone, a whole list, and all of the first key.
func (t *tracer) layOver(how way, s slot, u use, o edit.Override) (found []override) {
	keys := len(o.Path)
	if i := slices.IndexFunc(o.Path, func(step value.Step) bool { return step.Element }); i >= 0 {
		keys = i
	}
	shallow := min(keys, 1)
	if how == byGap || how == byLaterSpread {
		shallow = 0
	}
	offer := func(form, depth int, o edit.Override) {
		all := slices.Concat(s.keys, o.Path[:depth])
		below := o.Below(depth)
		isCopy := below.Expr == "" && len(below.Path) > 0
		if len(all) == 0 || (isCopy && below.Base.Defined() && !edit.IsPlain(below.Base)) {
			return
		}
		for _, spelling := range below.Forms() {
			if patch, err := t.editors.Override(s.at, all, spelling); err == nil {
				found = append(found, override{site{how, s.at, s.keys.String(), form}, patch})
			}
		}
	}
	if how == byOverlay {
		bare := o
		bare.Base = value.Value{}
		if isAppended := keys == len(o.Path)-1 && !o.Base.At(o.Path).Defined(); keys == len(o.Path) || isAppended {
			offer(0, keys, bare)
		}
	}
	depths := []int{shallow}
	if how == byOverlay && keys > shallow && keys < len(o.Path) {
		depths = []int{keys, shallow}
	}
	for i, depth := range depths {
		// In another file the base has another name, or none.
		if s.at.File == u.Expr.Pos().File {
			offer(1+2*i, depth, o)
		}
		copied := o
		copied.Expr = ""
		offer(2+2*i, depth, copied)
	}
	return found
}

// forThisUser returns the overrides of an addition that are written in the declaration of its own resource, the innermost first.
func (t *tracer) forThisUser(shared edit.Patch) (found []edit.Patch) {
	var surroundings []source.Span
	body := t.bodyOf(t.row)
	for depth := len(t.row.Field.Path) - 1; depth >= 0; depth-- {
		if o := body.At(t.row.Field.Path[:depth]).Origin.Bare(); o != nil {
			surroundings = append(surroundings, o.Span)
		}
	}
	if call := t.row.Entry.Call.Outermost(); call != nil {
		surroundings = append(surroundings, call.Span)
	}
	overrides := t.overridesOf(shared)
	for _, around := range append(surroundings, t.row.Entry.Span) {
		for _, o := range overrides {
			if around.Contains(o.at) && o.way != byBranch && o.way != byCondition {
				found = append(found, o.patch)
			}
		}
	}
	return t.sparingDefaults(found)
}

// withOverridesOfOverlays follows each override into a place for them, such as settings.web, by the overrides of that: it may be shared too.
func (t *tracer) withOverridesOfOverlays(overrides []override) []override {
	all := slices.Clone(overrides)
	for _, o := range overrides {
		changes := o.patch.Changes()
		if isOverlay := o.way == byOverlay || o.way == byLaterSpread; isOverlay && len(changes) == 1 && !changes[0].IsOverride() {
			all = append(all, t.overridesFor(changes[0])...)
		}
	}
	return all
}

// forThisEnvironment returns the overrides that may spare the other environments, the likeliest first.
func (t *tracer) forThisEnvironment(shared []edit.Patch, isolate bool) (found []edit.Patch) {
	var own, unnamed []override
	for _, patch := range shared {
		for _, o := range t.withOverridesOfOverlays(t.overridesOf(patch)) {
			switch env := t.environmentOf(o.site); {
			case o.way == byCondition: // see forThisUserHere
			case env == t.build.Environment && env != "":
				own = append(own, o)
			case env != "":
			case o.way != byReference || isolate:
				// To put a value in place of a name is a last resort where nothing says that the place is this environment's.
				unnamed = append(unnamed, o)
			}
		}
	}
	for _, overrides := range [][]override{own, unnamed} {
		slices.SortStableFunc(overrides, func(a, b override) int { return cmp.Compare(a.way, b.way) })
		for _, o := range overrides {
			found = append(found, o.patch)
		}
	}
	found = t.sparingDefaults(found)
	return found[:min(len(found), maxCandidates)]
}
