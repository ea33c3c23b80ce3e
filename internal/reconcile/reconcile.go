// Package reconcile turns live drift into edits of the source that wrote the field.
//
// A field's origin suggests candidate edits. None is trusted: the project is
// rebuilt in memory with the edits in place, and one is kept only if its field
// now equals the live value and nothing else has moved away from its own. All
// candidates are tried in one rebuild, and those to blame for a failure drop out,
// so the number of rebuilds does not grow with the number of fields.
package reconcile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// A Resolution is what becomes of one drifted field.
type Resolution string

// Resolutions. The first two are edits.
const (
	EditDeclaration  Resolution = "edit-declaration"
	ProposeParameter Resolution = "propose-parameter"
	RefuseFixed      Resolution = "refuse-fixed"
	RefuseShared     Resolution = "refuse-shared"
	Refuse           Resolution = "refuse"
	FallBack         Resolution = "fall-back"
)

// A Row is the resolution of one field.
type Row struct {
	Entry       *plan.Entry
	Field       *plan.Field
	Origin      provenance.Origin
	Resolution  Resolution
	Description string

	candidates []candidate // those not yet ruled out; of a proven row, the first is its edit
	objections []objection
	proven     bool
}

// Edits reports whether the row has a proven edit.
func (r *Row) Edits() bool { return r.proven }

// Name returns entity.path.
func (r *Row) Name() string { return fieldName(r.Entry.Name, r.Field.Path.String()) }

func fieldName(entity, path string) string {
	if path == "" || path[0] == '[' {
		return entity + path
	}
	return entity + "." + path
}

// A Proposal is the resolution of every field, and the files that the proven edits change.
type Proposal struct {
	Rows  []*Row
	Files []*FileChange
	// Unobserved names the declared resources that could not be read.
	Unobserved []string
}

// Propose resolves each field of p that is not a source change. It writes
// nothing. If only is not empty, it names the entities or fields to resolve.
// Without a matcher, only equal data equals a live value.
func Propose(b *project.Build, p *plan.Plan, matcher plan.Matcher, only []string) (*Proposal, error) {
	if err := checkNames(p, only); err != nil {
		return nil, err
	}
	s := &solver{build: b, plan: p, matcher: matcher, resources: resourcesOf(b), outlines: map[*source.File][]*container{}}
	var unobserved []string
	for _, e := range p.Entries {
		if e.Declared && e.Blind() {
			unobserved = append(unobserved, e.Name)
		}
		for i := range e.Fields {
			row := &Row{Entry: e, Field: &e.Fields[i]}
			named := slices.ContainsFunc(only, row.namedBy)
			if row.Field.Cause != plan.CauseSource && e.Declared && (named || len(only) == 0) {
				row.Origin = provenance.Of(row.Field.Declared.Origin, e.Span, e.Call)
				s.prepare(row, named)
				s.rows = append(s.rows, row)
			}
		}
	}
	s.solve()
	for _, row := range s.rows {
		row.conclude()
	}
	s.noteSuccessors()
	s.nameOtherEnvironments()
	return &Proposal{Rows: s.rows, Files: changesOf(s.accepted), Unobserved: unobserved}, nil
}

// noteSuccessors stops asking the user to declare an element that the edit of its key already does.
func (s *solver) noteSuccessors() {
	for _, edited := range s.rows {
		renamed := successor(edited.Entry, edited.Field)
		if !edited.proven || !renamed.Defined() {
			continue
		}
		for _, r := range s.rows {
			if r.Entry == edited.Entry && r.Resolution == FallBack && value.Equal(r.Field.Live, renamed) {
				r.Description = "the edit of " + edited.Name() + " declares it"
			}
		}
	}
}

// Covers reports whether some row lies at or below entity[.path].
func (p *Proposal) Covers(name string) bool {
	return slices.ContainsFunc(p.Rows, func(r *Row) bool { return r.namedBy(name) })
}

func (r *Row) namedBy(name string) bool {
	return value.Within(r.Name(), name) || value.Within(fieldName(r.Entry.Name, r.Field.Path.Positional()), name)
}

