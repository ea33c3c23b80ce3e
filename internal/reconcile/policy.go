package reconcile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/phrase"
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

// circumstances are all that decides whether an edit of a field is looked for.
type circumstances struct {
	field *plan.Field
	name  string // entity.path
	// origin is the field's, or with declares that of its nearest declared parent.
	origin provenance.Origin

	named         bool // by --only
	declares      bool // the field is only live, and is to be added to source
	addedByCantor bool // as a marker or a derived name is
	// hasProposer means that the field's source may know a way that its origin does not show.
	hasProposer bool
}

// refusal returns why the field is not edited, or no resolution if it may be. The first reason that holds is given.
func (c circumstances) refusal() (Resolution, string) {
	f := c.field
	// Source has never said anything about an unclaimed field, so no edit that waits for its apply can be undone.
	mayUndoEdit := f.Cause != plan.CauseLive && f.Kind != plan.Unclaimed
	isLeftUndeclared := isAddition(f) && !c.declares
	isUntraced := c.origin.Kind == provenance.Unknown && !c.hasProposer
	switch {
	case f.Secret:
		return Refuse, "it is a secret, and secrets are never written to source"
	case f.Kind == plan.Held:
		return Refuse, fmt.Sprintf("it is held by %s: %s", f.Hold.By, f.Hold.Reason)
	case f.Kind == plan.Accepted:
		return Refuse, "the baseline accepts this deviation"
	case f.Kind == plan.Unverifiable:
		return Refuse, "its live value cannot be read"
	case isLeftUndeclared || isUntraced:
		return FallBack, c.origin.Reason + "; to keep the live value, declare it yourself"
	case mayUndoEdit && !c.named:
		return Refuse, "the cause is unknown: source has changed this field too since the last apply, or there is no record of that apply; " +
			"--only " + c.name + " takes the live value anyway"
	case c.addedByCantor && (f.Declared.Container() || c.declares):
		return Refuse, fmt.Sprintf("no one literal declares it (%s); edit %s yourself, or let apply restore it", c.origin.Note, c.origin.File)
	case c.addedByCantor:
		return Refuse, fmt.Sprintf("cantor adds this field (%s); apply restores it", c.origin.Note)
	case c.origin.Kind == provenance.Fixed && !c.hasProposer:
		return RefuseFixed, fixedInside(c.origin)
	case f.Reordered:
		return Refuse, "only the order of the list differs; reorder it yourself, or let apply restore it"
	}
	return "", ""
}

// mayHaveAnotherWay reports whether a refusal rests only on the origin of a container. What
// goes into one, or leaves it, may still be written elsewhere: in a parameter, or further out.
func (c circumstances) mayHaveAnotherWay(refusal Resolution) bool {
	isStructural := c.declares || c.field.Declared.Container()
	if refusal == "" || !isStructural || c.hasProposer {
		return false
	}
	c.addedByCantor = false
	if c.origin.Kind == provenance.Fixed {
		c.origin.Kind = provenance.Direct
	}
	other, _ := c.refusal()
	return other == ""
}

func fixedInside(o provenance.Origin) string {
	return fmt.Sprintf("it is fixed inside the composite %s; the field must become a parameter before it can differ for %s", o.Composite, o.Instance)
}

func isAddedByCantor(v value.Value) bool {
	o := v.Origin.Resolved().Bare()
	return o != nil && o.How == value.Added
}

// An objection is a reason why some edit was not made, and what the field resolves to for it.
type objection struct {
	resolution Resolution
	text       string
}

// conclude resolves a row whose candidates have been tried.
func (r *Row) conclude() {
	if r.Resolution != "" {
		return
	}
	if !r.proven {
		why := weightiest(append(r.objections, r.lastWord...))
		r.Resolution = why.resolution
		r.Description = why.text
		return
	}
	r.Resolution = EditDeclaration
	r.Description = r.candidates[0].Describe()
	r.followParameter()
	if o := r.Origin; o.Kind == provenance.Parameter {
		r.Resolution = ProposeParameter
		r.Description += fmt.Sprintf(": parameter %s of %s (%s)", strings.Join(o.Parameters, ", "), o.Composite, o.Instance)
	}
	if len(r.bookkeeping) > 0 {
		r.Description += "; this also moves " + phrase.Few(r.bookkeeping)
	}
	r.Description = strings.Join(append([]string{r.Description}, r.reach...), "; ")
}

// followParameter gives a row whose container is a composite's own the origin of the parameter that its edit goes through.
func (r *Row) followParameter() {
	if r.Origin.Kind != provenance.Fixed || r.proposer() != nil {
		return
	}
	var origins []*value.Origin
	for _, p := range r.passages {
		if p.patch[0].Anchor == r.candidates[0][0].Anchor && slices.Equal(p.patch[0].Added(), r.candidates[0][0].Added()) {
			origins = append(origins, p.parameter)
		}
	}
	for _, leaf := range r.Field.Declared.Leaves() {
		origins = append(origins, leaf.Origin)
	}
	// An override goes through the same parameter as the candidate that it stands for.
	for _, p := range r.passages {
		origins = append(origins, p.parameter)
	}
	for _, origin := range origins {
		if o := provenance.Of(origin, r.Entry.Span, r.Entry.Call); o.Kind == provenance.Parameter {
			r.Origin = o
		}
		// All of the argument is no answer while one parameter may be.
		if len(r.Origin.Parameters) > 0 {
			return
		}
	}
}

// weightiest picks the objection to show. That a value is fixed or shared tells the user what to do about it.
func weightiest(objections []objection) objection {
	for _, resolution := range []Resolution{RefuseFixed, RefuseShared, Refuse} {
		if i := slices.IndexFunc(objections, func(o objection) bool { return o.resolution == resolution }); i >= 0 {
			return objections[i]
		}
	}
	return objection{Refuse, "no edit of one literal gives the live value"}
}
