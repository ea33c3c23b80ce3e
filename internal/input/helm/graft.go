package helm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A graft is a guess that some key holds a whole part of an object, or adds to it: resources, or env.
// It finds additions, which have no origin yet, and the keys that stand in for a preset.

// A site is a part of an object that holds a change.
type site struct {
	*want
	field value.Path  // the part
	rest  value.Path  // from there to the change
	now   value.Value // at the end of rest
}

// grafts guesses keys for each part around a change, from the inside out.
func (s *search) grafts(w *want) (guesses []guess) {
	path := w.Path
	now := w.New
	// An addition may bring its parents: annotations, with the one annotation in them.
	for !w.Old.Defined() && len(now.Fields()) == 1 && !path[len(path)-1].Element {
		path = path.Key(now.Fields()[0].Key)
		now = now.Fields()[0].Value
	}
	for depth := len(path); depth > 0; depth-- {
		if path[depth-1].Element {
			continue
		}
		at := site{want: w, field: path[:depth], rest: path[depth:], now: now}
		for _, key := range slices.Concat(s.feeders(at), s.namesakes(at)) {
			guesses = append(guesses, s.shapes(key, at)...)
		}
	}
	return append(guesses, s.switchesOn(w)...)
}

// switchesOn guesses that an addition with one value in it is a block which the template
// prints around some key, once that is set: extraEnvVarsCM gives an element of envFrom.
func (s *search) switchesOn(w *want) (guesses []guess) {
	leaves := slices.Collect(maps.Values(flatten(w.New)))
	if !w.Old.Nullish() || len(leaves) != 1 {
		return nil
	}
	opensAddition := func(line string) bool {
		key, _, _ := strings.Cut(strings.TrimPrefix(line, "- "), ":")
		return key == w.Path.Last() || slices.Contains(leaves[0].path, value.Step{Key: key})
	}
	for _, consulted := range s.tracing().outputs[w.object.template.Name].Consulted {
		key := s.asWritten(consulted.Path)
		if slices.ContainsFunc(consulted.Guards, opensAddition) && !s.effective.At(key).Container() {
			guesses = append(guesses, s.assign(key, leaves[0].Value))
		}
	}
	return guesses
}

// feeders returns the keys that already give the part, or some of its children.
func (s *search) feeders(at site) (keys []value.Path) {
	declared := at.object.body.At(at.field)
	if !declared.Defined() {
		return nil
	}
	add := func(key value.Path) {
		if len(key) > 0 && !slices.ContainsFunc(keys, key.SamePlace) {
			keys = append(keys, key)
		}
	}
	d := at.object.document
	if declared.Empty() {
		add(s.keyOfAll(d, declared))
	}
	for _, f := range declared.Fields() {
		key := s.keyOfAll(d, f.Value)
		if own := slices.Index(key, value.Step{Key: f.Key}); own > 0 {
			add(key[:own])
		}
	}
	for _, item := range slices.Backward(declared.Items()) {
		key := s.keyOfAll(d, item)
		if list, inList := listAround(key); inList {
			add(list)
		} else if name := key.Last(); name != "" && strings.Contains(item.JSON(), name) {
			add(key[:len(key)-1]) // a map, each of whose entries becomes an element
		}
	}
	// A key that the whole chart shares is the last resort. It is among the namesakes, where it ranks low.
	return slices.DeleteFunc(keys, isChartWide)
}

func isChartWide(key value.Path) bool {
	return slices.ContainsFunc(key, func(step value.Step) bool { return step.Key == globalKey || strings.HasPrefix(step.Key, "common") })
}

// stems are what the keys for a field have in their names, where that is not the field's own name.
var stems = map[string][]string{
	"replicas":         {"replica"},
	"args":             {"args", "flags", "arguments"},
	"containers":       {"containers", "sidecar"},
	"imagepullsecrets": {"pullsecrets"},
	"imagepullpolicy":  {"pullpolicy"},
	"volumemounts":     {"mounts"},
	"updatestrategy":   {"strategy"},
	"nodeselector":     {"nodeselector", "nodelabels"},
	// These hold everything, so their names say nothing.
	"spec": {}, "template": {}, "metadata": {},
}

