package helm

import (
	"context"
	"maps"
	"slices"

	"github.com/cantor-iac/cantor/internal/input/helm/trace"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A search looks for values that make the templates give the live objects.
type search struct {
	*release
	ctx           context.Context
	wants         []*want
	isBookkeeping func(value.Path) bool
	// goals are the objects with all of their changes made.
	goals map[*rendered]value.Value

	// What follows is as the guesses that were accepted so far leave it.
	steps     []step
	values    value.Value // the user's, merged
	effective value.Value // with the defaults
	texts     map[string]string
	leaves    map[*rendered]flat // of the objects that were looked at

	standsAlone map[string]bool // see [search.only]
}

// A step is an accepted guess.
type step struct {
	guess
	settles map[*want]bool
}

// A trial is what came of a guess that gave the live value.
type trial struct {
	values     value.Value
	configured *configuration
	texts      map[string]string
	leaves     map[*rendered]flat // of the objects in the texts that changed
	// strays names the other fields that moved, and not to their live values, and the objects that came or went.
	strays []string
}

func (r *release) newSearch(ctx context.Context, wants []*want) *search {
	s := &search{
		release:       r,
		ctx:           ctx,
		wants:         wants,
		isBookkeeping: r.bookkeeping(),
		goals:         map[*rendered]value.Value{},
		values:        value.Of(r.values),
		effective:     value.Of(r.configured.values),
		texts:         r.outputs,
		leaves:        map[*rendered]flat{},
		standsAlone:   map[string]bool{},
	}
	for _, w := range wants {
		if !s.goals[w.object].Defined() {
			s.goals[w.object] = w.object.body.Clone()
		}
		s.goals[w.object] = changed(s.goals[w.object], w.Path, w.New)
		w.leaves = s.leavesOf(w.object).differences(flatten(changed(w.object.body.Clone(), w.Path, w.New)))
	}
	return s
}

// changed puts v at a path, in place where it can. It adds what is missing on the way. What is removed becomes null, so that positions hold.
func changed(node value.Value, path value.Path, v value.Value) value.Value {
	switch {
	case len(path) == 0 && v.Defined():
		return v.Clone()
	case len(path) == 0:
		return value.Of(nil)
	case !path[0].Element:
		if node.Object() == nil {
			node = value.Record()
		}
		node.Object().Set(path[0].Key, changed(node.Get(path[0].Key), path[1:], v))
		return node
	}
	items := node.Items()
	i := path[0].Index
	if i < 0 || i >= len(items) {
		i = len(items)
		items = append(items, value.Value{})
	}
	items[i] = changed(items[i], path[1:], v)
	return value.List(items...)
}

func (s *search) leavesOf(o *rendered) flat {
	if s.leaves[o] == nil {
		s.leaves[o] = flatten(o.body)
	}
	return s.leaves[o]
}

// with returns the user's values with a guess.
func (s *search) with(g guess) value.Value {
	values := s.values.Clone()
	for _, a := range g {
		// Helm replaces a list as a whole, so changing a part of a default one takes a copy of it.
		if list, inList := listAround(a.key); inList && values.At(list).Nullish() && s.effective.At(list).Kind() == value.KindArray {
			values = changed(values, list, s.effective.At(list))
		}
		if a.value.Defined() {
			values = changed(values, a.key, a.value)
		} else {
			values.Put(a.key, a.value)
		}
	}
	return values
}

// listAround returns the key of the outermost list on a path.
func listAround(key value.Path) (list value.Path, found bool) {
	at := slices.IndexFunc(key, func(step value.Step) bool { return step.Element })
	return key[:max(at, 0)], at >= 0
}

// try renders with a guess. It returns nil unless the wanted field then has its live value.
func (s *search) try(g guess, w *want) *trial {
	t := &trial{values: s.with(g)}
	var err error
	if t.configured, err = s.configure(t.values.Any().(map[string]any)); err != nil {
		return nil
	}
	// Most guesses are wrong, and the object's own template is enough to show it.
	for _, only := range slices.Compact([]string{s.only(w.object.template.Name), ""}) {
		run, err := s.interpret(s.ctx, t.configured, trace.Options{Only: only})
		if err != nil && w.failure == nil {
			w.failure = err
		}
		if err != nil || !s.read(t, run) || !t.leaves[w.object].has(w.leaves) {
			return nil
		}
		if t.strays = append(t.strays, s.strays(t)...); len(t.strays) > 0 {
			break
		}
	}
	return t
}

// only returns the name of a template if it gives the same when it is run alone, else "". Another may change the values before it.
func (s *search) only(template string) string {
	alone, known := s.standsAlone[template]
	if !known {
		run, _ := s.interpret(s.ctx, s.configured, trace.Options{Only: template}) // a run that fails has no text
		alone = run.texts[template] == s.outputs[template]
		s.standsAlone[template] = alone
	}
	if !alone {
		return ""
	}
	return template
}

// read notes in t the objects of the texts that changed, and reports whether those texts are sound.
func (s *search) read(t *trial, run interpretation) bool {
	t.texts = run.texts
	t.leaves = map[*rendered]flat{}
	for _, template := range run.templates {
		text, ran := run.texts[template.Name]
		if !ran || text == s.texts[template.Name] {
			continue
		}
		now, _, err := readObjects(template, text)
		if err != nil {
			return false
		}
		before := slices.DeleteFunc(slices.Clone(s.objects), func(o *rendered) bool { return o.template.Name != template.Name })
		if len(now) != len(before) {
			t.strays = append(t.strays, "the objects of "+template.File.Name)
		}
		for _, o := range before {
			if o.position < len(now) {
				t.leaves[o] = flatten(now[o.position].body)
			}
		}
	}
	return true
}

// strays names the fields that a trial moves to other values than their live ones. A hook has no live self to move from.
func (s *search) strays(t *trial) (names []string) {
	for o, now := range t.leaves {
		if o.entity == nil || o.entity.Transient {
			continue
		}
		goal := s.leavesOf(o)
		if s.goals[o].Defined() {
			goal = flatten(s.goals[o])
		}
		for name, moved := range s.leavesOf(o).differences(now) {
			if !moved.same(goal[name]) && !s.isBookkeeping(moved.path) {
				names = append(names, o.entity.Name+"."+moved.path.String())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *search) accept(g guess, t *trial) {
	settles := map[*want]bool{}
	for _, w := range s.wants {
		settles[w] = t.leaves[w.object].has(w.leaves)
	}
	s.steps = append(s.steps, step{g, settles})
	s.values = t.values
	s.effective = value.Of(t.configured.values)
	s.texts = t.texts
	maps.Copy(s.leaves, t.leaves)
}
