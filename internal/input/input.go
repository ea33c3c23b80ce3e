// Package input is the contract between a build and a source: something other
// than TypeScript that declares resources, such as manifests or a chart.
//
// A source is given a [Request], which comes from a flag, a call in TypeScript,
// the config, or files that the source claims. It answers with entities whose
// values say where they were written. From there on they are like any others: a
// lexicon renders them, a plan compares them, and reconcile edits their files.
//
// Reading is pure. A source reads files through its [Context], so that a proof
// can put edited ones in their place, and learns about a live target only by a
// [Question] that the engine answers between two builds.
//
// The sources are listed in package all. Each implements [Source], and whichever
// of [Flagged], [Callable], [Configurable], [Claimer], [Follower] and [Answerer] apply to it.
package input

import (
	"context"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Source turns files into entities with origins.
type Source interface {
	// Name is how a [Request] or a [Question] names the source: kustomize.
	Name() string
	// Lexicon names the lexicon that renders its entities.
	Lexicon() string
	// Read reports all problems at once. Beside an error it returns what it could read, or nil.
	Read(ctx context.Context, c *Context, r Request) (*Result, source.Diagnostics)
}

// A Claimer is a source that takes files of a project's source folder by their names.
// It gets one request, whose argument lists their absolute paths.
type Claimer interface {
	Claims(name string) bool
}

// A Callable is a source that TypeScript can use. Each exported call is a request.
type Callable interface {
	Function() Function
}

// A Function is how TypeScript calls a source.
type Function struct {
	// Package is what follows @intentius/chant-lexicon- in the import. It need not be a lexicon.
	Package string
	Name    string
	// Declaration is its type for editors, as a .d.ts file exports it.
	Declaration string
}

// A Configurable is a source that a project's config can use.
type Configurable interface {
	// Configured returns the argument of each request that the config makes.
	Configured(config value.Value) []value.Value
}

// A Follower is a source that expands objects which other sources gave, and
// which tell a controller what to deploy. It is asked last, and only with --follow.
type Follower interface {
	Follow(ctx context.Context, c *Context, results []*Result) ([]*Result, source.Diagnostics)
}

// A Request is one use of a source.
type Request struct {
	Source string
	// Args is plain data, in the form that the source's function takes. It has
	// origins, unless it comes from the command line.
	Args value.Value
	// Dir is the folder from which relative paths in Args lead.
	Dir string
	// Span is the call or the setting that makes the request. It is zero on the command line.
	Span source.Span
	// Export is the name under which TypeScript exports the call, if it is one.
	Export string
	// CommandLine means that the user typed the request, so its paths may lie anywhere.
	CommandLine bool
}

// A Result is what one request gave.
type Result struct {
	// Request is filled in by the build.
	Request  Request
	Entities []*entity.Entity

	// Proposer, if set, decides how a live value is written back. Without one,
	// reconcile follows the field's origin to a literal.
	Proposer Proposer
	// IsTraceable means that origins are followed all the same, after the Proposer's candidates.
	IsTraceable bool
	// Bookkeeping, if set, reports whether a field only records other values, as a
	// checksum does. An edit may move such a field.
	Bookkeeping func(path value.Path) bool
	// Digests are pieces of names that only record an object's content, as the suffix of a
	// generated ConfigMap does. An edit may change them, wherever they appear.
	Digests []string

	// Folders are those of which it read whatever files were there.
	Folders []string

	// Advice, if set, finds what only lint reports, such as a value that has no effect.
	Advice func(ctx context.Context) source.Diagnostics
	// Missing holds an error for each remote input that has not been vendored. The diagnostics report them too.
	Missing []error
}