// namesakes returns the keys that the object's template consults and that are named like the part, the likeliest first.
func (s *search) namesakes(at site) []value.Path {
	name := strings.ToLower(at.field.Last())
	words, special := stems[name]
	if !special {
		words = []string{name}
	}
	type ranked struct {
		key  value.Path
		rank int
	}
	var found []ranked
	var neighbours []value.Path
	for _, consulted := range s.tracing().outputs[at.object.template.Name].Consulted {
		key := s.asWritten(consulted.Path)
		own := strings.ToLower(key.Last())
		isNamed := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(own, word) })
		isGuard := slices.ContainsFunc(consulted.Guards, func(line string) bool {
			beginsVariable := name == "env" && strings.TrimSpace(line) == "- name:"
			return beginsVariable || len(words) > 0 && strings.HasPrefix(line, at.field.Last()+":")
		})
		if isCandidate := isNamed || isGuard; !isCandidate || len(key) == 0 || key[len(key)-1].Element {
			continue
		}
		if neighbours == nil {
			neighbours = s.neighbours(at)
		}
		found = append(found, ranked{key, rank(key, name, at.field, neighbours)})
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	keys := make([]value.Path, len(found))
	for i, f := range found {
		keys[i] = f.key
	}
	return keys
}

// neighbours returns the keys that decide fields in the nearest declared part around a site.
func (s *search) neighbours(at site) []value.Path {
	keys := []value.Path{}
	for depth := len(at.field) - 1; depth >= 0 && len(keys) == 0; depth-- {
		for _, leaf := range at.object.body.At(at.field[:depth]).Leaves() {
			if leaf.Defined() {
				keys = append(keys, s.decidingKeys(s.find(at.object.document, leaf.Origin.Span))...)
			}
		}
	}
	return keys
}

// rank says how unlikely a key is to be the one for a field of a name. It only orders the guesses.
func rank(key value.Path, name string, field value.Path, neighbours []value.Path) (penalty int) {
	own := strings.ToLower(key.Last())
	bare := own
	for _, prefix := range []string{"extra", "additional", "custom", "pod", "container"} {
		bare = strings.TrimPrefix(bare, prefix)
	}
	if !slices.Contains([]string{name, name + "s", name + "vars", name + "variables", "replicacount", "environment"}, bare) {
		penalty += 4
	}
	inPod := slices.Contains(field, value.Step{Key: "template"})
	isMetadata := name == "labels" || name == "annotations"
	if isMetadata && inPod != strings.Contains(strings.ToLower(key.String()), "pod") {
		penalty += 2
	}
	if isChartWide(key) {
		penalty += 8
	}
	parent := key[:len(key)-1]
	if !slices.ContainsFunc(neighbours, func(other value.Path) bool { return sharedSteps(parent, other) == len(parent) }) {
		penalty += 3
	}
	// Of two keys with the same effect, the deeper is that of the component, and the other a default for all.
	return penalty*8 - len(key)
}

// shapes returns the ways in which a key may hold a change to a part.
func (s *search) shapes(key value.Path, at site) (guesses []guess) {
	current := s.content(key)
	declared := at.object.body.At(at.field)
	goal := withoutNulls(s.goals[at.object].At(at.field))
	isScalarKey := current.Scalar() && !current.Nullish() && current.Kind() != value.KindString
	switch {
	case goal.Scalar() && goal.Defined() && !goal.Nullish():
		if !current.Container() {
			guesses = append(guesses, s.assign(key, goal))
		}
		return guesses
	case isScalarKey:
		return nil
	}

	added := addedElements(at, declared)
	_, passesList := listAround(at.rest)
	switch {
	case at.now.Nullish():
	case len(added) > 0:
		guesses = s.elementShapes(key, added)
	case !passesList && current.Kind() == value.KindString:
		addition := changed(value.Value{}, at.rest, at.now)
		guesses = append(guesses, appendText(key, current, addition))
	case !passesList && current.Kind() != value.KindArray:
		guesses = append(guesses, s.assign(slices.Concat(key, at.rest), at.now))
	case passesList && at.rest[0].Element:
		id := identify(declared.At(at.rest[:1]))
		if i := slices.IndexFunc(current.Items(), func(item value.Value) bool { return id != "" && identify(item) == id }); i >= 0 {
			guesses = append(guesses, guess{{slices.Concat(key.Index(i), at.rest[1:]), at.now}})
		}
	}
	// Setting the key may switch off a preset or a fallback. Then it must carry all that those gave.
	liesInElement := len(at.rest) > 1 && at.rest[0].Element // an empty list gave none of the elements
	if mayStandIn := current.Nullish() && !liesInElement; mayStandIn || current.Kind() == goal.Kind() {
		guesses = append(guesses, s.assign(key, goal))
	}
	return guesses
}

