// Package provenance reads a value's origin as a user thinks of it: written
// directly, passed to a composite, fixed inside one, or unknown.
package provenance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Kind is the class of an origin.
type Kind string

// Kinds of origin.
const (
	Direct    Kind = "direct"
	Parameter Kind = "composite-parameter"
	Fixed     Kind = "composite-literal"
	Unknown   Kind = "unknown"
)

// An Origin is where a field was written, as reports show it.
type Origin struct {
	Kind       Kind     `json:"kind"`
	Composite  string   `json:"composite,omitempty"`
	Instance   string   `json:"instance,omitempty"`
	Parameters []string `json:"parameters,omitempty"`
	// Defaulted means that the call leaves the parameter out.
	Defaulted bool   `json:"defaulted,omitempty"`
	File      string `json:"file,omitempty"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
	// Reason says why the origin is unknown.
	Reason string `json:"reason,omitempty"`
	// Note names what cantor added, or the outside value that was read.
	Note string `json:"note,omitempty"`

	Span source.Span `json:"-"`
}

// Of traces a field of a resource that was declared at site, within call if a composite made it.
func Of(origin *value.Origin, site source.Span, call *value.Call) Origin {
	o := trace(origin.Resolved(), call)
	if o.Kind != Unknown && !o.Span.Own() {
		o.Span = site
	}
	at := o.Span.Position()
	o.File = at.File
	o.Line = at.Line
	o.Column = at.Column
	return o
}

func trace(origin *value.Origin, call *value.Call) Origin {
	if origin == nil {
		return Origin{Kind: Unknown, Reason: "source does not declare this field"}
	}
	if bare := origin.Bare(); bare.How == value.Unknown {
		return Origin{Kind: Unknown, Reason: bare.Note, Span: bare.Span}
	}
	o := Origin{Kind: Direct, Span: origin.Site(), Note: note(origin)}
	o.readParameters(origin)
	if o.Kind == Parameter {
		return o
	}
	if fixer := fixedBy(origin, call); fixer != nil {
		o.Kind = Fixed
		o.Composite = fixer.Composite
		o.Instance = fixer.Outermost().Instance
	}
	return o
}

func note(origin *value.Origin) (text string) {
	if bare := origin.Bare(); bare.How == value.Added {
		return bare.Note
	}
	origin.Walk(func(n *value.Origin) bool {
		if n.How == value.External && text == "" {
			text = n.Note
		}
		return n.Open()
	})
	return text
}

// readParameters finds the parameters of the user's own call that origin depends on.
func (o *Origin) readParameters(origin *value.Origin) {
	var call *value.Call
	origin.Walk(func(n *value.Origin) bool {
		isOfOutermostCall := n.IsParameter() && n.Call.Parent == nil && (call == nil || n.Call == call)
		if !isOfOutermostCall {
			return n.Open()
		}
		defaulted := n.From == nil || n.From.How == value.Defaulted || n.From.How == value.Missing
		if call == nil || o.Defaulted && !defaulted {
			call = n.Call
			o.Defaulted = defaulted
			o.Span = n.From.Site()
			if isShownAtCall := defaulted && !call.ShowsDefaults; isShownAtCall || !o.Span.Own() {
				o.Span = call.Span
			}
		}
		if path := n.Path.Positional(); path != "" && !slices.Contains(o.Parameters, path) {
			o.Parameters = append(o.Parameters, path)
		}
		// A default may itself be another parameter.
		return defaulted
	})
	if call != nil {
		o.Kind = Parameter
		o.Composite = call.Composite
		o.Instance = call.Instance
	}
}

// fixedBy returns the composite whose body decided a value that no parameter of the user's reaches.
func fixedBy(origin *value.Origin, call *value.Call) *value.Call {
	for ; origin.IsParameter() && origin.From != nil && origin.From.How != value.Defaulted; origin = origin.From {
		call = origin.Call.Parent
	}
	if origin.How == value.Shared {
		return nil
	}
	return call
}

// String describes o without its position.
func (o Origin) String() string {
	text := "written directly"
	switch o.Kind {
	case Unknown:
		return "unknown: " + o.Reason
	case Fixed:
		text = fmt.Sprintf("fixed inside %s (%s)", o.Composite, o.Instance)
	case Parameter:
		text = fmt.Sprintf("parameter %s of %s (%s)", strings.Join(o.Parameters, ", "), o.Composite, o.Instance)
		if o.Defaulted {
			text += ", at its default"
		}
	case Direct:
		if o.Note != "" {
			return o.Note
		}
	}
	if o.Note != "" {
		text += ": " + o.Note
	}
	return text
}
