package kustomize

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// overrideByPatch adds a patch to the root: a strategic merge, else a JSON patch, else a transformer.
func (p *proposal) overrideByPatch() {
	target := p.target()
	offer := func(form string, settings []setting) {
		entry := []setting{{value.Keys("target"), target}}
		for _, s := range settings {
			entry = append(entry, setting{slices.Concat(value.Path{{Key: "patch"}, edit.IntoYAML}, s.path), s.value})
		}
		p.offerEntry("patches", form+" "+p.Entity.Name, p.summary("with a patch"), entry)
	}
	if settings, ok := p.merging(p.Change, 0); ok && !p.needsJointPatch() {
		offer("merge", append([]setting{
			{value.Keys("apiVersion"), p.object.Get("apiVersion")},
			{value.Keys("kind"), p.object.Get("kind")},
			{value.Keys("metadata", "name"), target.Get("name")},
		}, settings...))
	}
	offer("json", p.operations())
	p.overrideByTransformer(target)
}

// target selects the object among the root's.
func (p *proposal) target() value.Value {
	key := object.KeyOf(p.object.Value)
	target := value.Record(value.F("kind", value.String(key.Kind)), value.F("name", value.String(p.plainName())))
	for _, other := range p.objects {
		otherKey := object.KeyOf(other.Value)
		if other == p.object || otherKey.Kind != key.Kind || other.lastingName() != p.object.lastingName() {
			continue
		}
		if otherKey.Namespace != key.Namespace {
			target.Object().Set("namespace", value.String(cmp.Or(key.Namespace, "default")))
		} else {
			target.Object().Set("group", value.String(key.Group))
		}
	}
	return target
}

// merging returns what a strategic merge patch must hold for the change, below the first steps of its path.
// It fails where such a patch cannot say it.
func (p *proposal) merging(c input.Change, from int) (settings []setting, ok bool) {
	var path value.Path
	for depth := from; depth < len(c.Path); depth++ {
		step := c.Path[depth]
		if !step.Element {
			path = path.Key(step.Key)
			continue
		}
		list := p.object.At(c.Path[:depth])
		element := list.At(value.Path{step})
		if !element.Defined() {
			// A merge puts a new element first, which is right only if that is where it is live.
			if c.Tail < len(list.Items()) {
				return nil, false
			}
			path = append(slices.Clip(path), edit.Append(step.Key+strconv.Itoa(step.Index)))
			continue
		}
		key := keyOfElement(element)
		// It also moves an element that it changes to the front.
		isRemoved := depth == len(c.Path)-1 && !c.New.Defined()
		if key == "" || step.Key == "" || (step.Index > 0 && !isRemoved) {
			return nil, false
		}
		path = append(slices.Clip(path), edit.Append(step.Key))
		settings = append(settings, setting{path.Key(key), element.Get(key)})
	}
	switch {
	case c.New.Defined():
		return append(settings, setting{path, c.New}), true
	case c.Path[len(c.Path)-1].Element:
		return append(settings, setting{path.Key("$patch"), value.String("delete")}), true
	}
	return append(settings, setting{path, value.Of(nil)}), true
}

// shifted returns the list in which a change moves elements to other positions, or nil.
func shifted(c input.Change) value.Path {
	last := len(c.Path) - 1
	removes := !c.New.Defined()
	inserts := !c.Old.Defined() && c.Tail > 0
	if last >= 0 && c.Path[last].Element && (removes || inserts) {
		return c.Path[:last]
	}
	return nil
}

// needsJointPatch reports whether one of the changes that go together can only be made by position.
// All are then made by one JSON patch, since any that was made in another way would move the rest.
func (p *proposal) needsJointPatch() bool {
	if len(p.together) == 1 || p.isDeclaredInRoot() {
		return false
	}
	return slices.ContainsFunc(p.together, func(c input.Change) bool {
		_, merges := p.merging(c, 0)
		return !merges
	})
}

// interfering returns the change with those whose positions it moves, or that move its own, in an order
// in which the positions of the built object hold for each: what shifts comes last, and from the end.
func (p *proposal) interfering(all []input.Change) []input.Change {
	liesIn := func(c input.Change, list value.Path) bool {
		// The end of a list stays its end.
		appends := len(c.Path) == len(list)+1 && !c.Old.Defined() && c.Tail == 0
		return c.Entity == p.Entity && len(c.Path) > len(list) && c.Path[:len(list)].SamePlace(list) && !appends
	}
	var outermost value.Path
	for _, c := range all {
		list := shifted(c)
		holdsChange := c.Entity == p.Entity && list != nil && liesIn(p.Change, list)
		if holdsChange && (outermost == nil || len(list) < len(outermost)) {
			outermost = list
		}
	}
	if outermost == nil {
		return []input.Change{p.Change}
	}
	var steady, shifting []input.Change
	for _, c := range all {
		switch {
		case !liesIn(c, outermost):
		case shifted(c) == nil:
			steady = append(steady, c)
		default:
			shifting = append(shifting, c)
		}
	}
	// Of those added at one position, the last goes in first, and any removal there before them.
	slices.Reverse(shifting)
	slices.SortStableFunc(shifting, func(a, b input.Change) int {
		return cmp.Or(cmp.Compare(len(b.Path), len(a.Path)), cmp.Compare(p.position(b), p.position(a)), cmp.Compare(a.New.Kind(), b.New.Kind()))
	})
	return append(steady, shifting...)
}

