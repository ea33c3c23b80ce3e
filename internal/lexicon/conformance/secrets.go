package conformance

import (
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Texts that nothing but build may show.
const (
	planted = "pl4nted-Secret-one"
	rotated = "pl4nted-Secret-two"
)

var (
	login        = Thing{Name: "login", Text: planted, Secret: true}
	rotatedLogin = Thing{Name: "login", Text: rotated, Secret: true}
)

// wantNoSecret searches text for the planted secrets, in plain and at each alignment of base64.
func (t *trial) wantNoSecret(text string) {
	t.Helper()
	for _, secret := range []string{planted, rotated} {
		forms := []string{secret}
		for skip := range 3 {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(secret[skip:skip+15])))
		}
		if i := slices.IndexFunc(forms, func(form string) bool { return strings.Contains(text, form) }); i >= 0 {
			t.Fatalf("the output shows the secret %s", forms[i])
		}
	}
}

// search runs commands for what they print, which must be something.
func (t *trial) search(status int, commands ...string) {
	t.Helper()
	for _, command := range commands {
		r := t.command(strings.Fields(command)...)
		r.err = r.Start()
		if t.await(r); status != anyStatus && t.status != status {
			t.Fatalf("%s exits %d, want %d", command, t.status, status)
		} else if r.stdout.Len() == 0 && (status == anyStatus || r.stderr.Len() == 0) {
			t.Fatalf("%s printed nothing to search", command)
		}
	}
}

// searchFolder searches every file in a folder of the project, one of which must mention what holds the secret.
func (t *trial) searchFolder(name string) {
	t.Helper()
	var all strings.Builder
	t.must(filepath.WalkDir(filepath.Join(t.dir, name), func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		all.Write(text)
		return err
	}))
	if t.wantNoSecret(all.String()); !strings.Contains(all.String(), login.Name) {
		t.Fatalf("nothing in %s is about %s:\n%s", name, login.Name, &all)
	}
}

func (t *trial) git(args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", t.dir, "-c", "user.name=suite", "-c", "user.email=suite@localhost"}, args...)...).Output()
	t.must(err)
	return string(out)
}

// keepsSecrets changes a secret in source, and reads every report and record.
func keepsSecrets(t *trial) {
	t.git("init", "-q")
	t.deploy(alpha, login)
	t.Edit("alpha", "drifted")
	t.declare(alpha, rotatedLogin)
	t.write("src/app.component.ts", `export const app = { name: "app", dependsOn: [], deploy: [], liveNames: ["alpha", "login"] };`)
	t.search(anyStatus, "plan", "plan --json", "plan --report markdown", "plan --report html", "plan --report gitlab-mr",
		"explain", "explain --json", "reconcile", "reconcile --json", "graph --detail 3", "graph --format html", "list", "lint", "lint --format sarif",
		"lifecycle snapshot", "lifecycle diff --live --update-baseline")
	t.search(0, "components release --component app --digest sha256:0 --git-sha 0 --run-id 1 --actor suite", "components status --live", "components status --live --json")
	t.search(1, "apply", "destroy")
	t.search(anyStatus, "apply --dry-run", "apply --yes --force-conflicts", "lifecycle snapshot", "lifecycle show --json")
	t.wantNoSecret(t.git("log", "-p", "chant/lifecycle"))

	t.search(0, "import --from prod --name alpha --name login -o imported")
	t.searchFolder("imported")
	t.must(os.RemoveAll(filepath.Join(t.dir, "imported")))
	t.search(0, "destroy --yes --allow-data-loss")
}

// keepsSecretsInRuns rotates a secret through an Op with a gate: first against a target that
// refuses each write and quotes it, and then against one that takes it.
func keepsSecretsInRuns(t *trial) {
	t.deploy(alpha, login)
	t.declare(Thing{Name: "alpha", Text: "edited"}, rotatedLogin)
	tool := map[string]string{"k8s": "kubectl", "aws": "cloudformation", "azure": "arm"}[t.entry(t.cantor(0, "plan"), "alpha").Get("lexicon").Str()]
	t.write("deploy.op.ts", fmt.Sprintf(`import { Op, activity, gate, lifecyclePlan, phase } from "@intentius/chant/op";
		const apply = { ...activity("nativeApply", { target: %q, env: "prod", deleteMode: "gated" }), retry: { attempts: 1 } };
		export default Op({ name: "deploy", phases: [phase("Plan", [lifecyclePlan("prod")]), phase("Approve", [gate("go")]), phase("Apply", [apply])] });`, tool))
	run := func(status int) {
		t.search(4, "run deploy", "run deploy --json")
		t.search(0, "run status deploy", "run status deploy --json", "run signal deploy go --actor suite")
		t.search(status, "run deploy")
		t.search(anyStatus, "run status deploy", "run status deploy --json", "run log deploy", "run log deploy --json", "run list", "run list --json")
	}
	remove := t.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if body := peek(r); t.Writes(r, body) {
			t.Refuse(w, r, Invalid, "this is not valid: "+body)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	run(1)
	remove()
	run(0)
	t.wantLive("alpha", "edited")
	t.searchFolder(".chant")
}

// peek returns the body of a request, and leaves it to be read again.
func peek(r *http.Request) string {
	body, _ := io.ReadAll(r.Body) // a killed command may leave it short
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	return string(body)
}
