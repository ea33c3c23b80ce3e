package project

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// A reader puts the requests of one build to its sources.
type reader struct {
	*Build
	context  *input.Context
	problems source.Diagnostics
}

// readSources sets the build's entities: those that TypeScript exports, with each
// call of a source replaced by what it gives, and then those of all other requests.
func (b *Build) readSources(ctx context.Context, exported []*entity.Entity) source.Diagnostics {
	r := &reader{Build: b}
	r.context = &input.Context{
		Context: b.Context, Files: b.Project, Repository: b.Repository,
		Lexicons: b.Lexicons, Sources: b.Sources, Facts: b.Facts, TakeTemplate: b.takeTemplate,
	}
	for _, e := range exported {
		switch called, isCall := e.Instance.Class.Info.(input.Source); {
		case !isCall:
			b.Entities = append(b.Entities, e)
		case e == e.Instance.Entities[0]: // a call may be exported under several names
			r.readCall(ctx, called, e)
		}
	}
	requests := r.ofProject
	if b.ReplacesSource() {
		requests = r.ofCommandLine
	}
	for _, request := range requests() {
		r.read(ctx, request)
	}
	if b.Template != nil && !b.takeTemplate(&source.File{Name: b.Template.Name, Text: b.Template.Text}) {
		r.problems.Errorf(source.Span{}, "%s is no template", b.Template.Name)
	}
	if b.Follow {
		r.follow(ctx)
	}
	b.Unanswered = r.context.Unanswered
	if len(b.Results) > 0 {
		r.checkNames()
	}
	return r.problems
}

// ofCommandLine returns the requests that stand in for the project's source.
func (r *reader) ofCommandLine() []input.Request {
	requests := slices.Clone(r.Requests)
	for _, s := range r.Sources {
		if flagged, ok := s.(input.Flagged); ok {
			arguments, err := flagged.Requested(r.SourceFlags, r.context)
			r.problems.Add(err)
			for _, args := range arguments {
				requests = append(requests, input.Request{Source: s.Name(), Args: args})
			}
		}
	}
	for i := range requests {
		requests[i].Dir = r.WorkDir
		requests[i].CommandLine = true
	}
	return requests
}

// ofProject returns the requests that the config makes, and those for the files that sources claim.
func (r *reader) ofProject() (requests []input.Request) {
	for _, s := range r.Sources {
		if configurable, ok := s.(input.Configurable); ok {
			for _, args := range configurable.Configured(r.Config.Value) {
				requests = append(requests, input.Request{Source: s.Name(), Args: args, Dir: r.Root, Span: args.Span()})
			}
		}
		if claimer, ok := s.(input.Claimer); ok {
			claimed := slices.DeleteFunc(slices.Clone(r.Files), func(path string) bool { return !claimer.Claims(filepath.Base(path)) })
			if len(claimed) > 0 {
				requests = append(requests, input.Request{Source: s.Name(), Args: value.Of(claimed), Dir: r.Dir})
			}
		}
	}
	return requests
}

// readCall reads an exported call of a source's function. Its options hold for all that it gives.
func (r *reader) readCall(ctx context.Context, called input.Source, call *entity.Entity) {
	site := call.Instance.Site()
	r.crossings.user = called.Lexicon()
	flattener := entity.Flattener{Site: site}
	args := flattener.Flatten(call.Instance.Props)
	r.problems = append(r.problems, flattener.Diagnostics...)
	if flattener.Diagnostics.Err() != nil {
		return
	}
	request := input.Request{Source: called.Name(), Args: args, Dir: filepath.Dir(site.File.Path), Span: site, Export: call.Name}
	call.Instance.Members = r.read(ctx, request)
	for _, e := range call.Instance.Members {
		if !e.Instance.Options.Defined() {
			e.Instance.Options = call.Instance.Options
		}
	}
}

// read adds the entities of one request to the build, and returns them.
func (r *reader) read(ctx context.Context, request input.Request) []*entity.Entity {
	s := r.context.Source(request.Source)
	if s == nil {
		r.problems.Errorf(request.Span, "cantor has no source %q", request.Source)
		return nil
	}
	if !r.wants(s.Lexicon()) && !request.CommandLine {
		return nil
	}
	r.relyOn(request.Args)
	result, problems := s.Read(ctx, r.context, request)
	r.problems = append(r.problems, problems...)
	if result == nil {
		return nil
	}
	result.Request = request
	r.Results = append(r.Results, result)
	r.Entities = append(r.Entities, result.Entities...)
	return result.Entities
}

// follow adds what comes from the objects that have been read.
func (r *reader) follow(ctx context.Context) {
	for _, s := range r.Sources {
		follower, ok := s.(input.Follower)
		if !ok {
			continue
		}
		results, problems := follower.Follow(ctx, r.context, r.Results)
		r.problems = append(r.problems, problems...)
		for _, result := range results {
			r.Results = append(r.Results, result)
			r.Entities = append(r.Entities, result.Entities...)
		}
	}
}

// checkNames drops and reports each entity whose name is taken. A finished document
// is named for its object, and it is the lexicon that can tell whether two are the same.
func (r *reader) checkNames() {
	taken := make(map[string]*entity.Entity, len(r.Entities))
	r.Entities = slices.DeleteFunc(r.Entities, func(e *entity.Entity) bool {
		first := taken[e.Name]
		if first == nil || e.Native {
			taken[e.Name] = e
			return false
		}
		r.problems = append(r.problems, nameClash(e, first))
		return true
	})
}

// takeTemplate keeps a file for the lexicon that recognizes it as its template, if one does.
func (b *Build) takeTemplate(file *source.File) bool {
	lex := lexicon.ReaderOf(b.Lexicons, file)
	if _, loadsTemplates := lex.(lexicon.TemplateLoader); !loadsTemplates {
		return false
	}
	b.templates[lex.Name()] = append(b.templates[lex.Name()], file)
	return true
}

// Advice returns what the sources have to say to lint alone.
func (b *Build) Advice(ctx context.Context) (advice source.Diagnostics) {
	for _, result := range b.Results {
		if result.Advice != nil {
			advice = append(advice, result.Advice(ctx)...)
		}
	}
	return advice
}

// SourceFunctions describes the functions that sources give to TypeScript.
func (p *Project) SourceFunctions() (functions []input.Function) {
	for _, s := range p.Sources {
		if callable, ok := s.(input.Callable); ok {
			functions = append(functions, callable.Function())
		}
	}
	return functions
}

// sourceExports returns the functions that sources add to the package of a name, such as k8s.
// A call only makes a marker. It is read if it is exported.
func (p *Project) sourceExports(pkg string) *value.Object {
	functions := &value.Object{}
	for _, s := range p.Sources {
		callable, ok := s.(input.Callable)
		if !ok || callable.Function().Package != pkg {
			continue
		}
		name := callable.Function().Name
		class := &entity.Class{Name: name, Type: name, Lexicon: s.Lexicon(), Role: entity.Marker, Info: s}
		functions.Set(name, entity.NewFunc(func(args entity.Args) (value.Value, error) {
			call := args.New(class, args.At(0))
			instance := call.Data.(*entity.Instance)
			instance.Options = args.At(1)
			// Like a resource, it earns a warning if it is not exported.
			p.Interp.Resources = append(p.Interp.Resources, instance)
			return call, nil
		}))
	}
	return functions
}
