package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/support/testenv"
)

var (
	// shellCode finds a code span, or a block that is only for reading.
	shellCode = regexp.MustCompile("(?ms)^```sh\n.*?^```$|`cantor [^`\n]+`")
	// invocation finds the arguments of cantor there.
	invocation = regexp.MustCompile("(?m)(?:^|`|=\\S+ )cantor ([^`\n|&#>]+)")
)

// TestManualCommands requires that the commands which the manual shows, and no script follows, exist with their flags.
func TestManualCommands(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, page := range append(pages, filepath.Join(testenv.Root(), "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range commandsIn(string(text)) {
			checked++
			command, rest, err := newApp(func() {}).root().Find(strings.Fields(line))
			if err == nil {
				command.InitDefaultHelpFlag()
				err = command.ParseFlags(append(rest, "value")) // prose may name a flag without one
			}
			if err != nil {
				t.Errorf("%s: cantor %s: %v", filepath.Base(page), line, err)
			}
		}
	}
	if checked == 0 {
		t.Error("the manual shows no command")
	}
}

func commandsIn(page string) (lines []string) {
	for _, code := range shellCode.FindAllString(page, -1) {
		for _, found := range invocation.FindAllStringSubmatch(code, -1) {
			lines = append(lines, found[1])
		}
	}
	return lines
}
