package engine

import (
	"context"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/reconcile"
)

// A Drift is one reading of the live system, held against source as it has been edited since.
type Drift struct {
	// Entries are those of the declared resources. A field that source has caught up with is gone.
	Entries []*plan.Entry

	parts []reconcile.Part
}

// Drift builds the session's source again with other unsaved texts. It asks no target.
func (s *Session) Drift(ctx context.Context, overlay map[string]string) (*Drift, error) {
	d := &Drift{}
	for _, root := range s.Roots {
		options := root.Build.Again()
		options.Overlay = overlay
		b, err := project.Load(ctx, options)
		if err != nil {
			return nil, s.engine.redactError(err)
		}
		p := root.rebased(b)
		d.Entries = append(d.Entries, p.Entries...)
		d.parts = append(d.parts, reconcile.Part{Build: b, Plan: p, Matcher: root})
	}
	return d, nil
}

// Propose proves an edit for each field that has drifted, or that somebody has added.
func (d *Drift) Propose(ctx context.Context) (*reconcile.Proposal, error) {
	return reconcile.ProposeAll(ctx, d.parts, reconcile.Options{Unclaimed: true})
}

// rebased returns the root's plan with the declared side taken from a later build.
func (root *Root) rebased(b *project.Build) *plan.Plan {
	before := resourcesByName(root.Build)
	after := resourcesByName(b)
	p := &plan.Plan{Env: root.Plan.Env, Targets: root.Plan.Targets}
	for _, read := range root.Plan.Entries {
		was := before[read.Name]
		now := after[read.Name]
		if !read.Declared || was == nil || now == nil {
			continue
		}
		e := read.Clone()
		e.Span = now.Span
		e.Call = now.Call
		e.Fields = nil
		namer, _ := b.Lexicon(e.Lexicon).(lexicon.PathNamer)
		for _, f := range read.Fields {
			written := writtenAt(was, f)
			declared := now.Body.At(relocated(namer, now, written))
			isUntouched := value.Equal(declared, was.Body.At(written))
			switch {
			case isUntouched && value.Equal(declared, f.Declared):
				f.Declared = declared
			case isUntouched && declared.Defined():
				f.Declared = f.Declared.From(declared.Origin) // the plan has it in another form than source
			case isUntouched:
			case !declared.Defined() || !f.Declared.Defined() || root.Matches(read, &f, declared):
				continue
			default:
				f.Declared = declared
			}
			f.Path = relocated(namer, now, f.Path)
			e.Fields = append(e.Fields, f)
		}
		p.Entries = append(p.Entries, e)
	}
	return p
}

// writtenAt returns where a body has the declared side of f. A target may keep it elsewhere, as Kubernetes does stringData.
func writtenAt(r *lexicon.Resource, f plan.Field) value.Path {
	if f.Declared.Defined() && !r.Body.At(f.Path).Defined() {
		for path, leaf := range r.Body.Leaves() {
			if leaf.Span() == f.Declared.Span() {
				return slices.Clone(path)
			}
		}
	}
	return f.Path
}

func resourcesByName(b *project.Build) map[string]*lexicon.Resource {
	byName := map[string]*lexicon.Resource{}
	for _, r := range b.Resources() {
		byName[r.Name] = r
	}
	return byName
}

// relocated returns a path whose keyed steps have the positions that their elements have in r.
func relocated(namer lexicon.PathNamer, r *lexicon.Resource, path value.Path) (moved value.Path) {
	for _, step := range path {
		if step.Element && step.Key != "" && namer != nil {
			step.Index = -1
			for i := range r.Body.At(moved).Items() {
				if named := namer.NamePath(r, moved.Index(i)); named[len(moved)].Key == step.Key {
					step.Index = i
				}
			}
		}
		moved = append(moved, step)
	}
	return moved
}
