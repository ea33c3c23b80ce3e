package lsp_test

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

const app = "shop/src/app.ts"

func TestFindingsFollowTheUnsavedText(t *testing.T) {
	for name, ending := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
		t.Run(name, func(t *testing.T) {
			e := start(t, unpack(t))
			e.open(app, "\n", ending)
			e.wantDiagnostics(app)

			// There is an emoji before this on its line.
			e.replace(app, "replicas:", "replicsa:")
			e.wantDiagnostics(app, `^build at replicsa: .*\s+did you mean "replicas"`)
			e.act(app, "replicsa", "Change to replicas")
			e.wantDiagnostics(app)

			e.replace(app, `"registry.test/web:2"`, `"registry.test/web"`)
			e.wantDiagnostics(app, `^K8S002 at "registry.test/web": in prod: webDeployment`)
			e.act(app, `"registry.test/web"`, "Turn K8S002 off")
			wantText(t, e.texts[app], "// chant-disable-next-line K8S002"+ending)

			e.replace(app, "privileged: false", "privileged: true")
			e.wantDiagnostics(app, `^K8S001 at true: `)
			e.act(app, "privileged: true", "Set privileged to false")
			e.wantDiagnostics(app)

			// Only the last of a burst of edits has to be answered.
			for range 50 {
				e.replace(app, "export const web", "export const const web")
				e.replace(app, "export const const web", "export const web")
			}
			e.replace(app, "export const web", "export const const web")
			e.wantDiagnostics(app, `^build at const: `)
		})
	}
}

func TestHoverAndOutput(t *testing.T) {
	e := start(t, unpack(t))
	e.open(app)
	wantText(t, e.hover(app, `"registry.test/web:2"`), "# staging\nnot used", "# prod\nwebDeployment.spec.template.spec.containers[#web].image = ")
	wantText(t, e.hover(app, "8080"), "webService.spec.ports[#80].targetPort = 8080", "containerPort = 8080")
	wantText(t, e.hover(app, `"correct-horse"`), "login.stringData.password = (secret)", "!correct-horse")
	wantText(t, e.hover(app, `"prod"`), "!webDeployment")

	var shown struct{ URI string }
	e.command("cantor.showOutput", &shown, e.URI(app), "prod")
	address, err := url.Parse(shown.URI)
	check(t, err)
	output, err := filepath.Rel(e.Dir, address.Path)
	check(t, err)
	e.open(output)
	wantText(t, e.texts[output], "image: registry.test/web:2", "(secret)", "!correct-horse")

	// The place is that in the newest text.
	e.replace(app, "import", "\n\nimport")
	for field, literal := range map[string]string{"image: registry": `"registry.test/web:2"`, "replicas: 3": "3", "containerPort": "8080"} {
		var found protocol.Location
		e.at("textDocument/definition", output, field, &found)
		if want := (protocol.Location{URI: e.URI(app), Range: e.find(app, literal)}); found != want {
			t.Errorf("%s leads to %v, want %v", field, found, want)
		}
	}
}

func TestFilesOutsideAnyProject(t *testing.T) {
	e := start(t, unpack(t))
	e.open("charts/prod.yaml", "replicas", "replcas")
	e.wantDiagnostics("charts/prod.yaml", `^SRC001 at replcas: `)
	e.replace("charts/prod.yaml", "replcas", "replicas")
	wantText(t, e.hover("charts/prod.yaml", "4"), "spec.replicas = 4")

	e.open("overlay/patch.yaml")
	wantText(t, e.hover("overlay/patch.yaml", "debug"), "prod-settings.data.level")

	e.open("loose.yaml", "\ndata:", "\ndta:")
	e.wantDiagnostics("loose.yaml", `^build at dta: `)

	e.open("api/workload.toml", "replicas = 1", "replicas = 1000")
	e.wantDiagnostics("api/workload.toml", `^build at .*: .*replicas`)

	// An application's TypeScript is left to its own server.
	e.open("frontend/index.ts")
	var actions []any
	e.at("textDocument/codeAction", "frontend/index.ts", "react", &actions)
	if len(actions) > 0 {
		t.Errorf("got %v", actions)
	}
}

