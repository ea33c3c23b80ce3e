package helm

import (
	"cmp"
	"iter"
	"runtime"
	"slices"
	"strings"
	"unicode"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/cantor-iac/cantor/internal/input/helm/trace"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// A document is the text of one YAML document that a template gave.
type document struct {
	*source.File
	template trace.Template
	offset   int // in the template's output
}

// A rendered is one object of a release.
type rendered struct {
	// body has the spans of the document, or of the file if no template made it.
	body value.Value
	// props is the same data with the origins that users are shown.
	props  value.Value
	entity *entity.Entity
	document
	position  int // among the objects of its template
	generated []value.Path
	// stableName is the name without its generated part, if it has one.
	stableName string
}

func (o *rendered) fromTemplate() bool { return o.File != nil }

// documents cuts up what a template gave as Helm does: at every line that begins with ---, whatever follows on it.
func documents(t trace.Template, output string) iter.Seq[document] {
	return func(yield func(document) bool) {
		if strings.HasSuffix(t.Name, "NOTES.txt") {
			return
		}
		rest := strings.TrimPrefix(strings.TrimLeftFunc(output, unicode.IsSpace), "---")
		for rest != "" {
			offset := len(output) - len(rest)
			var part string
			part, rest, _ = strings.Cut(rest, "\n---")
			text := strings.TrimLeftFunc(part, unicode.IsSpace)
			if text == "" {
				continue
			}
			file := &source.File{Name: t.File.Name, Text: text + "\n"}
			if !yield(document{File: file, template: t, offset: offset + len(part) - len(text)}) {
				return
			}
		}
	}
}

// readObjects returns the objects in the output of a template. With an error, it returns the document at fault.
func readObjects(t trace.Template, output string) (objects []*rendered, faulty document, err error) {
	for d := range documents(t, output) {
		bodies, err := parseObjects(d.File)
		if err != nil {
			return nil, d, err
		}
		for _, body := range bodies {
			if _, known := hookEvents(body); known {
				objects = append(objects, &rendered{body: body, document: d, position: len(objects)})
			}
		}
	}
	return objects, document{}, nil
}

func parseObjects(file *source.File) ([]value.Value, error) {
	parsed, err := codec.ParseYAML(file, object.HelmYAML)
	if err != nil {
		return nil, err
	}
	return object.Objects(slices.DeleteFunc(parsed, value.Value.Empty))
}

// A reading is what [readObjects] made of a template's output.
type reading struct {
	output  string
	objects []*rendered
	faulty  document
	err     error
}

// readAll reads the output of each template, on every core. It keeps those of the earlier readings that were of the same text.
func readAll(templates []trace.Template, outputs map[string]string, earlier []reading) []reading {
	readings := make([]reading, len(templates))
	copy(readings, earlier)
	bounded.Each(templates, runtime.GOMAXPROCS(0), func(i int, t trace.Template) {
		if r := &readings[i]; r.output != outputs[t.Name] {
			r.output = outputs[t.Name]
			r.objects, r.faulty, r.err = readObjects(t, r.output)
		}
	})
	return readings
}

// arrange returns the objects that Helm's engine gave, in the order in which Helm installs them.
func (r *release) arrange(readings []reading) ([]*rendered, error) {
	var objects []*rendered
	var problems source.Diagnostics
	for _, read := range readings {
		if read.err != nil {
			problems.Add(r.placeInTemplate(read.err, read.faulty))
		}
		for _, o := range read.objects {
			o.props = r.withOrigins(o.document, o.body)
			maskWhenResolved(o.props)
		}
		objects = append(objects, read.objects...)
	}
	slices.SortStableFunc(objects, func(a, b *rendered) int {
		return cmp.Or(
			cmp.Compare(installRank(a.body), installRank(b.body)),
			cmp.Compare(a.body.Get("kind").Str(), b.body.Get("kind").Str()),
			cmp.Compare(a.template.Name, b.template.Name),
		)
	})
	return objects, problems.Err()
}

// installRank puts the kinds that Helm knows first, and hooks last.
func installRank(body value.Value) int {
	known := len(releaseutil.InstallOrder)
	rank := slices.Index(releaseutil.InstallOrder, body.Get("kind").Str())
	if rank < 0 {
		rank = known
	}
	if isHook(body) {
		rank += known + 1
	}
	return rank
}

// readDefinitions returns the objects in the charts' crds folders, which are no templates.
func (r *release) readDefinitions() ([]*rendered, error) {
	if r.Args.Get("skipCRDs").True() {
		return nil, nil
	}
	var objects []*rendered
	var problems source.Diagnostics
	for _, crd := range r.configured.chart.CRDObjects() {
		bodies, err := parseObjects(r.chart.files[crd.File]())
		problems.Add(err)
		for _, body := range bodies {
			objects = append(objects, &rendered{body: body, props: body})
		}
	}
	return objects, problems.Err()
}
