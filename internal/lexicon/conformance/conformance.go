// Package conformance is the one suite that every lexicon passes. It runs the
// real command, and judges writes and deletes by what the target received,
// never by what the command reports.
//
// A lexicon's test package needs clitest.Main as its TestMain, and calls [Run].
package conformance

import (
	"bytes"
	"cmp"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// A Thing is a resource, of a type that the target chooses, with one field of text.
type Thing struct {
	Name       string // its entity name, and the end of its live name: lower-case letters
	Text       string
	Protected  bool // it carries the protect marker
	StoresData bool // it is of a type whose deletion loses data; its text is never read
	Secret     bool // it is of a type whose text is a secret, and is never read
}

// A Target is one empty place to deploy to: a namespace, a stack, a resource group.
// It serves any listing of two things or more in pages.
type Target interface {
	// Env returns the variables with which the command reaches the target.
	Env() []string
	// Project returns the files of a project that declares things, by path. Its
	// config names owner, and binds every environment to this same place. Each
	// Text is a string literal in double quotes.
	Project(owner plan.Owner, things []Thing) map[string]string

	// Read returns a thing's live text.
	Read(name string) (text string, exists bool)
	// Edit changes a thing's text behind the command's back.
	Edit(name, text string)
	// Plant creates somebody else's thing, with a copy of the markers of the thing called like.
	Plant(name, like string)
	// Disown marks a thing as another stack's. Where all things can only change
	// hands together, it returns a function that gives them back.
	Disown(name string) (giveBack func())
	// Traffic returns what the command has sent since the last call: the number
	// of requests that change something, and the things that they deleted.
	Traffic() (writes int, deleted []string)
	// Outage makes every later request fail.
	Outage()

	// Intercept puts handle before the target, as [testenv.Gate.Intercept] does.
	Intercept(handle testenv.Interceptor) (remove func())
	// Writes reports whether a request changes something.
	Writes(r *http.Request, body string) bool
	// Refuse answers a request as the real service would.
	Refuse(w http.ResponseWriter, r *http.Request, how Refusal, message string)
}

// A Piecemeal target takes a request for each thing, and not one for all.
type Piecemeal interface {
	// Subject returns the name of the thing that a request changes, or "". cantor's own locks and records are no things.
	Subject(r *http.Request) string
}

// An Owning target deletes a thing with its owner.
type Owning interface{ Attach(name, owner string) }

// A Locking target has locks that outlive a command which is killed.
type Locking interface{ ExpireLocks() }

// Run runs the suite. Each case opens a target of its own.
func Run(t *testing.T, open func(t *testing.T) Target) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.run(&trial{T: t, Target: open(t), dir: t.TempDir(), owner: plan.Owner{Stack: "suite-" + c.name, Env: "prod"}})
		})
	}
}

type trial struct {
	*testing.T
	Target
	dir   string
	owner plan.Owner
	files map[string]string
	env   []string // beside the target's

	status int         // of the last command
	last   value.Value // what it printed
}

func (t *trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t *trial) declare(things ...Thing) {
	t.Helper()
	for name := range t.files {
		t.must(os.Remove(filepath.Join(t.dir, name)))
	}
	t.files = t.Project(t.owner, things)
	for name, text := range t.files {
		t.write(name, text)
	}
}

func (t *trial) write(name, text string) {
	t.Helper()
	t.must(os.MkdirAll(filepath.Dir(filepath.Join(t.dir, name)), 0o755))
	t.must(os.WriteFile(filepath.Join(t.dir, name), []byte(text), 0o644))
}

// deploy declares and applies things, and forgets the traffic.
func (t *trial) deploy(things ...Thing) {
	t.Helper()
	t.declare(things...)
	t.cantor(0, "apply", "--yes")
	t.Traffic()
}

const anyStatus = -1

// A run is one command.
type run struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	err            error // from Start
}

func (t *trial) command(args ...string) *run {
	r := &run{Cmd: exec.CommandContext(t.Context(), "cantor", args...)}
	r.Dir = t.dir
	r.Stdout = &r.stdout
	r.Stderr = &r.stderr
	r.Env = slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.dir, "AWS_EC2_METADATA_DISABLED=true"}, t.Env(), t.env)
	return r
}

func (t *trial) prepare(args ...string) *run { return t.command(append(args, "--json")...) }

// await waits for a command that has been started. Whatever it printed must hold no secret.
func (t *trial) await(r *run) {
	t.Helper()
	t.must(r.err)
	if err := r.Wait(); r.ProcessState == nil {
		t.must(err)
	}
	t.status = r.ProcessState.ExitCode()
	t.Logf("%s: exit %d\n%s%s", strings.Join(r.Args, " "), t.status, &r.stderr, &r.stdout)
	t.wantNoSecret(r.stderr.String() + r.stdout.String())
}

// finish requires a command's exit status, and returns the JSON that it printed.
func (t *trial) finish(r *run, status int) value.Value {
	t.Helper()
	if t.await(r); status != anyStatus && t.status != status {
		t.Fatalf("exit status %d, want %d", t.status, status)
	}
	t.last = (value.Value{})
	if r.stdout.Len() > 0 {
		var err error
		t.last, err = value.DecodeJSON(r.stdout.Bytes())
		t.must(err)
	}
	return t.last
}

// cantor runs a command with --json.
func (t *trial) cantor(status int, args ...string) value.Value {
	t.Helper()
	r := t.prepare(args...)
	r.err = r.Start()
	return t.finish(r, status)
}

func (t *trial) entry(p value.Value, name string) value.Value {
	t.Helper()
	for _, e := range p.Get("entries").Items() {
		if e.Get("name").Str() == name || strings.HasSuffix(e.Get("id").Str(), name) {
			return e
		}
	}
	t.Fatalf("the plan has no entry for %s", name)
	return value.Value{}
}

func (t *trial) want(v value.Value, key, want string) {
	t.Helper()
	if got := v.Get(strings.Split(key, ".")...).Text(); got != want {
		t.Fatalf("%s is %q, want %q, in %s", key, got, want, v.JSON())
	}
}

// wantOutcome requires that a thing is in exactly one list of a result, and returns its row.
func (t *trial) wantOutcome(result value.Value, name, list string) (row value.Value) {
	t.Helper()
	var lists []string
	for _, f := range result.Fields() {
		for _, item := range f.Value.Items() {
			if strings.HasSuffix(item.Get("name").Str(), name) {
				lists = append(lists, f.Key)
				row = item
			}
		}
	}
	if len(lists) != 1 || lists[0] != cmp.Or(list, lists[0]) {
		t.Fatalf("%s is in the lists %q, want it once, in %q", name, lists, list)
	}
	return row
}

func (t *trial) wantDeleted(names ...string) {
	t.Helper()
	_, deleted := t.Traffic()
	if slices.Sort(deleted); !slices.Equal(deleted, names) {
		t.Fatalf("the target received deletes of %q, want %q", deleted, names)
	}
}

func (t *trial) wantNoWrites() {
	t.Helper()
	if writes, deleted := t.Traffic(); writes > 0 || len(deleted) > 0 {
		t.Fatalf("the target received %d writes, and deletes of %q; want none", writes, deleted)
	}
}

func (t *trial) wantLive(name, want string) {
	t.Helper()
	if text, exists := t.Read(name); !exists || text != want {
		t.Fatalf("%s is %q (exists: %v), want %q", name, text, exists, want)
	}
}