// position returns where in its list a change removes or inserts an element.
func (p *proposal) position(c input.Change) int {
	last := len(c.Path) - 1
	if c.Old.Defined() {
		return c.Path[last].Index
	}
	return len(p.object.At(c.Path[:last]).Items()) - c.Tail
}

// An operation is one step of a JSON patch.
type operation struct {
	verb string
	at   value.Path // the position -1 is the end of a list
	// rest leads from there to the change's value, through what is missing.
	rest value.Path
}

func (p *proposal) operationFor(c input.Change) operation {
	depth := 0
	for depth < len(c.Path) && !p.object.At(c.Path[:depth+1]).Nullish() {
		depth++
	}
	switch {
	case !c.New.Defined():
		return operation{verb: "remove", at: c.Path}
	case depth == len(c.Path):
		return operation{verb: "replace", at: c.Path}
	}
	at := slices.Clone(c.Path[:depth+1])
	if at[depth].Element {
		at[depth].Index = -1
		if c.Tail > 0 {
			at[depth].Index = len(p.object.At(at[:depth]).Items()) - c.Tail
		}
	}
	return operation{verb: "add", at: at, rest: c.Path[depth+1:]}
}

// operations returns the JSON patch that makes the changes. Additions that lack the same parent share an operation.
func (p *proposal) operations() (settings []setting) {
	for _, c := range p.together {
		for _, guard := range p.guards(c) {
			settings = append(settings, setting{value.Path{edit.Append(guard.JSON())}, guard})
		}
		op := p.operationFor(c)
		entry := value.Path{edit.Append(op.verb + " " + op.at.String())}
		settings = append(settings, setting{entry.Key("op"), value.String(op.verb)}, setting{entry.Key("path"), pointerTo(op.at)})
		if c.New.Defined() {
			settings = append(settings, setting{slices.Concat(entry.Key("value"), op.rest), c.New})
		}
	}
	return settings
}

// guards returns operations that test the key of each element on a change's path.
// If a base later moves one, the build then fails, and does not patch its neighbour.
func (p *proposal) guards(c input.Change) (tests []value.Value) {
	for depth, step := range c.Path {
		at := c.Path[:depth+1]
		key := p.object.At(at).Get(keyOfElement(p.object.At(at)))
		// A name that the engine works out is another one when the patch runs.
		if origin := key.Origin.Resolved(); step.Element && origin != nil && origin.How == value.Literal {
			tests = append(tests, operationOf("test", at.Key(keyOfElement(p.object.At(at))), key))
		}
	}
	return tests
}

func operationOf(verb string, at value.Path, v value.Value) value.Value {
	op := value.Record(value.F("op", value.String(verb)), value.F("path", pointerTo(at)))
	op.Put(value.Keys("value"), v)
	return op
}

func pointerTo(path value.Path) value.Value {
	var pointer strings.Builder
	for _, step := range path {
		switch {
		case !step.Element:
			pointer.WriteString("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(step.Key))
		case step.Index < 0:
			pointer.WriteString("/-")
		default:
			pointer.WriteString("/" + strconv.Itoa(step.Index))
		}
	}
	return value.String(pointer.String())
}

// overrideByTransformer is for a field that the root's own labels, images or replacements set after any patch.
func (p *proposal) overrideByTransformer(target value.Value) {
	var operations []value.Value
	for _, c := range p.together {
		op := p.operationFor(c)
		operations = append(operations, p.guards(c)...)
		operations = append(operations, operationOf(op.verb, op.at, holding(op.rest, c.New)))
	}
	// Each needs a name of its own, and by now the object has the root's prefix and suffix.
	name := strings.ToLower(p.object.Get("kind").Str()) + "-" + p.object.lastingName() + strings.ReplaceAll(pointerTo(p.together[0].Path).Str(), "/", "-")
	target = target.Clone()
	target.Object().Set("name", value.String(p.object.lastingName()))
	config := value.Record(
		value.F("apiVersion", value.String("builtin")),
		value.F("kind", value.String("PatchTransformer")),
		value.F("metadata", value.Record(value.F("name", value.String(name)))),
		value.F("target", target),
		value.F("patch", value.String(string(codec.AppendYAML(nil, value.List(operations...))))),
	)
	text := value.String(string(codec.AppendYAML(nil, config)))
	p.offerEntry("transformers", name, p.summary("with a transformer"), []setting{{nil, text}})
}
