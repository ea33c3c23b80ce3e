package k8s_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func TestMain(m *testing.M) { clitest.Main(m, kubetest.Stop) }

func TestBuild(t *testing.T) { clitest.Run(t, testscript.Params{Dir: "testdata/build"}) }

// TestCluster runs scripts against one real cluster, each through a proxy of its own. They have:
//
//	plan|apply|destroy args…   run cantor with --json, and print one line for each entry, field or outcome
//	kubectl args…              run kubectl, not through the proxy
//	helm args…                 likewise
//	live args… template        print a JSONPath template of an object
//	await pattern args…        run kubectl until its output matches
//	kubelet NAMESPACE          run the pods there from now on; see kubetest.RunPods
//	capture NAME               keep the last output in a variable
//	wire                       print the requests that cantor has sent since the last wire; the DELETE of a lock is RELEASE
//	fault, before, webhook     see faults_test.go
func TestCluster(t *testing.T) {
	server := kubetest.Start(t)
	// Scripts that add and remove kinds would be seen by the others, and by each other.
	alone, err := filepath.Glob(filepath.Join("testdata", "alone", "*.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	for _, script := range alone {
		t.Run("alone", func(t *testing.T) { runScripts(t, server, script) })
	}
	t.Run("script", func(t *testing.T) { runScripts(t, server) })
}

// runScripts runs some files, or else those in testdata/script.
func runScripts(t *testing.T, server *kubetest.Cluster, files ...string) {
	kubectl := testenv.Program(t, "kubectl")
	clitest.Run(t, testscript.Params{
		Files: files,
		Setup: func(env *testscript.Env) error {
			s := &stage{server: server, program: kubectl, dir: env.WorkDir, proxy: server.Proxy(t, "limited")}
			env.Values[stageKey{}] = s
			env.Setenv("KUBECONFIG", s.proxy.Kubeconfig)
			env.Setenv("KUBECACHEDIR", t.TempDir())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"plan":    summarized(writePlan, "plan"),
			"apply":   summarized(writeResult, "apply", "--yes"),
			"destroy": summarized(writeResult, "destroy", "--yes"),
			"kubectl": staged((*stage).kubectl),
			"helm":    staged((*stage).helm),
			"live":    staged((*stage).live),
			"await":   staged((*stage).await),
			"kubelet": staged((*stage).kubelet),
			"wire":    staged((*stage).wire),
			"fault":   staged((*stage).fault),
			"before":  staged((*stage).before),
			"webhook": staged((*stage).webhook),
			"capture": func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], ts.ReadFile("stdout")) },
		},
	})
}

type stageKey struct{}

// A stage is what one script works with.
type stage struct {
	server       *kubetest.Cluster
	proxy        *kubetest.Proxy
	program, dir string
	undo         []func()
}

func staged(command func(*stage, *testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		command(ts.Value(stageKey{}).(*stage), ts, args)
	}
}

func kubectlFlags(server *kubetest.Cluster) []string {
	return []string{"--kubeconfig", server.Kubeconfig, "--cache-dir", filepath.Join(filepath.Dir(server.Kubeconfig), "cache")}
}

func (s *stage) kubectl(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec(s.program, append(kubectlFlags(s.server), args...)...))
}

func (s *stage) helm(ts *testscript.TestScript, args []string) {
	program, installed := testenv.Find("helm")
	if !installed {
		ts.Fatalf("helm is not installed: put it on PATH, or run scripts/tools helm")
	}
	ts.Check(ts.Exec(program, append(args, "--kubeconfig", s.server.Kubeconfig)...))
}

func (s *stage) kubelet(ts *testscript.TestScript, args []string) {
	ctx, stop := context.WithCancel(context.Background())
	ts.Defer(stop)
	go s.server.RunPods(ctx, args[0])
}

func (s *stage) live(ts *testscript.TestScript, args []string) {
	last := len(args) - 1
	s.kubectl(ts, append([]string{"get", "--show-managed-fields", "-o", "jsonpath=" + args[last]}, args[:last]...))
}