func checkNames(p *plan.Plan, only []string) error {
	for _, name := range only {
		if !slices.ContainsFunc(p.Entries, func(e *plan.Entry) bool { return value.Within(name, e.Name) }) {
			var names []string
			for _, e := range p.Entries {
				names = append(names, e.Name)
			}
			entity, _, _ := strings.Cut(name, ".")
			return source.Errorf(source.Span{}, "--only: there is no entity %q", entity).WithHint(source.DidYouMean(entity, slices.Values(names)))
		}
	}
	return nil
}

// resourcesOf returns the resources by name. A template's inputs count as one, since editing them moves their users.
func resourcesOf(b *project.Build) map[string]*lexicon.Resource {
	resources := map[string]*lexicon.Resource{}
	for _, r := range b.Resources() {
		resources[r.Name] = r
	}
	for _, output := range b.Outputs {
		resources["("+output.Lexicon+" template)"] = &lexicon.Resource{Body: output.Inputs}
	}
	return resources
}

// prepare refuses what must not be edited, and finds candidates for the rest.
func (s *solver) prepare(r *Row, named bool) {
	f := r.Field
	switch {
	case f.Secret:
		r.resolve(Refuse, "it is a secret, and secrets are never written to source")
	case f.Kind == plan.Held:
		r.resolve(Refuse, "it is held by %s: %s", f.Hold.By, f.Hold.Reason)
	case f.Kind == plan.Accepted:
		r.resolve(Refuse, "the baseline accepts this deviation")
	case f.Kind == plan.Unverifiable:
		r.resolve(Refuse, "its live value cannot be read")
	case r.Origin.Kind == provenance.Unknown:
		r.resolve(FallBack, "%s; to keep the live value, declare it yourself", r.Origin.Reason)
	case f.Cause != plan.CauseLive && !named:
		r.resolve(Refuse, "the cause is unknown, as the resource's source has changed since its last apply, or it was rolled back; --only %s takes the live value anyway", r.Name())
	case f.Declared.Origin.Bare().How == value.Added && f.Declared.Container():
		r.resolve(Refuse, "no one literal declares it (%s); edit %s yourself, or let apply restore it", r.Origin.Note, r.Origin.File)
	case f.Declared.Origin.Bare().How == value.Added:
		r.resolve(Refuse, "cantor adds this field (%s); apply restores it", r.Origin.Note)
	case r.Origin.Kind == provenance.Fixed:
		r.resolve(RefuseFixed, "it is fixed inside the composite %s; the field must become a parameter before it can differ for %s", r.Origin.Composite, r.Origin.Instance)
	case f.Reordered:
		r.resolve(Refuse, "only the order of the list differs; reorder it yourself, or let apply restore it")
	default:
		g := &generator{solver: s, row: r}
		r.candidates = g.forField()
		r.objections = g.objections
	}
}

func (r *Row) resolve(resolution Resolution, format string, args ...any) {
	r.Resolution, r.Description = resolution, fmt.Sprintf(format, args...)
}

// An objection is a reason why some edit was not made.
type objection struct {
	text   string
	shared bool
}

func (r *Row) conclude() {
	shared := slices.IndexFunc(r.objections, func(o objection) bool { return o.shared })
	switch {
	case r.Resolution != "":
	case r.proven && r.Origin.Kind == provenance.Parameter:
		r.resolve(ProposeParameter, "%s: parameter %s of %s (%s)", r.candidates[0].describe(), strings.Join(r.Origin.Parameters, ", "), r.Origin.Composite, r.Origin.Instance)
	case r.proven:
		r.resolve(EditDeclaration, "%s", r.candidates[0].describe())
	case shared >= 0:
		r.resolve(RefuseShared, "%s", r.objections[shared].text)
	case len(r.objections) > 0:
		r.resolve(Refuse, "%s", r.objections[0].text)
	default:
		r.resolve(Refuse, "no edit of one literal gives the live value")
	}
}
