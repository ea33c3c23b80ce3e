package input

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// A Context is what a build tells a source.
type Context struct {
	*lexicon.Context
	Files
	// Repository is the folder that paths in source must stay in.
	Repository string

	Lexicons []lexicon.Lexicon
	Sources  []Source

	// Facts are what is known about the live targets. They are nil in an offline build.
	Facts *Facts
	// Unanswered collects the questions that Facts has no answer to.
	Unanswered []Question

	// TakeTemplate offers the build a file that may be a provider's whole template, such as
	// CloudFormation's, and reports whether it was. It is nil where templates have no place.
	TakeTemplate func(file *source.File) bool
}

// StandardInput is the path that stands for it on the command line.
const StandardInput = "-"

// Files are the files of one build, by absolute path.
type Files interface {
	// Read loads a text file, or the edited text that stands in for it. Every call for one path gives the same file.
	Read(path string) (*source.File, error)
	// ReadBytes is Read for a file that need not be text.
	ReadBytes(path string) ([]byte, error)
	// ReadStream loads what can be read only once, a pipe or [StandardInput], to be shown as name.
	// A rebuild gets the same text.
	ReadStream(path, name string) (*source.File, error)
	// Unseal returns the documents of a file with what SOPS has encrypted in them as secrets.
	// file is nil for an object that a tool has rewritten since it was encrypted.
	Unseal(file *source.File, documents []value.Value) []value.Value
	// UnsealText returns the text of a file, decrypted if SOPS has encrypted it. Without the key it reports false, and the build is never applied.
	UnsealText(file *source.File) (plain string, ok bool)
	// Name returns how a file is shown.
	Name(path string) string
}

// Source returns the source of a name, or nil.
func (c *Context) Source(name string) Source {
	for _, s := range c.Sources {
		if s.Name() == name {
			return s
		}
	}
	return nil
}

// Class returns a generated class of a lexicon, or nil.
func (c *Context) Class(lexiconName, name string) *entity.Class {
	for _, lex := range c.Lexicons {
		if lex.Name() == lexiconName {
			return lex.Class(name)
		}
	}
	return nil
}

// Path returns the real, absolute form of a path among r's arguments. The
// error is at the argument if there is no such file, or if r may not reach it.
func (c *Context) Path(r Request, arg value.Value) (string, error) {
	at := arg.Span().Or(r.Span)
	if arg.Str() == "" {
		return "", source.Errorf(at, "expected a path, not %s", describePath(arg))
	}
	real, err := filepath.EvalSymlinks(r.resolve(arg))
	if err != nil {
		return "", source.Errorf(at, "cannot read %s: no such file or folder", arg.Str())
	}
	if err := c.Confine(r, real); err != nil {
		return "", source.Errorf(at, "%v", err)
	}
	return real, nil
}

// ReadArgument loads the file that one of r's arguments names. On the command line it may be a stream.
func (c *Context) ReadArgument(r Request, arg value.Value) (*source.File, error) {
	if r.IsStream(arg) {
		if arg.Str() == StandardInput {
			return c.ReadStream(StandardInput, "standard input")
		}
		return c.ReadStream(r.resolve(arg), filepath.ToSlash(arg.Str()))
	}
	path, err := c.Path(r, arg)
	if err != nil {
		return nil, err
	}
	return c.Read(path)
}

// IsStream reports whether an argument names standard input, or a pipe as a shell's <(…) gives.
func (r Request) IsStream(arg value.Value) bool {
	if !r.CommandLine {
		return false
	}
	if arg.Str() == StandardInput {
		return true
	}
	info, err := os.Stat(r.resolve(arg))
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func (r Request) resolve(arg value.Value) string {
	path := filepath.FromSlash(arg.Str())
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Dir, path)
}

// Confine refuses a real path that lies outside the repository, unless r comes from the command line.
func (c *Context) Confine(r Request, real string) error {
	if r.CommandLine || Within(c.Repository, real) {
		return nil
	}
	return fmt.Errorf("cannot read %s: it lies outside the project's repository", c.Name(real))
}

func describePath(arg value.Value) string {
	if arg.Kind() == value.KindString {
		return "an empty string"
	}
	return entity.Describe(arg)
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
