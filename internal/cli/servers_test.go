package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func silent(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // only then does a server notice that the client has gone
	<-r.Context().Done()
}

func stalling(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, "{")
	_ = http.NewResponseController(w).Flush()
	silent(w, r)
}

func endless(w http.ResponseWriter, _ *http.Request) {
	for spaces := []byte(strings.Repeat(" ", 1<<20)); ; {
		if _, err := w.Write(spaces); err != nil {
			return
		}
	}
}

// clients holds a project for each of cantor's clients, a command that uses it, and the status with which that gives up.
// HOST stands for the server.
var clients = map[string]struct {
	files   map[string]string
	command string
	status  int
}{
	"kubernetes": {map[string]string{
		"a.ts":         `import { ConfigMap } from "@intentius/chant-lexicon-k8s"; export const a = new ConfigMap({});`,
		".kube/config": `{clusters: [{name: a, cluster: {server: "http://HOST"}}], contexts: [{name: a, context: {cluster: a}}], current-context: a}`,
	}, "cantor plan --detailed-exitcode", 3},
	"aws": {map[string]string{
		"a.ts": `import { Queue } from "@intentius/chant-lexicon-aws"; export const a = new Queue({});`,
	}, "AWS_ENDPOINT_URL=http://HOST AWS_REGION=us-east-1 AWS_ACCESS_KEY_ID=a AWS_SECRET_ACCESS_KEY=a cantor plan prod --detailed-exitcode", 3},
	"azure": {map[string]string{
		"a.ts":              `import { RouteTable } from "@intentius/chant-lexicon-azure"; export const a = new RouteTable({});`,
		"chant.config.json": `{"azure": {"profiles": {"prod": {"subscription": "00000000-0000-0000-0000-000000000000", "endpoint": "http://HOST"}}}}`,
	}, "cantor plan prod --detailed-exitcode", 3},
	"httpCheck": {map[string]string{
		"x.op.ts": opWith(`{ ...httpCheck("http://HOST", { contains: "ok" }), retry: { attempts: 1 } }`),
	}, "cantor run x", 1},
	"lookups": {map[string]string{
		"chant.config.json": `{"workload": {"tailscale": {"endpoint": "http://HOST"}}}`,
		"a.toml": `name = "a"
			tier = "private"
			image = "HOST/app:1@sha256:` + strings.Repeat("1", 64) + `"
			replicas = 1
			restart_policy = "always"
			resources = { memory_mb = 1, cpu_millis = 1 }
			stop_policy = { signal = 15, grace_period = 1 }
			expose = { mesh = { identity = "a", ports = [80] }, operator = { tailscale_tag = "tag:a", port = 80 } }`,
	}, "TAILSCALE_API_KEY=a cantor workload validate a.toml --env prod", 1},
	"git": {map[string]string{
		".git/HEAD": "ref: refs/heads/main\n", ".git/refs/.keep": "", ".git/objects/.keep": "", ".git/config": "[remote \"origin\"]\nurl = http://HOST/a.git\n",
	}, "cantor components release prod --component a --digest sha256:0 --git-sha 0 --run-id 1 --actor a", 0},
}

func wantFromServer(t *testing.T, client string, server http.HandlerFunc, limit, want string) {
	t.Helper()
	t.Parallel()
	s := httptest.NewServer(server)
	defer s.Close()
	defer s.CloseClientConnections()
	c, files := clients[client], map[string]string{}
	bind := strings.NewReplacer("HOST", s.Listener.Addr().String()).Replace
	for name, text := range c.files {
		files[name] = bind(text)
	}
	wantCapped(t, writeFiles(t, files), "CANTOR_REQUEST_TIMEOUT="+limit+" "+bind(c.command), c.status, want)
}

func TestServerPastALimit(t *testing.T) {
	const timedOut = `timed out after 100ms \(CANTOR_REQUEST_TIMEOUT`
	for client := range clients {
		want := timedOut
		if client == "lookups" {
			want = "(?s)field image: [^\n]*" + timedOut + ".*tailscale_tag: [^\n]*" + timedOut
		}
		t.Run("silent "+client, func(t *testing.T) { wantFromServer(t, client, silent, "100ms", want) })
		t.Run("stalling "+client, func(t *testing.T) { wantFromServer(t, client, stalling, "100ms", timedOut) })
	}
	for _, client := range []string{"kubernetes", "aws", "azure"} {
		t.Run("endless "+client, func(t *testing.T) {
			wantFromServer(t, client, endless, "1m", "the answer is larger than the limit of 256 MiB")
		})
	}
}

// projectWithPlugin returns a project whose cluster is silent, and whose credential plugin is a shell script.
func projectWithPlugin(t *testing.T, script string) (dir string) {
	server := httptest.NewTLSServer(http.HandlerFunc(silent))
	t.Cleanup(server.Close)
	return writeFiles(t, map[string]string{
		"a.ts": clients["kubernetes"].files["a.ts"],
		".kube/config": `{clusters: [{name: a, cluster: {server: "` + server.URL + `"}}], contexts: [{name: a, context: {cluster: a, user: a}}], current-context: a,
  users: [{name: a, user: {exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: sh, args: [-c, "` + script + `"]}}}]}`,
	})
}

func TestCredentialPluginThatNeverEnds(t *testing.T) {
	dir := projectWithPlugin(t, "while echo; do sleep 0.1; done")
	wantCapped(t, dir, "CANTOR_REQUEST_TIMEOUT=100ms cantor plan", 1, "timed out after 100ms")
}

func TestCredentialPluginThatFailsRunsOnce(t *testing.T) {
	for _, command := range []string{"cantor plan", "cantor plan --chart " + filepath.Join(testenv.Root(), "examples", "chart", "cache") + " --release cache"} {
		dir := projectWithPlugin(t, "echo run >> runs; exit 1")
		wantCapped(t, dir, command, 1, "no-credentials")
		if runs, err := os.ReadFile(filepath.Join(dir, "runs")); string(runs) != "run\n" {
			t.Errorf("%s: the plugin's runs are %q (%v), want one", command, runs, err)
		}
	}
}

func TestRequestTimeoutMustBeATime(t *testing.T) {
	for _, text := range []string{"30", "0s", "-1s"} {
		wantCapped(t, t.TempDir(), "CANTOR_REQUEST_TIMEOUT="+text+" cantor plan", 1, "must be a length of time")
	}
}
