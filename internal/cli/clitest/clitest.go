// Package clitest runs txtar scripts against the real command.
//
// Beside testscript's own commands, a script has:
//
//	exit N program args…     run a program and require that exit status
//	json file path want      require the JSON at a path, such as entries[name=web].fields[0].kind;
//	                         file may be stdout, path may end in .length, and want may be (none)
//	replace file old new     edit a file; old must be there
//	until pattern program…   run a program until its output matches
//	copydir from to          copy a folder, such as $REPO/examples/webapp
//	follow page [heading…]   run the commands of a page, such as docs/plan.md, and require the output that it shows
//
// UPDATE_SCRIPTS=1 rewrites the files that a failing cmp expects, and the output that a followed page shows.
package clitest

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/cmd/cantor/heap"
	"github.com/cantor-iac/cantor/internal/cli"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// Main is a package's TestMain. It puts cantor on the PATH of scripts and of the test itself,
// and after the tests calls each of stops, to end the servers that they share.
func Main(m testscript.TestingM, stops ...func()) {
	testscript.Main(suite{m, stops}, map[string]func(){"cantor": func() { os.Exit(cli.Main(heap.ExpectGarbage)) }})
}

// A suite stops servers from within Run, because testscript.Main exits without returning.
type suite struct {
	tests testscript.TestingM
	stops []func()
}

func (s suite) Run() int {
	for _, stop := range s.stops {
		defer stop()
	}
	return s.tests.Run()
}

// Run runs the scripts of params.Dir, or of testdata/script. No script can find the user's own credentials.
func Run(t *testing.T, params testscript.Params) {
	if params.Dir == "" && params.Files == nil {
		params.Dir = filepath.Join("testdata", "script")
	}
	params.UpdateScripts = updating()
	commands := map[string]func(*testscript.TestScript, bool, []string){
		"exit": requireExit, "json": requireJSON, "replace": replace, "copydir": copyDir, "until": until, "follow": follow,
	}
	maps.Copy(commands, params.Cmds)
	params.Cmds = commands
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("REPO", testenv.Root())
		env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
		env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
		env.Setenv("PATH", env.Getenv("PATH")+string(filepath.ListSeparator)+filepath.Join(testenv.Root(), ".tools", "bin"))
		if setup != nil {
			return setup(env)
		}
		return nil
	}
	testscript.Run(t, params)
}

func updating() bool { return os.Getenv("UPDATE_SCRIPTS") != "" }

func usage(ts *testscript.TestScript, ok bool, form string) {
	if !ok {
		ts.Fatalf("usage: %s", form)
	}
}

func requireExit(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) >= 2, "exit N program args…")
	if status := exitStatus(ts, args[1], args[2:]...); strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func exitStatus(ts *testscript.TestScript, program string, args ...string) int {
	err := ts.Exec(program, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

func requireJSON(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, len(args) == 3, "json file path want")
	v, err := value.DecodeJSON(ts.ReadFile(args[0]))
	ts.Check(err)
	found := Select(v, args[1])
	got := "(none)"
	if found.Defined() {
		got = found.JSON()
	}
	if matches := got == args[2] || found.Kind() == value.KindString && found.Str() == args[2]; matches == negated {
		ts.Fatalf("%s is %s; compared with %s", args[1], got, args[2])
	}
}

// Select follows a path of .key, [index], [key=text] and ["key"] steps.
func Select(v value.Value, path string) value.Value {
	for path = strings.TrimPrefix(path, "."); path != ""; path = strings.TrimPrefix(path, ".") {
		if path[0] != '[' {
			end := strings.IndexAny(path+".", ".[")
			if key := path[:end]; key == "length" && v.Container() {
				v = value.Number(len(v.Items()) + len(v.Fields()))
			} else {
				v = v.Get(key)
			}
			path = path[end:]
			continue
		}
		end := 1
		depth := 1
		for ; end < len(path) && depth > 0; end++ {
			depth += strings.Count(path[end:end+1], "[") - strings.Count(path[end:end+1], "]")
		}
		v = selectElement(v, path[1:end-1])
		path = path[end:]
	}
	return v
}

func selectElement(v value.Value, step string) value.Value {
	if key, err := strconv.Unquote(step); err == nil {
		return v.Get(key)
	}
	key, text, keyed := strings.Cut(step, "=")
	for i, item := range v.Items() {
		if keyed && Select(item, key).Text() == text || step == strconv.Itoa(i) {
			return item
		}
	}
	return value.Value{}
}

func replace(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 3, "replace file old new")
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o644))
}

func until(ts *testscript.TestScript, negated bool, args []string) {
	const patience = 2 * time.Minute
	usage(ts, !negated && len(args) >= 2, "until pattern program args…")
	pattern, err := regexp.Compile("(?m)" + args[0])
	ts.Check(err)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		_ = ts.Exec(args[1], args[2:]...)
		if pattern.MatchString(ts.ReadFile("stdout")) {
			return
		}
	}
	ts.Fatalf("the output never matched %s", args[0])
}

func copyDir(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 2, "copydir from to")
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}
