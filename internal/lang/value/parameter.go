package value

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// A composite's argument is not copied. The argument alone is marked as a
// Parameter, and what is read from it is marked on the way out, by the
// functions here. Calls that hand a value on nest their marks, innermost first.

// IsParameter reports whether o is read straight from a composite's argument.
func (o *Origin) IsParameter() bool { return o != nil && o.How == Parameter }

// Through returns child as read at step from a container of origin o. A child
// without an origin takes the container's.
func (o *Origin) Through(step Step, child Value) Value {
	if child.Origin != nil && !o.MarksChildren() {
		return child
	}
	return child.From(o.through(step, child.Origin))
}

// MarksChildren reports whether what is read from a container of origin o inherits something of it.
func (o *Origin) MarksChildren() bool {
	if o == nil {
		return false
	}
	return o.How == Parameter || o.How == Defaulted || o.How == Shared
}
func (o *Origin) through(step Step, child *Origin) *Origin {
	switch {
	case o.IsParameter():
		// The composite itself may have put a marked value into its argument.
		if child.IsParameter() && child.Call == o.Call {
			return child
		}
		return o.deeper(step, o.From.through(step, child))
	case o != nil && o.How == Defaulted:
		gap := o.Inputs[0].Origin.Lacking(step, nil)
		return Wrap(Defaulted, o.Span, Detail{
			From:   o.From.through(step, child),
			Inputs: append([]Value{{Origin: gap}}, o.Inputs[1:]...),
		})
	case o != nil && o.How == Shared:
		return Share(o.From.through(step, child))
	case child == nil:
		return o
	}
	return child
}

func (o *Origin) deeper(step Step, from *Origin) *Origin {
	span := o.Span
	if from != nil {
		span = from.Span
	}
	return parameter(span, Basis{From: from, Call: o.Call, Makings: o.below(step)})
}

// parameter is [Wrap] for a Parameter whose path has its makings already.
func parameter(span source.Span, basis Basis) *Origin {
	both := &struct {
		Origin
		basis Basis
	}{Origin{Span: span, How: Parameter, open: true, weight: uint16(min(1+basis.From.load(), maxWeight))}, basis}
	both.Basis = &both.basis
	return &both.Origin
}

// mostLonger bounds the paths that one remembers below itself. A map or a list may have any number.
const mostLonger = 8

// below returns the makings that hold nothing but m's path and a further step. It is safe for concurrent use.
func (m *Makings) below(step Step) *Makings {
	var known []*Makings
	if longer := m.longer.Load(); longer != nil {
		known = *longer
	}
	for _, other := range known {
		if other.Path[len(m.Path)] == step {
			return other
		}
	}
	made := &Makings{Path: slices.Concat(m.Path, Path{step}), Remarks: &noRemarks}
	if len(known) < mostLonger {
		m.longer.Store(new(append(slices.Clip(known), made))) // of two at once, one is forgotten
	}
	return made
}

// Lacking returns the origin of the undefined found at step in a container of
// origin o. spread is the container's [Object.Spread].
func (o *Origin) Lacking(step Step, spread *Origin) *Origin {
	switch {
	case o.IsParameter():
		return o.deeper(step, o.From.Lacking(step, spread))
	case spread != nil:
		return spread.Lacking(step, nil)
	case o == nil:
		return nil
	case o.How == Defaulted:
		return o.Inputs[0].Origin.Lacking(step, nil)
	case o.How == Missing:
		return Wrap(Missing, o.Span, Detail{Path: append(slices.Clip(o.Path), step)})
	}
	return Wrap(Missing, o.Span, Detail{Path: Path{step}})
}

// Onto returns inner as if it had been passed to composites in the way that o was.
func (o *Origin) Onto(inner *Origin) *Origin {
	if !o.IsParameter() {
		return inner
	}
	return parameter(o.Span, Basis{From: o.From.Onto(inner), Call: o.Call, Makings: o.Makings})
}

// OrElse returns the origin of a fallback that stands in for o, if that is a parameter or a missing key.
func (o *Origin) OrElse(fallback Value) *Origin {
	gap := o
	for gap.IsParameter() {
		gap = gap.From
	}
	if gap == nil || (gap == o && o.How != Missing) {
		return fallback.Origin
	}
	inputs := []Value{{Origin: gap}}
	if fallback.Container() {
		inputs = append(inputs, fallback.From(gap))
	}
	return o.Onto(Wrap(Defaulted, gap.Span, Detail{From: fallback.Origin, Inputs: inputs}))
}

// Bare returns o without the composite calls, conditions and defaults that only handed it on.
func (o *Origin) Bare() *Origin {
	for o != nil && o.How.handsOn() && o.From != nil {
		o = o.From
	}
	return o
}

func (h How) handsOn() bool { return h == Parameter || h == Chosen || h == Defaulted || h == Shared }

// Share marks o as given from outside any composite.
func Share(o *Origin) *Origin {
	if o == nil || o.How == Shared {
		return o
	}
	return Wrap(Shared, o.Span, Detail{From: o})
}
