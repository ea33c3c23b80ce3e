package kustomize

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/imageref"
)

// This file puts tokens into each kind of entry of a kustomization. Entries are changed in place, in a copy.

// folder handles the kustomization in dir. Plugins that it configures read their files from base.
func (z *tokenizer) folder(dir, base string) {
	path := cmp.Or(FileIn(dir), z.generatedPath())
	k := z.kustomization(dir).Clone()
	if _, seen := z.texts[path]; seen || k.Object() == nil {
		return
	}
	z.texts[path] = nil

	for _, reference := range entries(k, "resources", "bases") {
		z.resource(z.pathOf(dir, reference.Str()), base)
	}
	z.labels(field(k, "generatorOptions"), "labels", "annotations")
	for _, generator := range entries(k, "configMapGenerator", "secretGenerator") {
		z.generator(dir, generator)
	}
	z.plugins(dir, field(k, "generators"))
	for _, reference := range entries(k, "components") {
		z.resource(z.pathOf(dir, reference.Str()), base)
	}
	z.mergePatches(dir, field(k, "patchesStrategicMerge"))
	for _, entry := range entries(k, "patches") {
		z.patch(dir, entry, "patch")
	}
	z.transformers(k)
	for _, entry := range entries(k, "patchesJson6902") {
		z.patch(dir, entry, "patch")
	}
	z.replacements(dir, k)
	z.plugins(dir, field(k, "transformers"))
	z.selectors(k)

	// A variable's place is a token now, and a validator would judge tokens.
	set(k, "vars", value.Value{})
	set(k, "validators", value.Value{})
	z.texts[path] = codec.AppendYAML(nil, k)
}

// resource handles a file of objects, or a folder.
func (z *tokenizer) resource(path, base string) {
	if isFolder(path) {
		z.folder(path, base)
		return
	}
	if _, seen := z.texts[path]; !seen && z.files[path] != nil {
		z.texts[path] = z.objects(base, z.files[path].documents)
	}
}

// objects returns the text of resources, or of the configurations of built-in plugins.
func (z *tokenizer) objects(base string, documents []value.Value) []byte {
	var copies []value.Value
	for _, o := range objectsIn(documents) {
		if isBuiltin(o) {
			copies = append(copies, z.plugin(base, o.Clone()))
		} else {
			copies = append(copies, z.object(o, declares))
		}
	}
	return stream(copies)
}

func stream(documents []value.Value) (text []byte) {
	for _, document := range documents {
		text = codec.AppendYAML(append(text, "---\n"...), document)
	}
	return text
}

// transformers handles the fields of a kustomization that change all of its objects.
func (z *tokenizer) transformers(k value.Value) {
	z.labels(k, "commonLabels", "commonAnnotations")
	for _, entry := range entries(k, "labels") {
		z.labels(entry, "pairs")
	}
	for _, entry := range entries(k, "replicas") {
		z.count(entry)
	}
	for _, entry := range entries(k, "images", "imageTags") {
		z.image(entry)
	}
	if namespace := field(k, "namespace"); namespace.Str() != "" {
		document := value.Record(value.F("metadata", value.Record(value.F("namespace", namespace))))
		k.Put(value.Keys(spelling(k, "commonAnnotations"), z.mark(writer{document: document, kind: transforms})), marked)
	}
}

// labels handles the maps of labels or annotations under some keys of an entry.
func (z *tokenizer) labels(entry value.Value, keys ...string) {
	for _, key := range keys {
		z.node(field(entry, key), value.Keys("metadata", "labels"))
	}
}

func (z *tokenizer) count(entry value.Value) {
	if count := field(entry, "count"); count.Defined() {
		set(entry, "count", value.Integer(z.token(scalarOf(count))))
	}
}

func (z *tokenizer) image(entry value.Value) {
	if name := field(entry, "newName"); name.Str() != "" {
		z.newNames = append(z.newNames, name)
	}
	if tag := field(entry, "newTag"); tag.Str() != "" {
		set(entry, "newTag", value.String(z.token(partOfImage(tag, func(i imageref.Parts) string { return i.Tag }))))
	}
	if digest := field(entry, "digest"); digest.Str() != "" {
		set(entry, "digest", value.String("sha256:"+z.token(partOfImage(digest, func(i imageref.Parts) string { return i.Digest }))))
	}
}

// partOfImage is a scalar that gives only a part of a field.
func partOfImage(v value.Value, part func(imageref.Parts) string) scalar {
	s := scalarOf(v)
	whole := s.write
	s.write = func(editors *edit.Editors, now value.Value) (edit.Patch, error) {
		text := part(imageref.Split(now.Str()))
		if text == "" {
			return nil, errors.New("the live image has no such part")
		}
		return whole(editors, value.String(text))
	}
	return s
}

// generator turns all of a generator's data into literals.
func (z *tokenizer) generator(dir string, generator value.Value) {
	entry := generator.Clone()
	var literals []string
	for _, pair := range z.pairsOf(dir, generator) {
		literals = append(literals, pair.key+"="+z.token(pair.scalar))
	}
	for _, key := range []string{"envs", "env", "files"} {
		set(generator, key, value.Value{})
	}
	set(generator, "literals", value.Of(literals))
	z.labels(field(generator, "options"), "labels", "annotations")

	metadata := value.Record(value.F("name", field(entry, "name")), value.F("namespace", field(entry, "namespace")))
	document := value.Record(value.F("metadata", metadata), value.F("type", field(entry, "type")))
	mark := z.mark(writer{document: document, kind: generates, entry: entry})
	generator.Put(value.Keys(spelling(generator, "options"), "annotations", mark), marked)
}

