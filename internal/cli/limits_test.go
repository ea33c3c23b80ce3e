package cli_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// wantCapped runs a command line in dir, in 2 GiB of address space and two minutes, and requires a status and a message.
func wantCapped(t *testing.T, dir, command string, status int, want string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the cap on memory needs Linux")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", "ulimit -v 2097152; exec env "+command)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "AWS_EC2_METADATA_DISABLED=true", "GIT_CONFIG_NOSYSTEM=1"}
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status || !regexp.MustCompile(want).Match(out) {
		t.Errorf("%s: exit status %d, want %d and a message about %q:\n%.1500s", command, got, status, want, out)
	}
}

func TestSourcePastALimit(t *testing.T) {
	const emit = `; export const c = new ConfigMap({ data: a });`
	for name, c := range map[string]struct{ text, want string }{
		"endless loop":      {`while (true) {}`, "steps"},
		"endless catching":  {`for (;;) try { null.x } catch {}`, "steps"},
		"endless recursion": {`const f = (n) => [1].map(() => f(n + 1)); f(0)`, "calls nest deeper"},
		"doubling string":   {`let s = "x"; for (;;) s += s`, "string is longer"},
		"doubling list":     {`let a = [1]; for (;;) a = a.concat(a)`, "collection is larger"},
		"hoarded strings":   {`const all = []; for (let i = 0; ; i++) all.push("x".repeat(1e7) + i)`, "memory"},
		"hoarded objects":   {`let a = {}; for (;;) a = { a, b: {}, c: [] }`, "memory|steps"},
		"doubling tree":     {`let a = {}; for (let i = 0; i < 90; i++) a = { l: a, r: a }` + emit, "output passes the limit"},
		"many large":        {`const data = { a: "x".repeat(1e7) }; export const c = Array.from({ length: 99 }, () => new ConfigMap({ data }))`, "output passes the limit"},
		"many entities":     {`export const c = Array(3e5).fill(new ConfigMap({}))`, "entities"},
		"cycle":             {`const a = {}; a.a = a` + emit, "contains itself"},
		"deep value":        {`let a = {}; for (let i = 0; i < 1e5; i++) a = { a }` + emit, "nests deeper"},
		"deep source":       {"const a = " + strings.Repeat("[(", 200_000), "nest"},
		"long chain":        {"const a = 1" + strings.Repeat("+1", 500_000), "nest"},
		"long number":       {"const a = " + strings.Repeat("1", 2001), "2000 digits"},
		"large resource":    {`const a = { l: Array(6e5).fill(0), r: Array(6e5).fill(0) }` + emit, "resource is larger"},
		"large file":        {strings.Repeat(" ", 33<<20), "larger than the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := writeFiles(t, map[string]string{"a.ts": `import { ConfigMap } from "@intentius/chant-lexicon-k8s";` + "\n" + c.text})
			want := `a\.ts:.*(` + c.want + `)`
			if name == "hoarded objects" {
				want += "|ulimit -v" // with Go's own overhead, it reaches the cap and the build's limit at about the same time
			}
			wantCapped(t, dir, "cantor build --no-validate", 1, want)
		})
	}
}

// numbered repeats format, with each number below n.
func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// doubling returns a first line and n more, each of which is given its own number and the one before.
func doubling(first, format string, n int) string {
	for i := range n {
		first += fmt.Sprintf(format, i+1, i)
	}
	return first
}

