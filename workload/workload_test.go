package workload_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cantor-iac/cantor/internal/support/testenv"
	"github.com/cantor-iac/cantor/workload"
)

func check(name, text string) workload.Report {
	document, report := workload.Parse(name, []byte(text))
	if document != nil {
		return document.Shape()
	}
	return report
}

func paths(problems []workload.Problem) string {
	var found []string
	for _, p := range problems {
		found = append(found, p.Path)
	}
	return strings.Join(found, ", ")
}

func TestFixtures(t *testing.T) {
	dir := testenv.Shared(t, "workload", "fixtures")
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(row, "\t")
		text, err := os.ReadFile(filepath.Join(dir, cells[0]))
		report := check(cells[0], string(text))
		got := report.Errors
		if cells[1] == "ok" {
			got = report.Warnings
		}
		if err != nil || report.OK() != (cells[1] == "ok") || paths(got) != strings.TrimPrefix(cells[2], "-") {
			t.Errorf("%s: %v %v, want %s at %s", cells[0], err, report, cells[1], cells[2])
		}
	}
}

var base = []string{
	`name = "a"`, `tier = "private"`, `image = "a:1@sha256:ab"`, `replicas = 1`, `restart_policy = "always"`,
	`resources = { memory_mb = 64, cpu_millis = 0 }`, `stop_policy = { signal = 15, grace_period = 10 }`, `expose.mesh = { identity = "a.b", ports = [] }`,
}

// with returns a valid file in which lines replace those of the same key.
func with(lines ...string) string {
	key := func(line string) string { return strings.Fields(line)[0] }
	kept := slices.DeleteFunc(slices.Clone(base), func(b string) bool {
		return slices.ContainsFunc(lines, func(l string) bool { return key(l) == key(b) })
	})
	return strings.Join(append(kept, lines...), "\n") + "\n"
}

var hash = strings.Repeat("aB", 32)

var files = []struct{ text, errors, warnings string }{
	{with(), "", ""},
	{"\uFEFF" + strings.ReplaceAll(with(`kind = "container"`, `schema_version = "v1"`), "\n", "\r\n"), "", ""},
	{with(`secrets = [{ source.cluster.name = "s", target.env_var.name = "1A" }, { source.cluster.name = "s", target.file = { path = "p", mode = 0o400 } }]`,
		`expose.public = { hostname = "h", port = 1, tls = "cf_managed" }`, `replicas = 101`, `name = "a-"`, `tier = "edge"`, `image = "a:@sha256:ab"`,
		`volumes = [{ source.bind.host_path = "/", target = "/", read_only = true }]`, `expose.operator = { tailscale_tag = "tag:", port = 1 }`,
		`expose.mesh = { identity = "a..b", ports = ["x", 0, { name = "x", port = 2 }, 0, "sixteen-letters-"] }`, `restart_policy = "never"`),
		"name, expose.mesh.identity, expose.operator.tailscale_tag, replicas, image.tag, volumes[0].source, expose.mesh.ports[2], expose.mesh.ports[3], " +
			"expose.mesh.ports[4], expose.public.port (1), secrets[0].target.name, secrets[1].target.path",
		"tier, expose.mesh.ports[0], expose.mesh.ports[4], restart_policy"},
	{with(`restart_policy = "never"`, `annotations."yah.forge" = "true"`), "", ""},
	{with(`stop_policy = { signal = 15, grace_period = 9223372036854775807 }`,
		`healthcheck = { probe.exec.argv = [], interval = 1, timeout = 1, initial_delay = 9223372036854775807, failure_threshold = 1 }`), "", "healthcheck.initial_delay"},
	{with(`replicas = 1.0`, `stop_policy = { signal = 2147483648, grace_period = "5s" }`, `restart_policy = "Always"`, `image = "a:1"`, `resources = { memory_mb = -1 }`),
		"image, replicas, resources.memory_mb, resources.cpu_millis, restart_policy, stop_policy.signal, stop_policy.grace_period", ""},
	{with(`expose.mesh = { identity = "a", ports = [65536, { name = "h", number = 1 }] }`, `replica = 1`), "expose.mesh.ports[0]", "expose.mesh.ports[1].number, replica"},
	{with(`env = [{ name = "A", value = "x" }, { name = "B", value = { literal.value = "", from_secret = {} } }]`), "env[0].value, env[1].value", ""},
	{`kind = "almanac"`, "kind", ""},
	{"kind = \"container\"\nname = \"Any Name\"\nbuild = {}\nrun.mounts = [{ host = \".\", container = \"/\" }]", "", ""},
	{"kind = \"static-asset\"\naliases = { z = \"no\", \"a.b\" = \"no\", ok = \"f\" }\n[[asset]]\nfilename = \"f\"\nblake3 = \"" + hash + "\"", "asset[0].source, aliases[a.b], aliases[z]", ""},
	{"kind = \"static-asset\"\n[[asset]]\nfilename = \"f\"\nblake3 = \"ab\"\nderive.fetch = { url = \"u\", blake3 = \"" + hash + "\", license = \"gpl\" }", "asset[0].blake3, asset[0].derive.fetch.license", ""},
	{`{"name": "a", "tier": "infra", "image": "a@sha256:a", "replicas": 0, "workdir": null, "env": null, "restart_policy": {"always": null},
	  "resources": {"memory_mb": 1, "cpu_millis": 1}, "stop_policy": {"signal": 1, "grace_period": 18446744073709551615}, "expose": {"mesh": {"identity": "a", "ports": []}}}`, "env", ""},
}

