package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// maxGuesses bounds the renders that are spent on one change.
const maxGuesses = 40

// An assignment gives a key of the values a value. An undefined value removes the key,
// and a key that ends in an element of index -1 appends to a list.
type assignment struct {
	key   value.Path
	value value.Value
}

// A guess is assignments that may make a field take its live value.
type guess []assignment

// A want is a change, and what the search found for it.
type want struct {
	input.Change
	object *rendered
	// leaves are those that the change sets or removes.
	leaves flat

	// answer is a guess that gives the live value. It is of no use if it also moves strays.
	answer guess
	strays []string
	// failure is what the chart said when it first refused a guess.
	failure error
}

// Propose implements [input.Proposer]. It tries guesses on the templates, one change after the
// other, and keeps the first that gives the live value and moves no other field away from its own.
func (r *release) Propose(ctx context.Context, editors *edit.Editors, changes []input.Change) []input.Suggestion {
	wants := make([]*want, len(changes))
	for i, change := range changes {
		wants[i] = &want{Change: change}
		if at := slices.IndexFunc(r.objects, func(o *rendered) bool { return o.entity == change.Entity }); at >= 0 {
			wants[i].object = r.objects[at]
		}
	}
	reachable := slices.DeleteFunc(slices.Clone(wants), func(w *want) bool { return !r.isReachable(w) })
	s := r.newSearch(ctx, reachable)
	// Removing an element moves those after it, so removals come last, and from the back.
	slices.SortStableFunc(reachable, func(a, b *want) int { return cmp.Compare(removalOrder(a), removalOrder(b)) })
	for _, w := range reachable {
		s.solve(w)
	}
	suggestions := make([]input.Suggestion, len(wants))
	for i, w := range wants {
		suggestions[i] = s.suggest(w, editors)
	}
	return suggestions
}

// isReachable reports whether values may have a say in a change: the template's own text is never worked around.
func (r *release) isReachable(w *want) bool {
	if w.object == nil || !w.object.fromTemplate() || r.tracing().outputs[w.object.template.Name] == nil {
		return false
	}
	old := w.object.body.At(w.Path)
	if old.Nullish() || old.Container() {
		return true
	}
	found := r.find(w.object.document, old.Origin.Span)
	return found.Lost || len(found.Pieces) > 0
}

func removalOrder(w *want) int {
	if !w.New.Nullish() {
		return 0
	}
	return 1<<20 - w.Path[len(w.Path)-1].Index
}

func (s *search) solve(w *want) {
	// One guess may settle several changes, as one tag does the images of two containers.
	if earlier := slices.IndexFunc(s.steps, func(step step) bool { return step.settles[w] }); earlier >= 0 {
		w.answer = s.steps[earlier].guess
		return
	}
	tried := map[string]bool{}
	for g := range s.guesses(w) {
		if len(tried) == maxGuesses || s.ctx.Err() != nil {
			return
		}
		if tried[g.String()] || len(g) == 0 {
			continue
		}
		tried[g.String()] = true
		switch t := s.try(g, w); {
		case t == nil:
		case len(t.strays) == 0:
			s.accept(g, t)
			w.answer = g
			w.strays = nil
			return
		case w.answer == nil, len(t.strays) < len(w.strays):
			w.answer = g
			w.strays = t.strays
		}
	}
}

func (s *search) suggest(w *want, editors *edit.Editors) (suggestion input.Suggestion) {
	name := s.chart.root.Name()
	if w.answer == nil {
		isParameter := w.Old.Origin.Resolved().Open()
		isUnknown := w.Old.Origin != nil && w.Old.Origin.Resolved().How == value.Unknown
		switch {
		case isParameter && w.failure != nil:
			said, _, _ := strings.Cut(s.secrets.Redact(w.failure.Error()), "\n")
			suggestion.Refusal = fmt.Sprintf("the chart %s refuses the live value: %s", name, said)
		case isParameter || isUnknown:
			suggestion.Refusal = fmt.Sprintf("no values were found for which the chart %s gives the live value", name)
		case w.Old.Nullish():
			suggestion.Refusal = fmt.Sprintf("no key of the chart %s was found that adds this; the field must become a parameter", name)
			suggestion.Fixed = true
		default:
			suggestion.Refusal = fmt.Sprintf("it is fixed inside the chart %s; the field must become a parameter before it can differ for %s", name, s.name)
			suggestion.Fixed = true
		}
		return suggestion
	}
	if !w.Old.Origin.Resolved().Open() {
		suggestion.Origin = s.parameter(w.answer.key(), w.object.template.File.Span(0, 0))
	}
	if len(w.strays) > 0 {
		suggestion.Refusal = fmt.Sprintf("the value %s is shared with %s, which did not drift alike", w.answer.key(), phrase.Few(w.strays))
		suggestion.Shared = true
		return suggestion
	}
	patch, err := (&writer{release: s.release, editors: editors, values: s.values, live: w.New}).write(w.answer)
	if err != nil {
		suggestion.Refusal = err.Error()
		return suggestion
	}
	suggestion.Candidates = []edit.Patch{patch}
	return suggestion
}

// key returns the innermost key that holds all that g assigns, or else its first.
func (g guess) key() value.Path {
	key := g[0].key
	for _, a := range g {
		key = key[:sharedSteps(key, a.key)]
	}
	if len(key) == 0 {
		key = g[0].key
	}
	if isAppend(key) {
		return key[:len(key)-1]
	}
	return key
}

func isAppend(key value.Path) bool {
	last := key[len(key)-1]
	return last.Element && last.Index < 0
}

func (g guess) String() string {
	parts := make([]string, len(g))
	for i, a := range g {
		switch {
		case !a.value.Defined():
			parts[i] = "remove " + a.key.Positional()
		case isAppend(a.key):
			parts[i] = "add " + a.value.JSON() + " to " + a.key[:len(a.key)-1].Positional()
		default:
			parts[i] = "set " + a.key.Positional() + " to " + a.value.JSON()
		}
	}
	return strings.Join(parts, ", ")
}
