package kustomize

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// The engine's errors are text, and name no line. These functions find the place that one is about.

const (
	// longestMessage cuts off the patches and objects that some messages quote whole.
	longestMessage = 400
	// shortestClue keeps a short scalar from matching by chance.
	shortestClue = 3
)

// malformed places the error of a kustomization whose fields are not those that the engine knows.
func (v *vetting) malformed(err error) error {
	message := strings.TrimPrefix(err.Error(), "invalid Kustomization: ")
	message = strings.TrimPrefix(message, "json: ")
	at := v.siteOf(v.dir)
	if unknown := regexp.MustCompile(`unknown field "(.*)"`).FindStringSubmatch(message); unknown != nil {
		at = keyNamed(v.document, unknown[1]).Or(at)
	}
	if mistyped := regexp.MustCompile(`cannot unmarshal (\w+) into Go struct field \w*\.(\S+) of type (\S+)`).FindStringSubmatch(message); mistyped != nil {
		keys := strings.Split(mistyped[2], ".")
		key := keys[len(keys)-1]
		at = mistypedAt(field(v.document, keys[0]), keys[1:], mistyped[1]).Or(keyNamed(v.document, key)).Or(at)
		message = key + " cannot be of type " + mistyped[1]
		if mistyped[3] == "string" {
			message += "; it takes a string, so quote it"
		}
	}
	return source.Errorf(at, "invalid kustomization: %s", v.Secrets.Redact(message))
}

// keyNamed returns where a key is first written within v.
func keyNamed(v value.Value, key string) (at source.Span) {
	if i := v.Object().Find(key); i >= 0 {
		return v.Fields()[i].Span()
	}
	for _, f := range v.Fields() {
		at = at.Or(keyNamed(f.Value, key))
	}
	for _, item := range v.Items() {
		at = at.Or(keyNamed(item, key))
	}
	return at
}

// mistypedAt returns the first value of a JSON type that keys lead to, through any lists.
func mistypedAt(v value.Value, keys []string, jsonType string) (at source.Span) {
	if len(keys) == 0 && strings.HasPrefix(v.Kind().String(), jsonType) {
		return v.Span()
	}
	for _, item := range v.Items() {
		at = at.Or(mistypedAt(item, keys, jsonType))
	}
	if len(keys) > 0 && v.Object() != nil {
		return mistypedAt(field(v, keys[0]), keys[1:], jsonType)
	}
	return at
}

// locate turns an error of the engine into a diagnostic.
func (t *tree) locate(err error) error {
	dir, message := innermost(err.Error())
	if dir == "" {
		dir = t.root.Dir
	}
	if FileIn(dir) == "" && t.generatedPath() == "" {
		return source.Errorf(t.request.Span, "%s holds no kustomization.yaml", t.Name(dir)).WithHint("for a folder of plain manifests, use --filename or Manifests")
	}
	at := t.clueIn(dir, message).Or(t.siteOf(dir))
	// Longer paths first, since a folder's is a part of its files'.
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(t.files))) {
		message = strings.ReplaceAll(message, path, t.Name(path))
	}
	message = strings.ReplaceAll(message, dir, t.Name(dir))
	first, _, _ := strings.Cut(strings.ReplaceAll(t.Secrets.Redact(message), ":\n", ": "), "\n")
	return source.Errorf(at, "%s", source.Shorten(first, longestMessage))
}

// innermost returns the folder in which the engine failed, if it is not the root, and what it says of that.
func innermost(message string) (dir, rest string) {
	// The engine tries a folder as a file first, and reports that too.
	message = regexp.MustCompile(`accumulation err='accumulating resources from '[^']*': [^']* is no file': `).ReplaceAllString(message, "")
	entered := regexp.MustCompile(`(?:recursed accumulation of|couldn't make target for) path '([^']*)': `)
	if all := entered.FindAllStringSubmatchIndex(message, -1); all != nil {
		last := all[len(all)-1]
		dir = message[last[2]:last[3]]
		message = message[last[1]:]
	}
	// It tries a file that has failed as a folder, likewise.
	message = regexp.MustCompile(`': must build at directory: '[^']*': file is not directory`).ReplaceAllString(message, "")
	// It quotes all of a transformer's settings before it says what is wrong with them.
	message = regexp.MustCompile("(?s)trouble configuring builtin (\\w+) with config: `.*`: ").ReplaceAllString(message, "$1: ")
	wrappers := regexp.MustCompile(`^(accumulating (resources|components): |accumulateDirectory: "|accumulation err=')+`)
	return dir, wrappers.ReplaceAllString(message, "")
}

// clueIn returns the longest scalar that a message quotes, of a folder's kustomization and of what identifies its patches.
func (t *tree) clueIn(dir, message string) source.Span {
	k := t.kustomization(dir)
	var clues []value.Value
	for path, leaf := range k.Without("apiVersion", "kind").Leaves() {
		if path.Last() != "kind" {
			clues = append(clues, leaf)
		}
	}
	for _, entry := range entries(k, "patches", "patchesJson6902", "patchesStrategicMerge") {
		for _, patch := range t.patchOf(dir, entry) {
			clues = append(clues, patch.Get("metadata", "name"))
			for _, operation := range patch.Items() {
				clues = append(clues, operation.Get("path"))
			}
		}
	}
	var best value.Value
	for _, clue := range clues {
		text := strings.TrimSpace(clue.Str())
		if len(text) >= max(shortestClue, len(best.Str())+1) && strings.Contains(message, text) {
			best = clue
		}
	}
	return best.Span()
}

// patchOf returns the documents of an entry of a list of patches, be they in a file or written in place.
func (t *tree) patchOf(dir string, entry value.Value) []value.Value {
	text := field(entry, "patch")
	if jsonOp := field(entry, "jsonOp"); jsonOp.Defined() {
		text = jsonOp
	}
	path := field(entry, "path").Str()
	switch {
	case text.Str() != "":
		return inline(text)
	case strings.Contains(entry.Str(), "\n"):
		return inline(entry)
	case entry.Str() != "":
		path = entry.Str()
	}
	real := t.pathOf(dir, path)
	if path == "" || t.Confine(t.request, real) != nil {
		return nil
	}
	documents, _ := t.parse(real) // the run reports it
	return documents
}