func TestProblemsComeInRuleOrder(t *testing.T) {
	for _, f := range files {
		if report := check("w", f.text); paths(report.Errors) != f.errors || paths(report.Warnings) != f.warnings {
			t.Errorf("%s\n got %v\nwant errors at %q and warnings at %q", f.text, report, f.errors, f.warnings)
		}
	}
}

func TestUnreadableFiles(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\na = 2":                       "2 .*already defined",
		"a = 1\n\nb = [":                     "3 ",
		"{\n\"a\": }":                        "2 ",
		"\xff\xfea\x00":                      "0 .*UTF-8",
		strings.Repeat("#", 2<<20):           "0 .*limit",
		"a = " + strings.Repeat("[", 900000): "1 ",
	} {
		report := check("w", text)
		line, part, _ := strings.Cut(want, " ")
		if len(report.Errors) != 1 || fmt.Sprint(report.Errors[0].Position.Line) != line || !strings.Contains(report.Errors[0].Message, strings.TrimPrefix(part, ".*")) {
			t.Errorf("%.20q gives %.200v, want %s", text, report.Errors, want)
		}
	}
}

func TestParseImage(t *testing.T) {
	for text, want := range map[string]string{
		"nginx":               "docker.io library/nginx latest",
		"team/app:2":          "docker.io team/app 2",
		"localhost/app":       "localhost app latest",
		"reg.test:5000/a/b":   "reg.test:5000 a/b latest",
		"reg.test:5000/a:1:2": "reg.test:5000 a 1:2",
	} {
		if image, err := workload.ParseImage(text + "@sha256:Ab"); err != nil || fmt.Sprint(image.Registry, " ", image.Repository, " ", image.Tag) != want {
			t.Errorf("%s gives %#v, %v; want %s", text, image, err, want)
		}
	}
}

type brokenDirectory struct{}

func (brokenDirectory) Peer(context.Context, string) (*workload.Peer, error) {
	return nil, os.ErrPermission
}

func TestMesh(t *testing.T) {
	for _, c := range []struct {
		ports, name string
		want        workload.Want
		text        string
		err         error
	}{
		{`[]`, "", workload.WantHost, "a.b", nil},
		{`[]`, "", workload.WantPort, "", workload.ErrNoPorts},
		{`[]`, "http", workload.WantPort, "", workload.ErrNoSuchPort},
		{`[80]`, "http", workload.WantURL, "http://a.b:80", nil},
		{`[{ name = "grpc", port = 7 }]`, "", workload.WantPort, "7", nil},
		{`[{ name = "grpc", port = 7 }]`, "http", workload.WantPort, "", workload.ErrNoSuchPort},
		{`[81, { name = "http", port = 80 }]`, "", workload.WantPort, "80", nil},
		{`[81, 80]`, "", workload.WantURL, "", workload.ErrAmbiguousPort},
		{`[81, 80]`, "80", workload.WantPort, "80", nil},
		{`[81, "http"]`, "", workload.WantPort, "", workload.ErrNoNumber},
	} {
		document, _ := workload.Parse("w", []byte(with(`expose.mesh = { identity = "a.b", ports = `+c.ports+` }`)))
		lookup := workload.MeshLookup{Identity: "a.b", Want: c.want}
		if c.name != "" {
			lookup.PortName = &c.name
		}
		if text, err := lookup.Resolve(t.Context(), workload.Peers{document.Container.Peer()}); text != c.text || !errors.Is(err, c.err) {
			t.Errorf("%s of %q in %s gives %q, %v; want %q, %v", c.want, c.name, c.ports, text, err, c.text, c.err)
		}
	}

	env := []workload.EnvVar{{Name: "L", Literal: new("$(x)")}, {Name: "S", FromSecret: &workload.SecretKey{}}, {Name: "M", FromMesh: &workload.MeshLookup{Identity: "p", Want: workload.WantHost}}}
	resolved, err := workload.ResolveEnv(t.Context(), env, workload.Peers{{Identity: "p"}})
	if diff := cmp.Diff([]workload.EnvVar{env[0], env[1], {Name: "M", Literal: new("p")}}, resolved); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
	if _, err := workload.ResolveEnv(t.Context(), env, workload.Peers{}); !errors.Is(err, workload.ErrNotDeployed) {
		t.Errorf("a missing peer gives %v", err)
	}
	if _, err := workload.ResolveEnv(t.Context(), env, brokenDirectory{}); !errors.Is(err, workload.ErrLookup) || errors.Is(err, workload.ErrNotDeployed) {
		t.Errorf("a failed lookup gives %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range files {
		f.Add(file.text)
	}
	f.Add("[[a.b]]\nc = 1979-05-27\n[a.b.d]\ne = [+nan, { f.g = true }]\n[[a.b]]")
	f.Fuzz(func(t *testing.T, text string) {
		report := check("w", text)
		for _, p := range slices.Concat(report.Errors, report.Warnings) {
			if at := p.Position; p.Message == "" || at.Start < 0 || at.Start > at.End || at.End > len(text) {
				t.Fatalf("problem out of place: %#v", p)
			}
		}
	})
}
