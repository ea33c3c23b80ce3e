package k8s_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
)

func parseYAML(t *testing.T, text string) value.Value {
	t.Helper()
	documents, err := codec.ParseYAML(&source.File{Name: "case.yaml", Text: text}, codec.YAMLOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return documents[0]
}

func readCases(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/refusals/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// overlay lays patch over base as a JSON merge patch does.
func overlay(base, patch value.Value) {
	for _, f := range patch.Fields() {
		switch below := base.Get(f.Key); {
		case f.Value.Nullish():
			base.Object().Delete(f.Key)
		case below.Object() != nil && f.Value.Object() != nil:
			overlay(below, f.Value)
		default:
			base.Object().Put(f)
		}
	}
}

// caseObject builds a case. The bases pod and container are those parts of a Deployment, and <n> is n letters.
func caseObject(t *testing.T, bases value.Value, base, patch string) value.Value {
	t.Helper()
	patch = regexp.MustCompile(`<\d+>`).ReplaceAllStringFunc(patch, func(count string) string {
		n, _ := strconv.Atoi(strings.Trim(count, "<>"))
		return strings.Repeat("a", n)
	})
	kind := base
	if !bases.Get(base).Defined() {
		kind = "Deployment"
	}
	o := parseYAML(t, "{kind: "+kind+", metadata: {name: refusal, namespace: default}}")
	overlay(o, bases.Get(kind).Clone())
	target := o
	switch pod := o.Get("spec", "template", "spec"); base {
	case "pod":
		target = pod
	case "container":
		target = pod.Get("containers").Items()[0]
	}
	overlay(target, parseYAML(t, patch))
	return o
}

// TestRefusalsAgreeWithServer holds each case's verdict against both the build and a real API server.
func TestRefusalsAgreeWithServer(t *testing.T) {
	client := kubetest.Start(t).Client
	api, err := client.Discover(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	bases := parseYAML(t, readCases(t, "bases.yaml"))
	for line := range strings.Lines(readCases(t, "cases.txt")) {
		parts := strings.SplitN(line, " ", 3)
		if parts[0] == "#" {
			continue
		}
		refused := parts[0] == "-"
		o := caseObject(t, bases, parts[1], parts[2])
		resource := api.Find(o.Get("apiVersion").Str(), o.Get("kind").Str())
		if !resource.Namespaced {
			o.Get("metadata").Object().Delete("namespace")
		}
		if _, err := client.Apply(t.Context(), resource, o, cluster.WriteOptions{Manager: "test", DryRun: true}); refused != (err != nil) {
			t.Errorf("%sthe server answers: %v", line, err)
		}
		context := &lexicon.Context{Validate: true, Secrets: &secret.Set{}}
		_, found := k8s.Lexicon{}.Render([]*entity.Entity{manifests.Entity(o, o.Span())}, context)
		if refused != (len(found) > 0) {
			t.Errorf("%sthe build finds: %v", line, found)
		}
	}
}
