package mcp_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func TestMain(m *testing.M) { clitest.Main(m, kubetest.Stop) }

const project = `
-- chant.config.ts --
export default { lexicons: ["k8s"], ownership: { stack: "NAME", env: "prod" }, k8s: { profiles: { prod: { namespace: "NAME" } } } };
-- app.ts --
import { ConfigMap, PVC, Secret } from "@intentius/chant-lexicon-k8s";
const password = "correct-horse";
export const login = new Secret({ stringData: { password } });
export const settings = new ConfigMap({ data: { level: "info", url: "postgres://app:" + password + "@db" } });
export const disk = new PVC({ accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } });
export const many = Array.from({ length: 30 }, () => new ConfigMap({ data: { text: "x".repeat(5000) } }));
`

type arguments = map[string]any

// An agent has a server for a project of its own, which has been applied.
type agent struct {
	*sdk.ClientSession
	t   *testing.T
	dir string
	env []string
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, name string, flags ...string) *agent {
	a := &agent{t: t, dir: t.TempDir(), env: append(os.Environ(), "KUBECONFIG="+kubetest.Start(t).Kubeconfig, "KUBECACHEDIR="+t.TempDir())}
	check(t, txtar.Write(txtar.Parse([]byte(strings.ReplaceAll(project, "NAME", name))), a.dir))
	a.run("git", "init", "-q")
	a.run("git", "add", ".")
	a.run("git", "-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "-qm", "first")
	a.run(testenv.Program(t, "kubectl"), "create", "namespace", name)
	a.run("cantor", "apply", "--yes")
	var err error
	transport := &sdk.CommandTransport{Command: a.command("cantor", append([]string{"serve", "mcp"}, flags...)...)}
	a.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	check(t, err)
	t.Cleanup(func() { check(t, a.Close()) })
	return a
}

func (a *agent) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = a.dir
	cmd.Env = a.env
	return cmd
}

func (a *agent) run(program string, args ...string) {
	a.t.Helper()
	if output, err := a.command(program, args...).CombinedOutput(); err != nil {
		a.t.Fatalf("%v: %s", err, output)
	}
}

func (a *agent) replace(old, now string) {
	path := filepath.Join(a.dir, "app.ts")
	text, err := os.ReadFile(path)
	check(a.t, err)
	check(a.t, os.WriteFile(path, []byte(strings.Replace(string(text), old, now, 1)), 0o600))
}

// call returns a tool's answer and its text. No answer may hold a secret.
func (a *agent) call(tool string, with arguments, wantsError bool) (value.Value, string) {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: with})
	check(a.t, err)
	text := result.Content[0].(*sdk.TextContent).Text
	for _, secret := range []string{"correct-horse", "Y29ycmVjdC1ob3JzZQ", "rotated-by-hand"} {
		if strings.Contains(value.Of(result).JSON(), secret) {
			a.t.Errorf("%s shows a secret: %s", tool, text)
		}
	}
	if result.IsError != wantsError {
		a.t.Fatalf("%s %v answers %s", tool, with, text)
	}
	return value.Of(result.StructuredContent), text
}

func (a *agent) want(tool string, with arguments, path, want string) {
	a.t.Helper()
	answer, text := a.call(tool, with, false)
	if got := clitest.Select(answer, path).Text(); got != want {
		a.t.Errorf("%s of %s is %q, want %q: %.2000s", path, tool, got, want, text)
	}
}

func (a *agent) wantRefusal(tool string, with arguments, why string) {
	a.t.Helper()
	if _, text := a.call(tool, with, true); !strings.Contains(text, why) {
		a.t.Errorf("%s answers %s, want %q", tool, text, why)
	}
}

// writers returns the tools that do not say that they only read.
func (a *agent) writers() (names []string) {
	for tool, err := range a.Tools(a.t.Context(), nil) {
		check(a.t, err)
		if tool.InputSchema == nil || tool.OutputSchema == nil {
			a.t.Errorf("%s lacks a schema", tool.Name)
		}
		if !tool.Annotations.ReadOnlyHint {
			names = append(names, tool.Name)
		}
	}
	return names
}

