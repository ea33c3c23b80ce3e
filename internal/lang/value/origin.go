package value

import (
	"cmp"
	"strings"
	"sync/atomic"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// How says in what way a value came to be.
type How uint8

// The ways in which a value comes to be.
const (
	// Literal: Span is the scalar, object or array exactly as written.
	Literal How = iota
	// TemplateText: Span is a stretch of text between the holes of a template string.
	TemplateText
	// Joined: the texts of Inputs, one after another.
	Joined
	// Computed: some function of Inputs.
	Computed
	// Converted: From in another form or unit, which Invert takes back.
	Converted
	// Chosen: From, picked by a condition, which is in Inputs if it is open and From is not.
	Chosen
	// Parameter: From, read at Path in the argument of Call.
	Parameter
	// Missing: undefined, because the object at Span lacks the keys in Path.
	Missing
	// Defaulted: From, used in place of the missing or empty value in Inputs[0]. If it is
	// within a default array or object, Inputs[1] is all of that, with the origin of its gap.
	Defaulted
	// Shared: From, given to a resource from outside its composite, as default labels are.
	Shared
	// External: a build parameter or an environment variable, named by Note.
	External
	// Added: written by cantor, for the reason in Note, because of what is at Span.
	Added
	// Unknown: not built from source, for the reason in Note.
	Unknown
	// Deferred: not worked out yet. See [Origin.Resolved].
	Deferred
)

// An Origin says where a value was written and what it passed through. Origins are immutable and shared.
// A composite makes dozens at each call, so their size counts: each has only the layers that it needs.
type Origin struct {
	Span   source.Span
	How    How
	open   bool   // a parameter or an external value lies below
	weight uint16 // nodes below this one, to keep walks short
	*Basis        // nil for Literal and TemplateText
}

// A Basis is what an origin holds beside its span.
type Basis struct {
	From *Origin
	Call *Call
	// Makings is never nil. The parameters that are read at one path share it, also between calls.
	*Makings
}

// Makings are the part of a basis that origins may have in common.
type Makings struct {
	Inputs []Value
	Path   Path
	// Remarks is never nil. Origins that have nothing to remark share one.
	*Remarks

	longer atomic.Pointer[[]*Makings] // those of the paths that are one step longer; see [Makings.below]
}

// Detail is all that [Wrap] can put in an origin beside its span.
type Detail struct {
	From    *Origin
	Inputs  []Value
	Call    *Call
	Path    Path
	Remarks *Remarks
}

// Remarks are what few origins need.
type Remarks struct {
	Note   string
	Passed source.Span // the other branch of a choice, or a default: beside a secret it is one too
	Invert func(Value) (Value, bool)

	resolve func() *Origin
}

// A Call is one call of a composite.
type Call struct {
	Composite string
	Instance  string // the name under which its result is exported
	Span      source.Span
	Parent    *Call // the composite whose body made this call
	// ShowsDefaults means that a parameter at its default is shown where that default is written, as a chart's is, and not at the call.
	ShowsDefaults bool
}

// Outermost returns the call that no composite made.
func (c *Call) Outermost() *Call {
	for c != nil && c.Parent != nil {
		c = c.Parent
	}
	return c
}

// maxWeight bounds the history that an origin keeps. Past it, only the roots are kept.
const maxWeight = 256

// Written returns the origin of the literal at span.
func Written(span source.Span) *Origin { return &Origin{Span: span} }

// AddedFor returns the origin of a field that cantor adds because of what is at span.
func AddedFor(span source.Span, why string) *Origin {
	return &Origin{Span: span, How: Added, Basis: remarking(Remarks{Note: why})}
}

func remarking(remarks Remarks) *Basis { return &Basis{Makings: &Makings{Remarks: &remarks}} }

// At returns a copy of o with another span. It shares the basis, so it is cheaper than a new origin.
func (o *Origin) At(span source.Span) *Origin {
	moved := *o
	moved.Span = span
	return &moved
}

// Unknowable returns the origin of a value that was not built from source.
func Unknowable(span source.Span, why string) *Origin {
	return &Origin{Span: span, How: Unknown, Basis: remarking(Remarks{Note: why})}
}

// Defer returns an origin that is worked out only if somebody asks, because that
// takes long. resolve must be safe for concurrent use, and should keep its answer.
func Defer(resolve func() *Origin) *Origin {
	return Wrap(Deferred, source.Span{}, Detail{Remarks: &Remarks{resolve: resolve}})
}

// Resolved returns o, or what it stands for if it is deferred.
func (o *Origin) Resolved() *Origin {
	if o != nil && o.How == Deferred {
		return o.resolve()
	}
	return o
}

// Outside returns the origin of a build parameter or environment variable read at span.
// fallback is where its default is written, if it has one.
func Outside(span source.Span, what string, fallback source.Span) *Origin {
	return &Origin{Span: span, How: External, open: true, Basis: remarking(Remarks{Note: what, Passed: fallback})}
}

const outputNote = "the output "

// OfOutput returns the origin of a value that another target has given as an output.
func OfOutput(span source.Span, name string) *Origin {
	return Outside(span, outputNote+name, source.Span{})
}

// Output returns the name that [OfOutput] was given, or "" for any other origin.
func (o *Origin) Output() string {
	if o == nil || o.How != External || !strings.HasPrefix(o.Note, outputNote) {
		return ""
	}
	return strings.TrimPrefix(o.Note, outputNote)
}

// Convert returns the origin of from in another form. invert takes a value of the new form back.
func Convert(from *Origin, invert func(Value) (Value, bool)) *Origin {
	return Wrap(Converted, from.Site(), Detail{From: from, Remarks: &Remarks{Invert: invert}})
}

// Derive returns a Joined or Computed origin for the expression at span.
func Derive(how How, span source.Span, inputs ...Value) *Origin {
	return Wrap(how, span, Detail{Inputs: inputs})
}

// Wrap returns an origin that builds on others.
func Wrap(how How, span source.Span, detail Detail) *Origin {
	all := &struct {
		Origin
		basis   Basis
		makings Makings
	}{}
	all.makings = Makings{Inputs: detail.Inputs, Path: detail.Path, Remarks: cmp.Or(detail.Remarks, &noRemarks)}
	all.basis = Basis{From: detail.From, Call: detail.Call, Makings: &all.makings}
	all.Origin = Origin{Span: span, How: how, Basis: &all.basis}
	o := &all.Origin
	weight := 1 + detail.From.load()
	o.open = how == Parameter || detail.From.Open()
	for _, in := range detail.Inputs {
		weight += in.Origin.load()
		o.open = o.open || in.Origin.Open()
	}
	if weight > maxWeight && how != Parameter {
		o.How = Computed
		all.makings = Makings{Inputs: o.roots(), Remarks: &noRemarks}
		all.basis = Basis{Makings: &all.makings}
		weight = 1
	}
	o.weight = uint16(min(weight, maxWeight))
	return o
}

// ChecksumNote marks the Computed origin of what checksum() returns.
const ChecksumNote = "checksum"

// FromChecksum reports whether o is that of a checksum, or of something made from one.
func (o *Origin) FromChecksum() (found bool) {
	o.Walk(func(n *Origin) bool {
		if n.How == Computed && n.Note == ChecksumNote {
			found = true
		}
		return !found
	})
	return found
}

// Open reports whether o depends on a composite's parameter or on an external value.
func (o *Origin) Open() bool { return o != nil && o.open }

// Calculated returns a Computed origin that keeps no inputs.
func Calculated(span source.Span) Origin { return Origin{Span: span, How: Computed, Basis: &noBasis} }

var (
	noRemarks Remarks
	noBasis   = Basis{Makings: &Makings{Remarks: &noRemarks}}
)

func (o *Origin) load() int {
	if o == nil {
		return 0
	}
	return int(o.weight)
}

// roots returns the distinct literals, parameters and external values below o.
func (o *Origin) roots() []Value {
	type identity struct {
		span source.Span
		call *Call
		note string
	}
	var roots []Value
	seen := map[identity]bool{}
	o.Walk(func(n *Origin) bool {
		id := identity{span: n.Span}
		switch n.How {
		case Joined, Computed, Converted, Chosen, Defaulted, Shared:
			return true
		case Parameter:
			id.call = n.Call
		case External:
			id.note = n.Note
		}
		if !seen[id] {
			seen[id] = true
			root := *n
			root.weight = 0
			roots = append(roots, Value{Origin: &root})
		}
		return false
	})
	return roots
}

// Walk visits o and, where visit returns true, the origins that it builds on, each once.
func (o *Origin) Walk(visit func(*Origin) bool) {
	var seen map[*Origin]bool
	var walk func(*Origin)
	walked := 0
	walk = func(n *Origin) {
		if n == nil || seen[n] {
			return
		}
		walked++
		if walked == maxWeight {
			seen = map[*Origin]bool{}
		}
		if seen != nil {
			seen[n] = true
		}
		if visit(n) && n.Basis != nil {
			walk(n.From)
			for _, in := range n.Inputs {
				walk(in.Origin)
			}
		}
	}
	walk(o)
}

// Site returns the best place to show for o: in the user's own files wherever it leads to one.
func (o *Origin) Site() source.Span {
	o = o.Resolved()
	if o == nil {
		return source.Span{}
	}
	if o.Basis == nil {
		return o.Span
	}
	site := o.Span
	o.Walk(func(n *Origin) bool {
		if !own(site) && own(n.Span) {
			site = n.Span
		}
		return !own(site)
	})
	return site
}

func own(s source.Span) bool { return !s.IsZero() && !s.File.Builtin }
