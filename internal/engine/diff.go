package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// Diff compares source with the build of a git revision, which stands where the live system
// does in a plan. It needs no credentials. The session that it returns cannot be applied.
func (e *Engine) Diff(ctx context.Context, r Request, revision string) (*Session, error) {
	r.Purpose = ToInspect
	now, err := e.buildRoots(ctx, r)
	if err != nil {
		return nil, err
	}
	c, err := checkOut(ctx, r.WorkDir, revision)
	if err != nil {
		return nil, lexicon.Final(err)
	}
	defer c.remove()
	former := r
	former.Options = c.translate(ctx, r.Options)
	var before []*project.Build
	if c.had(now) {
		// What was wrong with the old source is no news.
		quiet := &Engine{}
		before, err = quiet.buildRoots(ctx, former)
		e.adopt(quiet)
		if err != nil {
			e.warn("the revision %s does not build", revision)
			return nil, err
		}
	}

	d := differ{target: fmt.Sprintf("revision %s (%.12s)", revision, c.commit), before: sidesOf(before), after: sidesOf(now)}
	s := &Session{engine: e, request: r, Plan: &plan.Plan{Env: now[0].Environment, Targets: []plan.Target{{Name: d.target}}}}
	s.Plan.Entries = d.entries()
	s.Plan.Sort()
	for _, b := range now {
		s.Roots = append(s.Roots, &Root{Build: b, Plan: s.Plan})
	}
	return s, nil
}

func (e *Engine) buildRoots(ctx context.Context, r Request) (builds []*project.Build, err error) {
	sources, err := e.roots(r)
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		b, err := e.Build(ctx, source)
		if err != nil {
			return nil, err
		}
		builds = append(builds, b)
	}
	return builds, nil
}

// had reports whether the revision has the project at all: a branch may be the one that adds it.
func (c *checkout) had(builds []*project.Build) bool {
	b := builds[0]
	if b.Config.Path != "" && !b.ReplacesSource() {
		// The config may have been in the other notation.
		configs, _ := filepath.Glob(filepath.Join(c.path(b.Root), "chant.config.*"))
		return len(configs) > 0
	}
	return slices.ContainsFunc(b.FilesRead(), func(path string) bool { return path != b.Config.Path && exists(c.path(path)) })
}

// A side is one resource as one of two builds has it.
type side struct {
	*lexicon.Resource
	build   *project.Build
	lexicon lexicon.Lexicon
	id      string
	ref     plan.Ref
}

// key pairs the sides of a resource. An entity that is only renamed is the same resource.
func (s side) key() [3]string { return [3]string{s.build.Unit, s.lexicon.Name(), s.id} }

func sidesOf(builds []*project.Build) (sides []side) {
	for _, b := range builds {
		for _, output := range b.Outputs {
			l := b.Lexicon(output.Lexicon)

			for _, r := range output.Resources {
				id, ref := l.Identify(r, b.Context)
				sides = append(sides, side{Resource: r, build: b, lexicon: l, id: id, ref: ref})
			}
			if frame := l.Frame(output); frame.Defined() {
				const name = "(template)"
				sides = append(sides, side{Resource: &lexicon.Resource{Name: name, Envelope: frame}, build: b, lexicon: l, id: name})
			}
		}
	}
	return sides
}

type differ struct {
	target        string
	before, after []side
}

func (d differ) entries() (entries []*plan.Entry) {
	former := map[[3]string]side{}
	for _, s := range d.before {
		former[s.key()] = s
	}
	for _, s := range d.after {
		e := d.entry(s)
		e.Declared = true
		e.Span = s.Span
		e.Call = s.Call
		if old, existed := former[s.key()]; existed {
			delete(former, s.key())
			e.Exists = true
			e.Fields = differences(s, old)
			e.Settle()
		} else {
			e.Action = plan.Create
			e.Content = s.build.Secrets.Hide(s.Body)
		}
		isFrame := !s.Body.Defined()
		if !isFrame || e.Action == plan.Update {
			entries = append(entries, e)
		}
	}
	for _, s := range d.before {
		if _, isLeft := former[s.key()]; isLeft && s.Body.Defined() {
			e := d.entry(s)
			e.Exists = true
			e.Action = plan.Delete
			entries = append(entries, e)
		}
	}
	return entries
}

func (d differ) entry(s side) *plan.Entry {
	return &plan.Entry{Name: s.Name, Lexicon: s.lexicon.Name(), Target: d.target, Stack: s.build.Unit, Type: s.Type, ID: s.id, Ref: s.ref}
}

func differences(now, old side) (fields []plan.Field) {
	if now.Body.Defined() {
		fields = now.lexicon.Edits(now.Resource, old.Resource)
	}
	fields = append(fields, plan.Edits(nil, surroundings(now.Resource), surroundings(old.Resource), nil, nil)...)
	for i := range fields {
		f := &fields[i]
		f.Cause = plan.CauseSource
		for _, secrets := range []*secret.Set{now.build.Secrets, old.build.Secrets} {
			f.Secret = f.Secret || secrets.Within(f.Declared) || secrets.Within(f.Live)
		}
	}
	return fields
}

// surroundings returns what is declared about a resource beside its body.
func surroundings(r *lexicon.Resource) value.Value {
	all := value.Record(slices.Clone(r.Envelope.Fields())...)
	if len(r.Awaits) > 0 {
		all.Object().Set("DependsOn", value.Of(r.Awaits))
	}
	return all
}