func TestReading(t *testing.T) {
	a := connect(t, "reader")
	if writers := a.writers(); len(writers) > 0 {
		t.Errorf("%v may write", writers)
	}
	kubectl := testenv.Program(t, "kubectl")
	a.run(kubectl, "-n", "reader", "patch", "configmap", "settings", "-p", `{"data":{"level":"debug"}}`)
	a.run(kubectl, "-n", "reader", "patch", "secret", "login", "-p", `{"stringData":{"password":"rotated-by-hand"}}`)
	a.run(kubectl, "-n", "reader", "create", "configmap", "stray", "--from-literal", "a=b")

	a.want("list", nil, "entities[name=login].line", "3")
	a.want("lint", nil, "findings[0].entity", "settings")
	a.want("explain", nil, "explain", "v1")
	a.want("explain", arguments{"subject": "settings.data.url"}, "fields[0].value", "(secret)")
	a.want("plan", nil, "entries[name=settings].fields[0].live", "debug")
	a.want("plan", nil, "counts.noop", "31")
	a.want("reconcile", nil, "fields[entity=settings].resolution", "edit-declaration")
	a.want("unmanaged", nil, "resources[0].id", "ConfigMap/reader/stray")
	a.want("schema", nil, "classes[name=Deployment].package", "@intentius/chant-lexicon-k8s")
	a.want("schema", arguments{"type": "Deployment", "path": "spec.template.spec.containers"}, "fields[name=ports].type", "array of object")
	a.want("schema", arguments{"type": "AWS::S3::Bucket"}, "fields[name=BucketName].replaces", "true")
	a.replace(`"info"`, `"warn"`)
	a.want("diff", nil, "entries[name=settings].fields[0].declared", "warn")

	a.wantRefusal("reconcile", arguments{"write": true}, "write")
	a.wantRefusal("build", arguments{"filename": os.DevNull}, "does not lie in the repository")
	a.wantRefusal("build", arguments{"filename": "-"}, "cannot be")
	a.wantRefusal("schema", arguments{"type": "Deploymnet"}, `did you mean "Deployment"`)

	// The pages of a large answer hold each item once.
	var names []string
	var first string
	for with := (arguments{}); ; {
		page, text := a.call("build", with, false)
		for _, d := range page.Get("documents").Items() {
			names = append(names, d.Get("content", "metadata", "name").Str())
		}
		if len(text) > 50_000 {
			t.Errorf("a page has %d bytes", len(text))
		}
		if with["cursor"] = page.Get("nextCursor").Str(); with["cursor"] == "" {
			break
		}
		first = fmt.Sprint(with["cursor"])
	}
	if slices.Sort(names); len(slices.Compact(names)) != 33 || first == "" {
		t.Errorf("the pages hold %q", names)
	}
	a.replace("length: 30", "length: 29")
	a.wantRefusal("build", arguments{"cursor": first}, "has changed")
	a.replace("stringData", "stringDta")
	a.wantRefusal("build", nil, "app.ts:3:")
}

func TestWriting(t *testing.T) {
	a := connect(t, "writer", "--allow-writes")
	if writers := a.writers(); !slices.Equal(writers, []string{"apply", "reconcile", "save_plan"}) {
		t.Errorf("%v may write", writers)
	}
	kubectl := testenv.Program(t, "kubectl")
	a.run(kubectl, "-n", "writer", "patch", "configmap", "settings", "-p", `{"data":{"level":"debug"}}`)
	a.want("reconcile", arguments{"write": true}, "fields[0].written", "true")
	a.want("plan", nil, "total", "0")

	a.replace("export const disk", "// ")
	a.replace(`"debug"`, `"warn"`)
	a.want("save_plan", arguments{"out": "next.plan"}, "counts.delete", "1")
	a.wantRefusal("save_plan", arguments{"out": "app.ts"}, "exists already")
	a.wantRefusal("save_plan", arguments{"out": "../outside.plan"}, "does not lie in the repository")

	// The guards are those of the command line.
	apply := arguments{"plan": "next.plan", "prune": true}
	a.wantRefusal("apply", apply, "--allow-data-loss")
	apply["allowDataLoss"] = []string{"writer/disk"}
	a.wantRefusal("apply", apply, "--force-conflicts")
	apply["forceConflicts"] = true
	a.want("apply", apply, "pruned[0].name", "writer/disk")
	a.wantRefusal("apply", apply, "the plan has changed")
}
