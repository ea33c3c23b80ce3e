package k8s_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

const documentsSource = `import { createResource } from "@intentius/chant";
import documents from "./documents.json";
export const all = documents.map((d) => new (createResource("K8s::Any::" + d.kind, "k8s", {}))(d));
`

// TestPlanTellsTheTruth changes random fields in source and by hand. The plan
// must then say which objects an apply changes, and which it fails on.
func TestPlanTellsTheTruth(t *testing.T) {
	x := &experiment{T: t, server: kubetest.Start(t), dir: t.TempDir()}
	archive, err := txtar.ParseFile("testdata/script/quiet.txtar")
	x.must(err)
	x.must(txtar.Write(archive, x.dir))
	samples := slices.DeleteFunc(x.cantor("build", "-f", "json").Get("items").Items(), func(o value.Value) bool {
		return slices.Contains([]string{"Namespace", "PersistentVolumeClaim", "LimitRange"}, o.Get("kind").Str())
	})
	x.must(os.WriteFile(filepath.Join(x.dir, "src", "app.ts"), []byte(documentsSource), 0o644))

	random := rand.New(rand.NewPCG(1, 2))
	var documents []value.Value
	for i := range 5 * len(samples) {
		document := samples[i%len(samples)].Clone()
		document.Object().Set("metadata", value.Of(map[string]any{"name": fmt.Sprint("truth-", i), "namespace": "default"}))
		documents = append(documents, document)
	}
	x.declare(documents)
	x.live("apply", "--yes")
	t.Cleanup(func() { x.live("destroy", "--yes") })
	before := make([]value.Value, len(documents))
	for i, document := range documents {
		if edited := x.read(document); random.IntN(3) > 0 {
			mutate(random, edited)
			edited.Get("metadata").Object().Delete("resourceVersion")
			// An edit that the server refuses is simply not made.
			_, _ = x.server.Client.Do(t.Context(), cluster.Request{Method: http.MethodPut, Path: pathOf(document), Query: url.Values{"fieldManager": {"hand"}}, Body: edited})
		}
		if before[i] = settings(x.read(document)); random.IntN(3) > 0 {
			mutate(random, document)
		}
	}
	x.declare(documents)

	planned, result, replanned := x.live("plan"), x.live("apply", "--yes"), x.live("plan")
	seen := map[string]int{}
	for i, document := range documents {
		key := object.KeyOf(document)
		entry := clitest.Select(planned, "entries[id="+key.ID()+"]")
		failure := clitest.Select(result, "failed[name="+key.Ref().Name+"]")
		action, warned := entry.Get("action").Str(), !entry.Get("conflicts").Empty() || !entry.Get("notes").Empty() || entry.Get("blocked").Defined()
		switch unchanged := value.Equal(before[i], settings(x.read(document))); {
		case failure.Defined() && warned && unchanged:
			action = "failed"
		case failure.Defined(), entry.Get("conflicts").Defined(), unchanged != (action == "noop"):
			t.Errorf("unchanged is %v and the failure is %s after the plan %s", unchanged, failure.JSON(), entry.JSON())
		case clitest.Select(replanned, "entries[id="+key.ID()+"].action").Str() != "noop":
			t.Errorf("%s has not converged after the plan %s", key, entry.JSON())
		}
		seen[action]++
	}
	if seen["noop"] == 0 || seen["update"] == 0 || seen["failed"] == 0 {
		t.Errorf("the changes do not reach every outcome: %v", seen)
	}
}

type experiment struct {
	*testing.T
	server *kubetest.Cluster
	dir    string
}

func (x *experiment) must(err error) {
	x.Helper()
	if err != nil {
		x.Fatal(err)
	}
}

func (x *experiment) declare(documents []value.Value) {
	x.must(os.WriteFile(filepath.Join(x.dir, "src", "documents.json"), []byte(value.List(documents...).JSON()), 0o644))
}

func (x *experiment) cantor(args ...string) value.Value {
	cmd := exec.Command("cantor", args...)
	cmd.Dir, cmd.Env = x.dir, []string{"KUBECONFIG=" + x.server.Kubeconfig}
	text, _ := cmd.Output() // failures are among the outcomes under test
	output, err := value.DecodeJSON(text)
	x.must(err)
	return output
}

func (x *experiment) live(args ...string) value.Value {
	return x.cantor(append(args, "--json", "--no-validate", "--stack", "truth")...)
}

func (x *experiment) read(document value.Value) value.Value {
	o, err := x.server.Client.Do(x.Context(), cluster.Request{Path: pathOf(document)})
	x.must(err)
	return o
}

func pathOf(o value.Value) string {
	kind := catalog.Lookup(o.Get("apiVersion").Str(), o.Get("kind").Str())
	return (&cluster.Resource{APIVersion: kind.APIVersion, Plural: kind.Plural, Namespaced: true}).Path("default", object.Meta(o, "name"))
}

// settings returns o without its identity and status. It shares its nodes with o.
func settings(o value.Value) value.Value {
	return value.Record(slices.DeleteFunc(slices.Clone(o.Fields()), func(f value.Field) bool {
		return slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, f.Key)
	})...)
}

// mutate removes or changes one node of o's settings.
func mutate(random *rand.Rand, o value.Value) {
	var paths []value.Path
	for path := range settings(o).Leaves() {
		paths = append(paths, slices.Clone(path))
	}
	path := paths[random.IntN(len(paths))]
	switch old := o.At(path); {
	case len(path) == 0:
	case old.Container() || random.IntN(2) == 0:
		o.Put(path[:max(1, len(path)-random.IntN(2))], value.Value{})
	case old.Kind() == value.KindBool:
		o.Put(path, value.Bool(!old.True()))
	case old.Kind() == value.KindNumber:
		o.Put(path, value.Number(old.Num()+1))
	default:
		o.Put(path, value.String(old.Text()+"1"))
	}
}
