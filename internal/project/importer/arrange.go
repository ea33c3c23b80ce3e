package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
)

// valuesInOneFile is about 300 lines of source. A larger input is spread over a folder.
const valuesInOneFile = 900

// A Destination says where source goes.
type Destination struct {
	Dir string
	// Repository is the folder that its paths must stay in.
	Repository string
	// Namespace is for the calls that take one.
	Namespace string
}

// An Outcome is all the files of one import.
type Outcome struct {
	Files      []File
	Parameters []Parameter
	// ReadsFiles means that some source reads a file that no trial has built.
	ReadsFiles bool
}

// An arrangement gives everything its file, before any is written.
type arrangement struct {
	*Gathering
	Destination
	used  map[string]bool // in lower case, which some file systems do not tell apart
	paths []string

	translations []translation
	// references write the files that only refer to others, once the translations have taken their names.
	references []func(exports importing.Names) (File, error)
	copies     []File
}

// A translation is an input, and its file unless it names one for each object.
type translation struct {
	Input
	path string
}

// Convert returns the source for all that was gathered. It writes nothing.
func (g *Gathering) Convert(to Destination) (*Outcome, error) {
	a := &arrangement{Gathering: g, Destination: to, used: map[string]bool{}}
	for _, in := range g.Inputs {
		a.place(in)
	}
	for _, s := range g.sealed {
		a.placeSealed(s)
	}
	for _, b := range g.bundles {
		a.placeBundle(b)
	}

	converter := NewConverter(to.Dir, a.paths)
	outcome := &Outcome{ReadsFiles: len(a.references) > 0}
	for _, t := range a.translations {
		result, err := converter.Convert(t.Input)
		if err != nil {
			return nil, err
		}
		for _, warning := range result.Warnings {
			g.warn("%s: %s", t.Name, warning)
		}
		if t.path != "" {
			result.Files = []File{{Path: t.path, Text: result.Text, Resources: result.Resources}}
		}
		outcome.Files = append(outcome.Files, result.Files...)
		outcome.Parameters = append(outcome.Parameters, result.Parameters...)
	}
	for _, write := range a.references {
		file, err := write(converter.exports)
		if err != nil {
			return nil, err
		}
		outcome.Files = append(outcome.Files, file)
	}
	outcome.Files = append(outcome.Files, a.copies...)
	slices.SortStableFunc(outcome.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return outcome, nil
}

// stemOf returns a file's name with no dot in it, since names such as x.test.ts mean something to a build.
func stemOf(name string) string { return cmp.Or(strings.Join(importing.Words(name), "-"), "imported") }

func stemOfFile(name string) string {
	base := filepath.Base(name)
	return stemOf(strings.TrimSuffix(base, filepath.Ext(base)))
}

// claim returns a path like stem that nothing else of this import has.
func (a *arrangement) claim(stem, extension string) string {
	name := stem + extension
	for n := 2; a.used[strings.ToLower(name)]; n++ {
		name = stem + "-" + strconv.Itoa(n) + extension
	}
	a.used[strings.ToLower(name)] = true
	a.paths = append(a.paths, a.onDisk(name))
	return name
}

func (a *arrangement) onDisk(name string) string {
	return filepath.Join(a.Dir, filepath.FromSlash(name))
}

func (a *arrangement) place(in Input) {
	stem := path.Join(in.Folder, stemOfFile(in.Name))
	if in.Live {
		stem = stemOf(in.Name)
	}
	divider, ok := in.Importer.(importing.Divider)
	if !ok {
		a.translations = append(a.translations, translation{in, a.claim(stem, ".ts")})
		return
	}
	var native, objects []value.Value
	for _, o := range in.Document.Items() {
		if divider.StaysNative(o) {
			native = append(native, o)
		} else {
			objects = append(objects, o)
		}
	}
	topics := divider.Topics(objects)
	isOneTopic := !slices.ContainsFunc(topics, func(topic string) bool { return topic != topics[0] })
	isSpread := countValues(value.List(objects...)) > valuesInOneFile && !isOneTopic
	switch {
	case len(native) == 0:
	case len(objects) == 0:
		a.keepNative(divider, native, stem)
	case isSpread:
		a.keepNative(divider, native, path.Join(stem, "crds"))
	default:
		a.keepNative(divider, native, stem+"-crds")
	}

	in.Document = value.List(objects...)
	in.files = map[*value.Object]string{}
	byTopic := map[string]string{}
	for i, o := range objects {
		topic := stem
		if isSpread {
			folder, name := path.Split(topics[i])
			topic = path.Join(stem, strings.Join(importing.Words(folder), "-"), stemOf(name))
		}
		if byTopic[topic] == "" {
			byTopic[topic] = a.claim(topic, ".ts")
		}
		in.files[o.Object()] = byTopic[topic]
	}
	a.join(in)
}

// join adds a list of objects to the last of its lexicon, as far as one translation can hold them.
func (a *arrangement) join(in Input) {
	for _, warning := range in.Warnings {
		a.warn("%s: %s", in.Name, warning)
	}
	in.Warnings = nil
	if in.Document.Empty() {
		return
	}
	for i, t := range slices.Backward(a.translations) {
		if t.Importer.Name() != in.Importer.Name() || t.values+countValues(in.Document) > maxValues {
			continue
		}
		joined := &a.translations[i].Input
		joined.Document = value.List(append(t.Document.Items(), in.Document.Items()...)...)
		joined.values += countValues(in.Document)
		joined.Name = commonFolder(t.Name, in.Name)
		maps.Copy(joined.files, in.files)
		return
	}
	in.values = countValues(in.Document)
	a.translations = append(a.translations, translation{Input: in})
}

func commonFolder(a, b string) string {
	for a != "." && a != "/" && !strings.HasPrefix(b, a+"/") {
		a = path.Dir(a)
	}
	return a
}

// keepNative writes objects in their own format, and source that reads them.
func (a *arrangement) keepNative(divider importing.Divider, objects []value.Value, stem string) {
	data := a.claim(stem, ".yaml")
	a.copies = append(a.copies, File{Path: data, Text: divider.NativeText(objects)})
	a.read(divider, a.claim(stem, ".ts"), a.onDisk(data), len(objects))
}

// read writes a file of source that has the lexicon read the file at a path.
func (a *arrangement) read(divider importing.Divider, file, data string, count int) {
	a.references = append(a.references, func(exports importing.Names) (File, error) {
		text := callOf(divider.Name(), divider.Reader(), exportFor(exports, file), value.String(importing.Relative(a.onDisk(file), data)))
		return File{Path: file, Text: text, Resources: count}, nil
	})
}

func exportFor(exports importing.Names, file string) string {
	return exports.Claim(importing.Camel(stemOfFile(file)))
}

func importLine(name, lexicon string) string {
	return fmt.Sprintf("import { %s } from %q;\n", name, importing.Package(lexicon))
}
