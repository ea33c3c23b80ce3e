package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// A build that uses another target's output is made again once the value is known: in the
// plan if the apply leaves it as it is, and otherwise in the apply, after its supplier.

// crossings returns t's uses of other targets' outputs.
func (t *target) crossings() []project.Crossing {
	return slices.DeleteFunc(slices.Clone(t.build.Crossings), func(c project.Crossing) bool { return c.By != t.Lexicon })
}

// awaited returns the outputs for which t's build holds a placeholder.
func (t *target) awaited() (keys []project.OutputKey) {
	for _, c := range t.crossings() {
		if _, known := t.crossed[c.Of]; !known {
			keys = append(keys, c.Of)
		}
	}
	return slices.Compact(keys)
}

func (s *Session) supplierOf(key project.OutputKey) *target {
	for _, t := range slices.Concat(s.targets(), s.outsiders) {
		if t.unit == key.Unit && t.Lexicon == key.Lexicon {
			return t
		}
	}
	return nil
}

// addOutsiders adds the suppliers that the request leaves out, so that their outputs can be read.
func (s *Session) addOutsiders(ctx context.Context, request Request) error {
	for _, t := range s.targets() {
		for _, c := range t.crossings() {
			if s.supplierOf(c.Of) != nil || request.Purpose == ToDestroy {
				continue
			}
			request.Dir = t.build.Root
			request.Only = c.Of.Lexicon
			sources, err := s.engine.roots(request)
			if err != nil {
				return err
			}
			source := Source{Options: t.build.Again()}
			source.Only = c.Of.Lexicon
			if i := slices.IndexFunc(sources, func(other Source) bool { return other.Unit == c.Of.Unit }); i >= 0 && c.Of.Unit != "" {
				source = sources[i]
			}
			quiet := &Session{engine: &Engine{}, request: Request{Purpose: ToInspect}}
			b, err := quiet.engine.Build(ctx, source)
			s.engine.adopt(quiet.engine)
			if err != nil {
				return err
			}
			for _, outsider := range quiet.targetsOf(b, nil) {
				outsider.isOutsider = true
				s.outsiders = append(s.outsiders, outsider)
			}
		}
	}
	return nil
}

// outputs returns those that t has now.
func (t *target) outputs() map[string]string {
	if t.session == nil {
		return nil
	}
	return t.session.Outputs()
}

// leavesOut reports whether the request keeps the apply from t, so that it stays as it is.
func (s *Session) leavesOut(t *target) bool {
	isSelected := func(e *plan.Entry) bool {
		return slices.ContainsFunc(s.request.Select, func(pattern string) bool { return t.names(pattern, e) })
	}
	return t.isOutsider || (len(s.request.Select) > 0 && !slices.ContainsFunc(t.entries, isSelected))
}

// forecast returns the outputs that t is known to have after the apply.
func (s *Session) forecast(t *target) map[string]string {
	forecaster, canTell := t.session.(lexicon.Forecaster)
	switch {
	case s.leavesOut(t):
	case canTell:
		return forecaster.Forecast()
	case slices.ContainsFunc(t.entries, func(e *plan.Entry) bool { return e.Changes(false) }):
		return nil
	}
	return t.outputs()
}

// crossedFor returns the values of the outputs that t uses, as far as its suppliers give them.
func (s *Session) crossedFor(t *target, given func(*target) map[string]string) map[project.OutputKey]string {
	crossed := map[project.OutputKey]string{}
	for _, c := range t.crossings() {
		// What is deleted needs no values.
		if supplier := s.supplierOf(c.Of); supplier != nil && s.request.Purpose != ToDestroy {
			if text, known := findOutput(given(supplier), c.Of.Name); known && text != source.Masked {
				crossed[c.Of] = text
				if s.isSecretOutput(c.Of.Name, text) {
					t.build.Secrets.AddText(text)
				}
			}
		}
	}
	return crossed
}

// findOutput also finds one whose target has kept only the letters and digits of its name.
func findOutput(outputs map[string]string, name string) (text string, found bool) {
	if text, found = outputs[name]; found {
		return text, true
	}
	isDropped := func(r rune) bool { return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r)) }
	text, found = outputs[strings.Join(strings.FieldsFunc(name, isDropped), "")]
	return text, found
}

// supply gives t a build with these values, from the very files that its first was made of.
func (s *Session) supply(ctx context.Context, t *target, crossed map[project.OutputKey]string) error {
	if t.isOutsider || maps.Equal(t.crossed, crossed) {
		return nil
	}
	s.rebuilding.Lock()
	defer s.rebuilding.Unlock()
	if s.checkout != nil && !exists(s.checkout.dir) {
		if err := s.checkout.restore(ctx); err != nil {
			return err
		}
		defer s.checkout.remove()
	}
	options := t.build.Again()
	options.Shared = t.build.Share()
	options.Crossed = maps.Clone(t.root.Build.Crossed)
	for _, c := range t.crossings() {
		delete(options.Crossed, c.Of)
	}
	options.Crossed = overlaid(options.Crossed, crossed)
	b, err := s.engine.load(ctx, Source{Options: options, Live: true})
	if err == nil && s.request.Purpose == ToApply && !s.request.SkipPolicies {
		err = (&Engine{}).Enforce(b) // its warnings have been shown
	}
	if err != nil {
		return err
	}
	t.root.Build = b
	t.crossed = crossed
	t.declare(b, b.Outputs[slices.IndexFunc(b.Outputs, func(o *lexicon.Output) bool { return o.Lexicon == t.Lexicon })])
	return nil
}

