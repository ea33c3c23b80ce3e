// Package project turns source into resources.
//
// [Open] finds and reads the config. [Project.Build] then works in four steps:
//
//  1. It discovers the files of the source folder, unless the command line names a source in their place.
//  2. It evaluates the TypeScript among them, and names the entities that it exports.
//  3. It has each source of package input read what is requested of it.
//  4. It has each lexicon render its own entities.
//
// A build is pure: it reads files, or the texts of an overlay, and knows of the live system
// only what its options say. A step that fails does not stop the next, so that one build
// reports all of its problems. A project serves one build; see [Project.Again].
package project

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A Project is a config and the interpreter that evaluates its source. It serves one build.
type Project struct {
	Options
	// Root holds the config. File names are shown relative to it.
	Root string
	// Repository is the folder that imports must stay in.
	Repository string
	Config     Config
	// Environment is the one named on the command line, else ownership.env.
	Environment string
	Interp      *eval.Interp
	Secrets     *secret.Set
	// Unread is what discovery has passed over.
	Unread []Unread

	given Options // before the config filled them in
	files *fileSet
	// exportedProperties are the exports that are neither resources nor plain data.
	exportedProperties []value.Field

	loader     *loader
	params     *value.Object
	unsupplied []unsupplied
	// ctx is that of the build in progress. The interpreter calls back without one.
	ctx context.Context //nolint:containedctx // a project serves one build
}

func newProject(options Options) *Project {
	if options.streams == nil {
		options.streams = &streams{texts: map[string]string{}}
	}
	p := &Project{
		Options:     options,
		given:       options,
		Environment: options.Env,
		Secrets:     &secret.Set{},
		files:       &fileSet{byPath: map[string]func() (*source.File, error){}, others: map[string]bool{}},
		ctx:         context.Background(),
	}
	if options.Shared != nil {
		p.files = options.Shared.files
		p.Secrets = options.Shared.secrets
		p.given.Shared = nil // a build with other texts must read for itself
	}
	p.loader = newLoader(p)
	p.Interp = eval.New(eval.Host{
		Interrupted: func() error { return p.ctx.Err() },
		Import:      p.loader.resolve,
		Library:     p.loader.forAnotherCore,
		Secret:      p.Secrets.Add,
		Weighed:     p.weigh,
		ImportText:  p.loader.resolveText,
		Lenient:     options.NoValidate,
		Getenv:      p.getenv,
		Trace:       options.trace,
		Env:         func() string { return p.Environment },
	})
	return p
}

// Open finds and reads the config.
func Open(options Options) (*Project, error) {
	p := newProject(options)
	var err error
	if p.WorkDir, err = realPath(options.WorkDir); err != nil {
		return nil, err
	}
	start := p.WorkDir
	if options.Dir != "" {
		if start, err = realPath(p.Path(options.Dir)); err != nil {
			return nil, source.Errorf(source.Span{}, "cannot build %s: no such folder", options.Dir).
				WithHint("this command's argument is a folder; name an environment with --env")
		}
		if !isFolder(start) {
			return nil, fmt.Errorf("cannot build %s: it is not a folder", options.Dir)
		}
		p.Dir = start
	}
	if err := p.readConfig(start); err != nil {
		return nil, err
	}
	if p.Dir == "" {
		p.Dir = p.sourceDir()
	}
	if p.Environment == "" {
		p.Environment = p.Config.Get("ownership", "env").Str()
	}
	return p, p.checkOptions()
}

// Again returns the options that build the same once more. What a stream gave is given again.
func (p *Project) Again() Options { return p.given }

// Shared is what the builds behind one plan have in common. They see each file as the first of them
// read it, their spans point into the same text, and what is a secret to one is so to all.
type Shared struct {
	files   *fileSet
	secrets *secret.Set
}

// Share returns what p has to share with other builds.
func (p *Project) Share() *Shared { return &Shared{files: p.files, secrets: p.Secrets} }

func (p *Project) checkOptions() error {
	known := p.Config.Environments()
	if p.Env != "" && len(known) > 0 && !slices.Contains(known, p.Env) {
		return source.Errorf(p.Config.Get("environments").Span(), "unknown environment %q: the config lists %s", p.Env, strings.Join(known, ", ")).
			WithHint(source.DidYouMean(p.Env, slices.Values(known)))
	}
	if p.Only != "" && p.Lexicon(p.Only) == nil {
		return fmt.Errorf("unknown lexicon %q: cantor has %s", p.Only, p.lexiconNames())
	}
	return nil
}

// Exports evaluates the module at an absolute path.
func (p *Project) Exports(path string) ([]value.Field, error) {
	return p.Interp.Exports(p.loader.file(path))
}

// Lexicon returns the lexicon of a name, or nil.
func (p *Project) Lexicon(name string) lexicon.Lexicon {
	for _, l := range p.Lexicons {
		if l.Name() == name {
			return l
		}
	}
	return nil
}

// wants reports whether the build includes a lexicon.
func (p *Project) wants(lexicon string) bool { return p.Only == "" || p.Only == lexicon }

func (p *Project) lexiconNames() string {
	var names []string
	for _, l := range p.Lexicons {
		names = append(names, l.Name())
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// Owner returns the stack and environment that mark this project's resources.
func (p *Project) Owner() plan.Owner {
	owner := plan.Owner{Stack: p.Stack, Env: p.Environment}
	ownership := p.Config.Get("ownership")
	enabled := ownership.Get("enabled")
	turnedOff := enabled.Defined() && !enabled.True()
	if owner.Stack == "" && !turnedOff {
		owner.Stack = ownership.Get("stack").Str()
	}
	return owner
}