func TestDataPastALimit(t *testing.T) {
	const (
		object   = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
		template = "AWSTemplateFormatVersion: 2010-09-09\nResources:\n"
		arm      = `{"$schema": "https://schema.management.azure.com/", "resources": `
	)
	manifests := []string{"import FILE", "apply -f FILE --yes", "update --crd FILE"}
	templates, params, workloads := manifests[:2], []string{"build --params-file FILE"}, []string{"workload validate FILE"}
	repeat := strings.Repeat
	armWith := func(expression string) string {
		return arm + `[{"type": "Microsoft.Network/routeTables", "apiVersion": "2024-05-01", "name": "[` + expression + `]"}]}`
	}
	for name, c := range map[string]struct {
		commands   []string
		text, want string
	}{
		"large.json":         {slices.Concat(manifests, params, workloads), repeat(" ", 33<<20), "larger than the limit of 32 MiB"},
		"deep.json":          {slices.Concat(manifests, params, workloads), repeat("[", 1<<19), "deeper than the limit of 200"},
		"wide.json":          {slices.Concat(manifests, params), "[" + repeat("0,", 15<<20) + "0]", "limit of 2000000 values"},
		"deep.yaml":          {manifests, repeat("- ", 1<<19), "deeper than the limit of 200"},
		"wide.yaml":          {manifests, object + "data: [" + repeat("a,", 15<<20) + "]", "limit of 1000000 entries"},
		"long.yaml":          {manifests[:1], repeat("---\n["+repeat("a,", 999)+"]\n", 15_000), "limit of 2000000 values"},
		"import.yaml":        {manifests[:1], object + "data: [" + repeat("a,", 500_000) + "]", "limit of 500000 values for one import"},
		"aliases.yaml":       {manifests, doubling(object+"a0: &a0 x\n", "a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]\n", 90), "aliases expand past the limit"},
		"aliased-text.yaml":  {manifests, object + "a: &a " + repeat("x", 1<<20) + "\nb: [" + repeat("*a,", 9999) + "]", "aliases expand past the limit"},
		"aliases-aws.yaml":   {templates, doubling(template+"  a0: &a0 x\n", "  a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]\n", 90), "aliases expand past the limit"},
		"resources-aws.yaml": {manifests[1:2], template + numbered(501, "  q%d: {Type: AWS::SQS::Queue}\n"), "501 resources.*limit is 500"},
		"outputs-aws.yaml":   {manifests[1:2], template + "  q: {Type: AWS::SQS::Queue}\nOutputs:\n" + numbered(201, "  o%d: {Value: a}\n"), "201 outputs.*limit is 200"},
		"large-aws.yaml":     {manifests[1:2], template + "  q: {Type: AWS::SQS::Queue, Metadata: {a: " + repeat("x", 1<<20) + "}}", "size limit is 1 MB"},
		"name-aws.yaml":      {manifests[1:2], template + "  " + repeat("q", 256) + ": {Type: AWS::SQS::Queue}", "at most 255"},
		"deep-arm.json":      {templates, arm + repeat("[", 1<<19), "deeper than the limit of 200"},
		"wide-arm.json":      {templates, arm + "[" + repeat("0,", 15<<20) + "0]}", "limit of 2000000 values"},
		"numbers.json":       {manifests, "[" + repeat("0,", 200_000) + "0]", "not a Kubernetes object"},
		"faults.yaml":        {manifests[1:2], object + numbered(300, "k%d: 1\n"), "and 100 more"},
		"long-arm.json":      {manifests[1:2], armWith("'" + repeat("a", 24576) + "'"), "limit of 24576 characters"},
		"nested-arm.json":    {manifests[1:2], armWith(repeat("trim(", 201) + "'a'" + repeat(")", 201)), "deeper than the limit of 200"},
		"large.toml":         {workloads, repeat(" ", 2<<20), "larger than the limit of 1 MiB"},
		"deep.toml":          {workloads, "a = " + repeat("[", 1<<19), "deeper than the limit of 200"},
		"nested.toml":        {workloads, "a = " + repeat("[{a = ", 101) + "1" + repeat("}]", 101), "deeper than the limit of 200"},
		"dotted.toml":        {workloads, repeat("a.", 500_000) + "a = 1", "deeper than the limit of 200"},
		"wide.toml":          {workloads, numbered(100_000, "k%d=1\n"), "limit of 20000 keys"},
		"attempts.op.ts":     {[]string{"run x"}, opWith(`{ ...shell("true"), retry: { attempts: 1001 } }`), "from 1 to 1000"},
		"timeout.op.ts":      {[]string{"run x"}, opWith(`{ ...shell("true"), timeout: "3651d" }`), "between 1ms and 3650d"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := writeFiles(t, map[string]string{name: c.text, "chant.config.json": `{"lexicons": ["k8s"]}`})
			for _, command := range c.commands {
				wantCapped(t, dir, "cantor "+strings.Replace(command, "FILE", name, 1), 1, c.want)
			}
		})
	}
}

func TestImportOfManyRefusedObjects(t *testing.T) {
	const object = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "same"}}`
	dir := writeFiles(t, map[string]string{"a.json": `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Repeat(object+",", 49_999) + object + "]}"})
	wantCapped(t, dir, "cantor import a.json", 0, "50000 resources")
}

func opWith(step string) string {
	return `import { Op, httpCheck, phase, shell } from "@intentius/chant/op"; export default Op({ name: "x", phases: [phase("A", [` + step + `])] });`
}

func TestRecordsPastALimit(t *testing.T) {
	const journal, releases = ".chant/runs/x/000001.jsonl", "prod/releases.jsonl"
	dir := writeFiles(t, map[string]string{"x.op.ts": opWith(`shell("true")`), "chant.config.json": "{}", journal: "", releases: ""})
	for _, name := range []string{journal, releases} {
		if err := os.Truncate(filepath.Join(dir, name), 257<<20); err != nil {
			t.Fatal(err)
		}
	}
	wantCapped(t, dir, "cantor run status x", 1, "journal is larger than the limit of 256 MiB")
	wantCapped(t, dir, `sh -c "git init -qb chant/lifecycle && git -c core.compression=1 add prod && git -c user.name=a -c user.email=a@localhost commit -qm a"`, 0, "")
	wantCapped(t, dir, "cantor components status prod", 1, "releases.jsonl on chant/lifecycle is larger than the limit of 256 MiB")
}