func TestDriftIsReadOnlyOnRequest(t *testing.T) {
	cluster := kubetest.Start(t)
	dir := unpack(t)
	run := func(program string, args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Dir = filepath.Join(dir, "shop")
		cmd.Env = append(os.Environ(), "KUBECONFIG="+cluster.Kubeconfig, "KUBECACHEDIR="+t.TempDir())
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	kubectl := testenv.Program(t, "kubectl")
	run(kubectl, "create", "namespace", "editor")
	run("cantor", "apply", "prod", "--yes")
	run(kubectl, "-n", "editor", "scale", "deployment", "web", "--replicas", "7")
	run(kubectl, "-n", "editor", "set", "image", "deployment/web", "web=registry.test/web:hotfix")
	run(kubectl, "-n", "editor", "patch", "secret", "login", "-p", `{"stringData":{"password":"rotated-by-hand"}}`)

	// This sops only notes that it was run.
	programs := t.TempDir()
	trace := filepath.Join(programs, "trace")
	check(t, os.WriteFile(filepath.Join(programs, "sops"), []byte("#!/bin/sh\ntouch "+trace+"\nexit 1\n"), 0o700))
	proxy := cluster.Proxy(t, "limited")
	e := start(t, dir, "KUBECONFIG="+proxy.Kubeconfig, "PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	e.open(app)
	e.wantDiagnostics(app)
	e.command("cantor.showOutput", nil, e.URI(app))
	if _, err := os.Stat(trace); err == nil || len(proxy.Calls()) > 0 {
		t.Fatal("sops was run, or the cluster asked, before the user wanted it")
	}

	e.command("cantor.showDrift", nil, e.URI(app), "prod")
	replicas := `^drift at 3: prod has 7 for webDeployment.spec.replicas, set by kubectl`
	image := `^drift at "registry.test/web:2": prod has "registry.test/web:hotfix"`
	password := `^drift at "correct-horse": prod has \(secret\) for`
	e.wantDiagnostics(app, replicas, image, password)
	if _, err := os.Stat(trace); err != nil {
		t.Error("the live system was read without the secrets")
	}

	// The rest stays on its lines while source is edited, and the cluster is not asked again.
	proxy.Calls()
	e.replace(app, "import", "// A comment.\nimport")
	e.act(app, `"registry.test/web:2"`, "Take the live webDeployment.spec.template")
	e.wantDiagnostics(app, replicas, password)
	e.act(app, "? 3", "Take the live webDeployment.spec.replicas")
	e.wantDiagnostics(app, password)
	wantText(t, e.texts[app], `"registry.test/web:hotfix"`, "? 7 : 1", "!rotated")
	e.command("cantor.hideDrift", nil, e.URI(app))
	e.wantDiagnostics(app)
	if calls := proxy.Calls(); len(calls) > 0 {
		t.Errorf("the cluster was asked again: %v", calls[0].URL)
	}
}

// TestNeovim uses the set-up of the manual.
func TestNeovim(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "editor.md"))
	check(t, err)
	setup := regexp.MustCompile("(?s)```lua\n(.*?)```").FindSubmatch(manual)[1]
	home := t.TempDir()
	check(t, os.WriteFile(filepath.Join(home, "init.lua"), setup, 0o600))
	session, err := filepath.Abs(filepath.Join("testdata", "session.lua"))
	check(t, err)
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "nvim"), "--headless", "-n", "-i", "NONE", "-u", filepath.Join(home, "init.lua"), "-l", session)
	cmd.Dir = unpack(t)
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	wantText(t, string(output), "marked: replicsa", "fixed: true", "shown: # Built by cantor for staging", "defined: 8080")
}
