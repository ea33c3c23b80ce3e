package cli

import (
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/report"
)

// An app is the streams of one run. Results go to stdout, progress and diagnostics to stderr.
type app struct {
	stdin, stdout, stderr *os.File
	outStyle, errStyle    report.Style

	engine *engine.Engine
	// expectGarbage tells main that the command builds again and again.
	expectGarbage func()

	mu     sync.Mutex
	status bool // a progress bar is on the last line of stderr
}

func newApp(expectGarbage func()) *app {
	a := &app{
		stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr,
		outStyle: styleOf(os.Stdout), errStyle: styleOf(os.Stderr),
		expectGarbage: expectGarbage,
	}
	a.engine = a.newEngine()
	return a
}

func (a *app) newEngine() *engine.Engine {
	return &engine.Engine{
		Diagnose: a.diagnose,
		Warn:     func(message string) { a.warn("%s", message) },
		Progress: func(message string) { a.progress("%s", message) },
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func styleOf(f *os.File) report.Style {
	return report.Style{Color: isTerminal(f) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// print writes a result.
func (a *app) print(text string) error {
	_, err := io.WriteString(a.stdout, text)
	return err
}

// answer writes a result: as the JSON of data, or as text.
func (a *app) answer(asJSON bool, data any, text string) error {
	if asJSON {
		return report.WriteJSON(a.stdout, data)
	}
	return a.print(text)
}

// say writes to stderr, in place of the progress bar if there is one.
func (a *app) say(text string) { a.write(text, false) }

// showStatus draws a line that the next one replaces. It is for terminals only.
func (a *app) showStatus(line string) { a.write(line, true) }

func (a *app) write(text string, status bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.status {
		text = "\r\x1b[K" + text
	}
	a.status = status
	_, _ = io.WriteString(a.stderr, text) // there is nowhere to report a failure
}

// progress writes one line to stderr.
func (a *app) progress(format string, args ...any) {
	a.say(source.Printable(fmt.Sprintf(format, args...)) + "\n")
}

func (a *app) diagnose(problems source.Diagnostics) { a.say(a.errStyle.Diagnostics(problems)) }

func (a *app) warn(format string, args ...any) {
	a.diagnose(source.Diagnostics{source.Warningf(source.Span{}, format, args...)})
}

func (a *app) fail(err error) {
	var problems source.Diagnostics
	problems.Add(err)
	a.diagnose(problems)
}