func (s *stage) await(ts *testscript.TestScript, args []string) {
	pattern, err := regexp.Compile(args[0])
	ts.Check(err)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(250 * time.Millisecond) {
		if s.kubectl(ts, args[1:]); pattern.MatchString(ts.ReadFile("stdout")) {
			return
		}
	}
	ts.Fatalf("the output never matched %s", pattern)
}

func (s *stage) wire(ts *testscript.TestScript, _ []string) {
	out := ts.Stdout()
	for _, call := range s.proxy.Calls() {
		if strings.Contains(call.URL.Path, "/leases/") && call.Method == http.MethodDelete {
			call.Method = "RELEASE"
		}
		_, _ = fmt.Fprintln(out, call.Method, call.URL, call.Body)
	}
}

func summarized(summarize func(io.Writer, value.Value), command ...string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		var stdout, stderr strings.Builder
		cmd := exec.Command("cantor", append(append([]string{command[0], "--json"}, command[1:]...), args...)...)
		cmd.Dir = ts.MkAbs(".")
		cmd.Stdout = &stdout
		cmd.Stderr = &stderr
		for _, name := range []string{"KUBECONFIG", "PATH", "HOME", "SOPS_AGE_KEY_FILE"} {
			cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
		}
		err := cmd.Run()
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			ts.Check(err)
		}
		output, decodeErr := value.DecodeJSON([]byte(stdout.String()))
		summarize(ts.Stdout(), output)
		_, _ = fmt.Fprintln(ts.Stdout(), "exit", cmd.ProcessState.ExitCode())
		_, _ = io.WriteString(ts.Stderr(), stderr.String())
		if ts.Check(decodeErr); negated != (err != nil) {
			ts.Fatalf("unexpected exit status %d", cmd.ProcessState.ExitCode())
		}
	}
}

func writeLine(w io.Writer, indent string, words ...string) {
	_, _ = fmt.Fprintln(w, indent+strings.Join(strings.Fields(strings.Join(words, " ")), " "))
}

func writePlan(w io.Writer, p value.Value) {
	for _, e := range p.Get("entries").Items() {
		text := func(key string) string { return e.Get(key).Str() }
		writeLine(w, "", text("action"), text("id"), text("ownership"), text("unobservedReason"), text("unobservedDetail"), text("blocked"))
		if why := text("heldBack"); why != "" {
			writeLine(w, "held back: ", why)
		}
		for _, taken := range e.Get("takes").Strings() {
			writeLine(w, "takes: ", taken)
		}
		for _, note := range e.Get("notes").Strings() {
			writeLine(w, "note: ", note)
		}
		for _, f := range e.Get("fields").Items() {
			words := []string{f.Get("kind").Str(), f.Get("path").Str(), f.Get("cause").Str()}
			for _, side := range []string{"declared", "live"} {
				if v := f.Get(side); v.Defined() {
					words = append(words, side+"="+v.JSON())
				}
			}
			if owner := f.Get("owner").Str(); owner != "" {
				words = append(words, "owner="+owner)
			}
			if origin := f.Get("origin"); origin.Get("file").Defined() {
				words = append(words, "at="+origin.Get("file").Str()+":"+origin.Get("line").Text())
			}
			writeLine(w, "  ", words...)
		}
	}
}

func writeResult(w io.Writer, result value.Value) {
	for _, list := range result.Fields() {
		for _, row := range list.Value.Items() {
			status, name := row.Get("action").Str()+row.Get("reason").Str(), row.Get("name").Str()
			if row.Get("deleted").True() {
				status = "deleted"
			} else if status == "" {
				status = list.Key
			}
			if detail := row.Get("detail").Str() + row.Get("error").Str(); detail != "" {
				name += ": " + detail
			}
			writeLine(w, "", status, row.Get("kind").Str(), name)
		}
	}
}
