package translate

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// Topics puts each object with the workload that it serves, going by names and labels. Several namespaces get a folder each.
func Topics(objects []value.Value) []string {
	workloads := map[string][]value.Value{}
	namespaces := map[string]bool{}
	for _, o := range objects {
		namespace := object.Meta(o, "namespace")
		if namespace != "" {
			namespaces[namespace] = true
		}
		if relate.Template(o).Defined() {
			workloads[namespace] = append(workloads[namespace], o)
		}
	}
	topics := make([]string, len(objects))
	for i, o := range objects {
		namespace := object.Meta(o, "namespace")
		candidates := workloads[namespace]
		if object.KindOf(o) == object.Namespace {
			namespace = object.Meta(o, "name")
		} else if namespace == "" && len(namespaces) == 1 {
			candidates = slices.Concat(slices.Collect(maps.Values(workloads))...)
		}
		topics[i] = cmp.Or(served(o, candidates), object.KindOf(o).Kind)
		if len(namespaces) > 1 {
			topics[i] = path.Join(cmp.Or(namespace, "cluster"), topics[i])
		}
		topics[i] = strings.ToLower(topics[i])
	}
	return topics
}

// served returns the name of the workload that o is named after, else of one that is labelled like it, else "".
func served(o value.Value, workloads []value.Value) string {
	var namesake, alike string
	for _, w := range workloads {
		name := object.Meta(w, "name")
		if strings.HasPrefix(object.Meta(o, "name")+"-", name+"-") && len(name) > len(namesake) {
			namesake = name
		}
		for _, key := range []string{"app.kubernetes.io/name", "app"} {
			if label := object.Label(o, key); label != "" && label == object.Label(w, key) && (alike == "" || name < alike) {
				alike = name
			}
		}
	}
	return cmp.Or(namesake, alike)
}

var documentStart = regexp.MustCompile(`(?m)^---.*\n?`)

// YAML returns a file of objects. Each that was a document of its own keeps its text, comments included.
func YAML(objects []value.Value) string {
	if at := objects[0].Span(); !at.IsZero() && !strings.HasSuffix(strings.ToLower(at.File.Name), ".json") {
		if all, err := object.ReadManifest(&source.File{Text: at.File.Text}); err == nil && len(all) == len(objects) {
			return at.File.Text
		}
	}
	var documents []string
	for _, o := range objects {
		text := documentAround(o.Span())
		again, err := object.ReadManifest(&source.File{Text: text})
		if err != nil || len(again) != 1 || !value.Equal(again[0], o) {
			text = string(codec.AppendYAML(nil, o))
		}
		documents = append(documents, strings.TrimSuffix(text, "\n")+"\n")
	}
	return strings.Join(documents, "---\n")
}

func documentAround(at source.Span) string {
	if at.IsZero() {
		return ""
	}
	text := at.File.Text
	start := 0
	for _, separator := range documentStart.FindAllStringIndex(text, -1) {
		if separator[0] > int(at.Start) {
			return text[start:separator[0]]
		}
		start = separator[1]
	}
	return text[start:]
}