const knownAfterApply = "known after apply"

// awaits reports whether v holds a placeholder, or something that was made of one, such as its base64 form.
func awaits(v value.Value, awaited []project.OutputKey) (found bool) {
	for _, leaf := range v.Leaves() {
		found = found || entity.HasPlaceholder(leaf.Str())
		leaf.Origin.Resolved().Walk(func(o *value.Origin) bool {
			found = found || slices.ContainsFunc(awaited, func(key project.OutputKey) bool { return key.String() == o.Output() })
			return !found
		})
	}
	return found
}

// markAwaited says of each field with a placeholder that its value is yet to come, or that it cannot be had.
func (s *Session) markAwaited(t *target) {
	awaited := t.awaited()
	if len(awaited) == 0 || s.request.Purpose == ToDestroy {
		return
	}
	var lacking error
	for _, key := range awaited {
		switch supplier := s.supplierOf(key); {
		case supplier == nil || supplier.Unreachable:
			lacking = fmt.Errorf("the output %s could not be read", key)
		case s.leavesOut(supplier):
			lacking = fmt.Errorf("the output %s is not deployed, and this command leaves its target out", key)
		}
	}
	for _, e := range t.entries {
		r := t.resources[e.Name]
		if r == nil || !e.Declared || e.Action == plan.Unobserved || !awaits(r.Body, awaited) {
			continue
		}
		if lacking != nil {
			e.Unread(plan.ReadFailed, lacking.Error())
			continue
		}
		// It is the placeholder that the target has objected to, for all that is known.
		e.Rejected = ""
		e.Notes = slices.DeleteFunc(e.Notes, entity.HasPlaceholder)
		if e.Action == plan.Create {
			e.Notes = append(e.Notes, "some of its values are "+knownAfterApply)
		}
		for i := range e.Fields {
			if f := &e.Fields[i]; f.Kind.Updates() && awaits(f.Declared, awaited) {
				f.Cause = plan.CauseSource
				f.Detail = cmp.Or(f.Detail, knownAfterApply)
			}
		}
	}
}

// catchUp plans t again with the outputs that its suppliers now have. It returns the agreed
// entries that the new plan has no use for, and an error if t must not be applied.
func (s *Session) catchUp(ctx context.Context, t *target) (obsolete []*plan.Entry, err error) {
	crossed := s.crossedFor(t, (*target).outputs)
	for _, c := range t.crossings() {
		text, known := crossed[c.Of]
		if !known {
			return nil, fmt.Errorf("the output %s has no value", c.Of)
		}
		if planned, wasKnown := t.crossed[c.Of]; wasKnown && planned != text {
			return nil, fmt.Errorf("the output %s has another value than the plan showed; run the command again", c.Of)
		}
	}
	if len(t.awaited()) == 0 {
		return nil, nil
	}
	again := &target{root: t.root, unit: t.unit, build: t.build, request: t.request, crossed: t.crossed, Target: t.Target}
	again.request.Promised = nil // those have been kept by now
	if err := s.supply(ctx, again, crossed); err != nil {
		return nil, err
	}
	if err := again.observe(ctx); err != nil {
		return nil, err
	}
	if again.Unreachable {
		return nil, fmt.Errorf("cannot reach %s", t.Name)
	}
	again.findSecrets()
	s.review(ctx, again)

	obsolete = slices.Clone(t.entries)
	var entries []*plan.Entry
	for _, e := range again.entries {
		i := slices.IndexFunc(obsolete, func(agreed *plan.Entry) bool {
			return agreed.Name == e.Name && agreed.Declared == e.Declared && (e.Declared || agreed.ID == e.ID)
		})
		if i < 0 {
			continue // a provider leaves alone what its plan lacks
		}
		holdTo(e, obsolete[i], t.resources[e.Name], again.resources[e.Name])
		entries = append(entries, e)
		obsolete = slices.Delete(obsolete, i, i+1)
	}
	t.entries = entries
	t.session = again.session
	return obsolete, nil
}

// holdTo keeps a fresh entry within the agreed one, from which only its awaited values may differ.
func holdTo(fresh, agreed *plan.Entry, before, now *lexicon.Resource) {
	switch {
	case agreed.Unobserved == plan.Filtered:
		fresh.LeaveOut(agreed.UnobservedDetail)
		return
	case agreed.Action == plan.Adopt:
		*fresh = *agreed
		return
	}
	fresh.Blocked = cmp.Or(fresh.Blocked, agreed.Blocked)
	fresh.HeldBack = agreed.HeldBack
	trial := fresh.Clone()
	trial.Fields = slices.DeleteFunc(trial.Fields, func(f plan.Field) bool {
		wasShown := slices.ContainsFunc(agreed.Fields, func(shown plan.Field) bool {
			return shown.Kind.Updates() && value.Overlap(shown.Path.String(), f.Path.String())
		})
		return wasShown && before != nil && now != nil && !value.Equal(before.Body.At(f.Path), now.Body.At(f.Path))
	})
	if trial.Action == plan.Update && agreed.Action == plan.Replace {
		trial.Action = plan.Replace // it does less
	}
	if beyond := trial.Exceeds(agreed); beyond != "" && fresh.Blocked == "" {
		fresh.Blocked = "with the values that are now known, the plan no longer holds: " + beyond
	}
}
