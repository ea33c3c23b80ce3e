package project

import (
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// AnyVariable in [Options.AllowEnv] allows every environment variable.
const AnyVariable = "*"

// Options say what to build, and how.
type Options struct {
	Lexicons []lexicon.Lexicon
	Sources  []input.Source
	// WorkDir is where the command runs. Empty means the current folder.
	WorkDir string
	// Dir is the folder to build. Empty means the source folder of the project at or above WorkDir.
	Dir string

	// Each of SourceFlags, Requests and Template replaces the project's own source.
	SourceFlags input.Flags
	// Requests count as typed on the command line.
	Requests []input.Request
	Template *Template
	// Follow also builds what the Flux and Argo CD objects among the sources deploy.
	Follow bool

	Env        string // as named on the command line
	Stack      string // replaces ownership.stack
	Only       string // a lexicon's name
	Params     []string
	ParamsFile string
	AllowEnv   []string
	NoValidate bool
	// Decrypt lets the build run sops. Without it, and wherever that fails, encrypted values have stand-ins.
	Decrypt bool
	// WithoutSecrets gives a stand-in to a required parameter that has no value and goes into a secret.
	WithoutSecrets bool
	// ReadUnread also builds what discovery passes over, to learn what that declares.
	ReadUnread bool
	// Variables take the place of environment variables, and source may read them.
	Variables map[string]string

	// Unit names one of several separately built roots, and Profile holds its
	// settings, which replace those of the environment's profiles.
	Unit    string
	Profile []value.Field
	// Crossed holds the known outputs of other targets.
	Crossed map[OutputKey]string
	// Shared, if set, gives the build the files and the secrets of another.
	Shared *Shared
	// Settings are for [lexicon.Context].
	Settings lexicon.Settings

	// Facts are all that the build knows of the live system. Without them it is offline.
	Facts *input.Facts
	// Overlay holds texts to read in place of files, by absolute path. The files need not exist.
	Overlay map[string]string

	// streams are shared by the builds that repeat this one.
	streams *streams
	// trace is set by [Build.Retrace].
	trace *eval.Trace
}

// A Template is a provider's native template that is on no disk.
type Template struct{ Name, Text string }

// ReplacesSource reports whether something stands in for the project's own source.
func (o Options) ReplacesSource() bool {
	return len(o.SourceFlags) > 0 || len(o.Requests) > 0 || o.Template != nil
}

// OwnSource returns the options without what stands in for the project's own source.
func (o Options) OwnSource() Options {
	o.SourceFlags = nil
	o.Requests = nil
	o.Template = nil
	return o
}