// mergePatches handles a list whose elements are strategic merge patches, or their paths.
func (z *tokenizer) mergePatches(dir string, list value.Value) {
	items := list.Items()
	for i, entry := range items {
		if patches := z.patchOf(dir, entry); len(patches) > 0 {
			items[i] = z.patchText(patches)
		}
	}
}

// patch writes an entry's patch in place, under a key, so that each use of a file has a mark of its own.
func (z *tokenizer) patch(dir string, entry value.Value, key string) {
	if patches := z.patchOf(dir, entry); len(patches) > 0 {
		set(entry, "path", value.Value{})
		set(entry, key, z.patchText(patches))
	}
}

func (z *tokenizer) patchText(patches []value.Value) value.Value {
	if operations := patches[0]; operations.Kind() == value.KindArray {
		return value.String(z.operations(operations.Clone().Items()).JSON())
	}
	var copies []value.Value
	for _, patch := range objectsIn(patches) {
		copies = append(copies, z.object(patch, merges))
	}
	return value.String(string(stream(copies)))
}

// operations handles a JSON patch. Each operation with a value is a writer.
func (z *tokenizer) operations(operations []value.Value) value.Value {
	var marks, kept []value.Value
	setsAnnotations := false
	for _, operation := range operations {
		switch operation.Get("op").Str() {
		case "test":
			continue // it has passed on the real values
		case "copy", "move":
			z.copiedKinds = append(z.copiedKinds, anyKind)
		}
		if operation.Get("path").Str() == "/metadata/annotations" {
			setsAnnotations = operation.Get("value").Object() != nil
		}
		if given := operation.Get("value"); given.Defined() {
			path := parsePointer(operation.Get("path").Str())
			mark := z.mark(writer{document: holding(path, given.Clone()), kind: transforms})
			marks = append(marks, operationOf("add", value.Keys("metadata", "annotations", mark), marked))
			operation.Object().Set("value", z.node(given, path))
		}
		kept = append(kept, operation)
	}
	// The marks need the annotations, which the patch may remove or replace.
	if setsAnnotations {
		return value.List(slices.Concat(kept, marks)...)
	}
	return value.List(slices.Concat(marks, kept)...)
}

// parsePointer reads a JSON pointer. It takes a number for a position, and - for the position -1.
func parsePointer(pointer string) (path value.Path) {
	for _, part := range strings.Split(pointer, "/")[1:] {
		if i, err := strconv.Atoi(part); err == nil {
			path = path.Index(i)
		} else if part == "-" {
			path = path.Index(-1)
		} else {
			path = path.Key(strings.NewReplacer("~1", "/", "~0", "~").Replace(part))
		}
	}
	return path
}

// farthestPosition bounds the room that a position in a patch can ask for.
const farthestPosition = 10_000

// holding returns a document with v at a path, and with nothing else.
func holding(path value.Path, v value.Value) value.Value {
	for _, step := range slices.Backward(path) {
		if step.Element {
			v = value.List(append(make([]value.Value, min(max(step.Index, 0), farthestPosition)), v)...)
		} else {
			v = value.Record(value.F(step.Key, v))
		}
	}
	return v
}

// replacements writes those of files in place. A token cannot be cut at a delimiter, so each copies all of its source.
func (z *tokenizer) replacements(dir string, k value.Value) {
	var all []value.Value
	for _, entry := range entries(k, "replacements") {
		if !field(entry, "path").Defined() {
			all = append(all, entry)
			continue
		}
		for _, document := range z.patchOf(dir, entry) {
			all = append(all, document.Clone().AsList()...)
		}
	}
	for _, replacement := range all {
		z.copiedKinds = append(z.copiedKinds, field(field(replacement, "source"), "kind").Str())
		for _, end := range entries(replacement, "source", "targets") {
			options := field(end, "options")
			z.cuts = z.cuts || field(options, "delimiter").Defined()
			set(options, "delimiter", value.Value{})
		}
	}
	if len(all) > 0 {
		set(k, "replacements", value.List(all...))
	}
}

// plugins handles a list whose elements configure built-in plugins, or are the paths of what does.
func (z *tokenizer) plugins(dir string, list value.Value) {
	items := list.Items()
	for i, entry := range items {
		if strings.Contains(entry.Str(), "\n") {
			items[i] = value.String(string(z.objects(dir, inline(entry))))
		} else {
			z.resource(z.pathOf(dir, entry.Str()), dir)
		}
	}
}

// plugin handles the configuration of a built-in plugin, which has the form of the entry that does the same.
func (z *tokenizer) plugin(dir string, config value.Value) value.Value {
	switch config.Get("kind").Str() {
	case "PatchTransformer":
		z.patch(dir, config, "patch")
	case "PatchJson6902Transformer":
		z.patch(dir, config, "jsonOp")
	case "PatchStrategicMergeTransformer":
		z.mergePatches(dir, field(config, "paths"))
		if patches := inline(field(config, "patches")); len(patches) > 0 {
			set(config, "patches", z.patchText(patches))
		}
	case "LabelTransformer", "AnnotationsTransformer":
		z.labels(config, "labels", "annotations")
	case "ImageTagTransformer":
		z.image(field(config, "imageTag"))
	case "ReplicaCountTransformer":
		z.count(field(config, "replica"))
	case "ReplacementTransformer":
		z.replacements(dir, config)
	case "ConfigMapGenerator", "SecretGenerator":
		z.generator(dir, config)
	}
	z.selectors(config)
	return config
}
