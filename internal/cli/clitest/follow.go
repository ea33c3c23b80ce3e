package clitest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/support/testenv"
)

var (
	// part finds a heading, or a fenced block with its language.
	part = regexp.MustCompile("(?ms)^#+ ([^\n]+)$|^```(\\w*)\n(.*?)^```$")
	// exchange finds a command with its continued lines. What it prints lasts until the next.
	exchange = regexp.MustCompile(`(?m)^\$ ((?:.*[\\|]\n)*.*)\n`)
	// fileName finds the comment with which a block says that it is a whole file.
	fileName = regexp.MustCompile(`^(?://|#) ([\w./-]+\.\w+)\n`)

	heartbeat = regexp.MustCompile(`(?m)^\d+ of \d+ resources done\n`)
)

// follow does what a page of the manual tells its reader to do, in all of the page or under the given headings.
//
//   - In a console block it runs each line that starts with "$ ", and compares both streams with the lines below.
//     There "…" stands for any text, and on a line of its own for any lines. A command must succeed, unless the next is "echo $?".
//   - A block that starts with a file's name, as a comment, is written to that file.
//   - A diff block that starts with "--- file" is applied to it.
//
// Other blocks are for reading only. UPDATE_SCRIPTS=1 replaces output that no longer matches with all that
// was printed: put "…" back for ports, hashes and whatever else differs from run to run.
func follow(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) >= 1, "follow page [heading…]")
	r := reader{ts: ts, page: filepath.Join(testenv.Root(), args[0])}
	wanted := args[1:]
	heading := ""
	var followed []string
	page := ts.ReadFile(r.page)
	corrected := part.ReplaceAllStringFunc(page, func(text string) string {
		found := part.FindStringSubmatch(text)
		if found[1] != "" {
			heading = found[1]
			return text
		}
		if isWanted := len(wanted) == 0 || slices.Contains(wanted, heading); !isWanted {
			return text
		}
		language := found[2]
		block := found[3]
		switch name := fileName.FindStringSubmatch(block); {
		case language == "console":
			text = strings.Replace(text, block, r.session(block), 1)
		case language == "diff" && strings.HasPrefix(block, "--- "):
			r.edit(block)
		case name != nil:
			r.write(name[1], block)
		default:
			return text
		}
		followed = append(followed, heading)
		return text
	})
	if corrected != page {
		ts.Check(os.WriteFile(r.page, []byte(corrected), 0o644))
	}
	if len(followed) == 0 {
		ts.Fatalf("%s has nothing to follow", args[0])
	}
	for _, heading := range wanted {
		if !slices.Contains(followed, heading) {
			ts.Fatalf("%s has nothing to follow under %q", args[0], heading)
		}
	}
}

// A reader follows one page.
type reader struct {
	ts     *testscript.TestScript
	page   string
	status int // of the last command
}

func (r *reader) write(file, text string) {
	path := r.ts.MkAbs(file)
	r.ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	r.ts.Check(os.WriteFile(path, []byte(text), 0o644))
}

func (r *reader) edit(diff string) {
	file, hunk, _ := strings.Cut(strings.TrimPrefix(diff, "--- "), "\n")
	var before, after strings.Builder
	for line := range strings.Lines(hunk) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	replace(r.ts, false, []string{file, before.String(), after.String()})
}

// session returns the block as it should read, which differs only while scripts are updated.
func (r *reader) session(text string) string {
	commands := exchange.FindAllStringSubmatch(text, -1)
	outputs := exchange.Split(text, -1)[1:]
	var corrected strings.Builder
	for i, command := range commands {
		shown := outputs[i]
		printed := r.run(command[1])
		showsStatus := i+1 < len(commands) && commands[i+1][1] == "echo $?"
		if r.status != 0 && !showsStatus {
			r.ts.Fatalf("exit status %d from %s", r.status, command[1])
		}
		if !abridges(shown, printed) {
			if !updating() {
				r.ts.Fatalf("%s shows other output for %s:\n%s", r.page, command[1], shown)
			}
			shown = printed
		}
		corrected.WriteString(command[0] + shown)
	}
	return corrected.String()
}

// run gives each command a shell of its own, so cd and export are carried over to the script.
func (r *reader) run(command string) string {
	ts := r.ts
	ts.Logf("$ %s", command)
	if folder, ok := strings.CutPrefix(command, "cd "); ok {
		ts.Check(ts.Chdir(folder))
		return ""
	}
	if assignment, ok := strings.CutPrefix(command, "export "); ok {
		name, text, _ := strings.Cut(assignment, "=")
		ts.Setenv(name, r.run("printf %s "+text))
		return ""
	}
	r.status = exitStatus(ts, "bash", "-c", fmt.Sprintf("exec 2>&1; (exit %d); %s", r.status, command))
	return WithoutHeartbeats(ts.ReadFile("stdout"))
}

// WithoutHeartbeats drops the lines that an apply prints only because seconds have passed.
func WithoutHeartbeats(output string) string { return heartbeat.ReplaceAllString(output, "") }

// abridges reports whether shown is printed, but for its ellipses and for spaces at the ends of lines.
func abridges(shown, printed string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(shown) {
		if strings.TrimSpace(line) == "…" {
			pattern.WriteString(`(?:.*\n)*`)
			continue
		}
		quoted := regexp.QuoteMeta(strings.TrimRight(line, " \n"))
		pattern.WriteString(strings.ReplaceAll(quoted, "…", ".*") + ` *\n`)
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(printed)
}
