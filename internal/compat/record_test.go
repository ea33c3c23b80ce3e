//go:build unix

package compat

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
)

// masks cover what differs from one run to the next, and nothing else.
var masks = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?(\.\d+)?(Z|[+-]\d\d:\d\d)?`), "<time>"},
	{regexp.MustCompile(`\b\d{8}-\d{6}-[a-z0-9]{4}\b`), "<run>"},
	{regexp.MustCompile(`127\.0\.0\.1:\d+`), "127.0.0.1:<port>"},
	{regexp.MustCompile(`\b[0-9a-f]{8}-[0-9a-f]{4}-[1-8][0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}\b`), "<uuid>"},
	{regexp.MustCompile(`\b[0-9a-f]{40}\b`), "<commit>"},
	{regexp.MustCompile(`commit [0-9a-f]{12}\b`), "commit <commit>"},
	{regexp.MustCompile(`(?m)^[0-9a-f]{12}  `), "<commit>      "},
	{regexp.MustCompile(`\b1000000000\d\d\b`), "<account>"},
}

// record is "record program args…". It runs a program, and appends its
// command line, stdout, stderr and exit status to $WORK/transcript.
func record(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: record program args…")
	}
	status := 0
	err := ts.Exec(args[0], args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}

	output := ts.ReadFile("stdout")
	if stderr := clitest.WithoutHeartbeats(ts.ReadFile("stderr")); stderr != "" {
		output += "[stderr]\n" + stackProgressLast(stderr)
	}
	output = strings.ReplaceAll(output, ts.Getenv("WORK"), "$WORK")
	for _, mask := range masks {
		output = mask.pattern.ReplaceAllString(output, mask.with)
	}

	transcript, err := os.OpenFile(ts.Getenv("WORK")+"/transcript", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	ts.Check(err)
	_, err = fmt.Fprintf(transcript, "$ %s\n%s[exit %d]\n\n", strings.Join(args, " "), output, status)
	ts.Check(errors.Join(err, transcript.Close()))
}

// stackProgressLast gives one order to the progress of a CloudFormation stack and of another target, which are applied at once.
func stackProgressLast(stderr string) string {
	var stack, others strings.Builder
	for line := range strings.Lines(stderr) {
		if strings.HasPrefix(line, "stack ") {
			stack.WriteString(line)
		} else {
			others.WriteString(line)
		}
	}
	return others.String() + stack.String()
}
