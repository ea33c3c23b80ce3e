// Command test262 runs the interpreter on a checkout of tc39/test262, and counts
// the cases that pass, that stop with an error, and that give a wrong value.
//
//	go run ./internal/lang/test262 [-all] [-list verdict] checkout [folder…]
//
// By default it leaves out the cases that need something which the manual says
// is not supported: see claimed.go.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
)

// harness stands in for test262's own, which is built on prototypes.
//
//go:embed harness.js
var harness string

const (
	pass    = "pass"
	stopped = "stopped" // the build ends with an error
	wrong   = "wrong"   // an assertion failed: the build would have gone on with another value
)

// failedAssertion opens the message of each error that the harness throws.
const failedAssertion = "assertion failed"

func main() {
	all := flag.Bool("all", false, "also run the cases on features that the manual does not claim")
	list := flag.String("list", "", "print each case with this `verdict`: stopped or wrong")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: test262 [-all] [-list verdict] checkout [folder…]")
		os.Exit(2)
	}
	folders := flag.Args()[1:]
	if len(folders) == 0 {
		folders = claimedFolders
	}
	counts := map[string]int{}
	root := os.DirFS(filepath.Join(flag.Arg(0), "test"))
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(root, path)
		if err != nil {
			return err
		}
		c := readCase(path, string(text))
		wanted := *all || c.claimed()
		if !wanted || !c.runnable() {
			return nil
		}
		verdict, why := run(c.body)
		counts[verdict]++
		if verdict == *list {
			fmt.Printf("%s\t%s\n", path, why)
		}
		return nil
	}
	for _, folder := range folders {
		if err := fs.WalkDir(root, folder, visit); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	fmt.Printf("%d cases: %d pass, %d stop with an error, %d give a wrong value\n",
		counts[pass]+counts[stopped]+counts[wrong], counts[pass], counts[stopped], counts[wrong])
}

func run(body string) (verdict, why string) {
	in := eval.New(eval.Host{
		Import: func(string, source.Span) (*eval.Module, error) { return nil, errors.New("no imports") },
		Getenv: func(string) (string, bool, error) { return "", false, errors.New("no environment") },
		Env:    func() string { return "" },
	})
	_, err := in.Exports(eval.Script("case.ts", func() (*syntax.Module, error) {
		return syntax.ParseToRun(&source.File{Name: "case.ts", Text: harness + body})
	}))
	if err == nil {
		return pass, ""
	}
	why = err.Error()
	if d, ok := errors.AsType[*source.Diagnostic](err); ok {
		why = d.Message + "\t" + lineOfCase(d)
	}
	why = strings.ReplaceAll(why, "\n", " ")
	if strings.HasPrefix(why, failedAssertion) {
		return wrong, why
	}
	return stopped, why
}

// lineOfCase returns the text from the first place of d that is not in the harness.
func lineOfCase(d *source.Diagnostic) string {
	span := d.Span
	for _, note := range d.Notes {
		if int(span.Start) < len(harness) {
			span = note.Span
		}
	}
	return source.Shorten(strings.Join(strings.Fields(span.Text()), " "), 110)
}