// content returns what a key holds. An empty container counts as nothing: charts write {} for a list, and [] for a map.
func (s *search) content(key value.Path) value.Value {
	if current := s.effective.At(key); !current.Empty() {
		return current
	}
	return value.Value{}
}

// addedElements returns the elements that a change adds to the part, if that is all that it does.
func addedElements(at site, declared value.Value) []value.Value {
	if len(at.rest) == 1 && at.rest[0].Element && !declared.At(at.rest).Defined() {
		return []value.Value{at.now}
	}
	if len(at.rest) > 0 {
		return nil
	}
	added := slices.DeleteFunc(slices.Clone(at.now.Items()), func(item value.Value) bool {
		return slices.ContainsFunc(declared.Items(), func(old value.Value) bool { return value.Equal(old, item) })
	})
	if len(added)+len(declared.Items()) != len(at.now.Items()) {
		return nil
	}
	return added
}

// elementShapes returns the ways in which charts take more elements: in a list, in a map by their names, or as text.
func (s *search) elementShapes(key value.Path, elements []value.Value) (guesses []guess) {
	current := s.content(key)
	if current.Nullish() || current.Kind() == value.KindArray {
		var g guess
		for _, element := range elements {
			g = append(g, assignment{append(slices.Clip(key), edit.Append(element.JSON())), element})
		}
		guesses = append(guesses, g)
	}
	if current.Nullish() || current.Kind() == value.KindObject {
		for _, form := range entryForms {
			var g guess
			for _, element := range elements {
				if name, v := form(element); name != "" && v.Defined() {
					g = append(g, assignment{key.Key(name), v})
				}
			}
			guesses = append(guesses, g)
		}
	}
	// An empty default is the better hint, even though it is no proof.
	if s.effective.At(key).Kind() == value.KindObject && current.Nullish() {
		guesses = append(guesses[1:], guesses[0])
	}
	// A list of references, such as imagePullSecrets, may be given as their names.
	isMoreThanName := func(element value.Value) bool { return len(element.Fields()) != 1 || element.Get("name").Str() == "" }
	if current.Kind() != value.KindObject && !slices.ContainsFunc(elements, isMoreThanName) {
		var g guess
		for _, element := range elements {
			g = append(g, assignment{append(slices.Clip(key), edit.Append(element.JSON())), element.Get("name")})
		}
		guesses = append(guesses, g)
	}
	if current.Kind() == value.KindString {
		guesses = append(guesses, appendText(key, current, value.List(elements...)))
	}
	return guesses
}

// entryForms are the ways in which an element of a list may be written as an entry of a map.
var entryForms = []func(element value.Value) (name string, v value.Value){
	func(variable value.Value) (string, value.Value) {
		if len(variable.Fields()) == 1 {
			return variable.Get("name").Str(), value.String("")
		}
		return variable.Get("name").Str(), variable.Get("value")
	},
	func(variable value.Value) (string, value.Value) {
		return variable.Get("name").Str(), variable.Get("valueFrom")
	},
	func(named value.Value) (string, value.Value) { return named.Get("name").Str(), named.Without("name") },
	func(flag value.Value) (string, value.Value) {
		name, text, _ := strings.Cut(strings.TrimLeft(flag.Str(), "-"), "=")
		return name, value.String(text)
	},
}

// appendText adds to a key that holds YAML as a text, as the charts do that pass it through tpl.
func appendText(key value.Path, current, addition value.Value) guess {
	text := current.Str()
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return guess{{key, value.String(string(codec.AppendYAML([]byte(text), addition)))}}
}

func withoutNulls(v value.Value) value.Value {
	return v.Clone().Rewrite(func(node value.Value) value.Value {
		if node.Kind() == value.KindArray {
			return value.List(slices.DeleteFunc(node.Items(), value.Value.Nullish)...)
		}
		if node.Kind() == value.KindObject {
			return value.Record(slices.DeleteFunc(node.Fields(), func(f value.Field) bool { return f.Value.Nullish() })...)
		}
		return node
	})
}
