// Package entity is what source evaluates to, beyond plain data: classes, their
// instances, references between them, and functions written in Go. Each type
// here is stored by pointer in [value.Value.Data].
package entity

import (
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Role says what an instance of a class is for.
type Role uint8

// Roles of a class.
const (
	Resource Role = iota // something that exists on a target
	Property             // a part of a resource: it becomes a plain object
	Marker               // a parameter, an output, default tags and the like
)

// A Class is what source constructs with new.
type Class struct {
	Name    string // as exported: Deployment
	Type    string // K8s::Apps::Deployment
	Lexicon string
	Role    Role
	Custom  bool // made by createResource or createProperty
	// IsOutput marks a template's output. Its props hold value, and name unless its entity's serves.
	IsOutput bool

	// Attributes are the enumerable members of an instance.
	Attributes []Attribute
	// Member, if set, is asked for any other member. An undefined result is an unknown attribute.
	Member func(of *Instance, member string, at source.Span) value.Value
	// Construct, if set, makes the props from the arguments of new. Otherwise
	// the first argument is the props and the second the options.
	Construct func(Args) (value.Value, error)
	// Call, if set, is what calling the class without new does.
	Call func(Args) (value.Value, error)
	// Info is the lexicon's own.
	Info any
}

// An Attribute is a member of an instance that stands for something known later.
type Attribute struct {
	Member string // Endpoint_Address
	Name   string // Endpoint.Address
}

// Classes of the markers that output and stackOutput return. The props of the
// first are value and name; of the second value, description, exportName and lexicon.
var (
	Output      = &Class{Name: "output", Type: "Chant::Output", Role: Marker, IsOutput: true}
	StackOutput = &Class{Name: "stackOutput", Type: "Chant::StackOutput", Role: Marker, IsOutput: true}
)

// An Instance is the result of new, or of a function that returns a marker.
type Instance struct {
	Class   *Class
	Props   value.Value // as written: read it through [Flatten]
	Options value.Value // the second argument, likewise
	Span    source.Span // the expression that made it
	Call    *value.Call // the composite whose body made it, if any

	// Entities are the names under which it is exported, in entity order. An
	// attribute refers to the first, a bare reference to the last.
	Entities []*Entity
	// Members are the entities that the call of a source has given.
	Members []*Entity
	// Cross, which an exported output has, gives its value where source uses it as one.
	Cross func(f *Flattener, use value.Value) value.Value
	// Inlined is set once an unexported instance has been used as a value.
	Inlined atomic.Bool
}

// Exported reports whether i is an entity.
func (i *Instance) Exported() bool { return len(i.Entities) > 0 }

// Site returns the place in the user's files that made i.
func (i *Instance) Site() source.Span {
	site := i.Span
	for c := i.Call; c != nil && !site.IsZero() && site.File.Builtin; c = c.Parent {
		site = c.Span
	}
	return site
}

// An Entity is an instance under a name.
type Entity struct {
	Name     string
	Lexicon  string
	Props    value.Value // the instance's, with what propagate shares
	Instance *Instance
	After    []string // the entities to apply first, beyond what the lexicon finds
	File     string   // the path of the module that exports it, if one does

	// Native means that Props is a finished document in the lexicon's own format,
	// such as a manifest. It is plain data, and nothing in it is moved or inferred.
	Native bool
	// Generated are the paths in native props whose values differ from build to build, such
	// as a random password's. They are sent on create, and held afterwards.
	Generated []value.Path
	// Transient means that it is made anew for each deploy, as a hook is. So it follows any edit, and has no drift to weigh against one.
	Transient bool
	Handling  Handling
	// Release names the package that it came in, such as a chart's release. Hooks order a release alone.
	Release string
}

// A Handling is how far a resource gets beyond the build. The zero Handling plans and applies it.
type Handling struct {
	Stage Stage
	// Why is shown where it stops: "it is a Helm hook".
	Why string
}

// A Stage is the last thing that is done with a resource.
type Stage uint8

// Stages.
const (
	Applied   Stage = iota
	Compared        // planned and reconciled, but another deployer applies it
	Filtered        // listed in a plan as filtered, and not read
	Unplanned       // only built
)

// An Attr is an attribute of an instance: bucket.Arn.
type Attr struct {
	Of   *Instance
	Name string // [Attribute.Name]
}

// UnknownAttribute returns the undefined that a misspelt attribute gives. It
// remembers why, for [AttributeError].
func UnknownAttribute(class *Class, member, hint string, at source.Span) value.Value {
	message := class.Name + " has no attribute " + strconv.Quote(member)
	return value.Value{Origin: value.Wrap(value.Missing, at, value.Detail{Remarks: &value.Remarks{Note: message + "\n" + hint}})}
}

// AttributeError returns an error if v is an [UnknownAttribute].
func AttributeError(v value.Value) error {
	o := v.Origin.Bare()
	if v.Defined() || o == nil || o.How != value.Missing || o.Note == "" || o.Span.IsZero() || o.Span.File.Builtin {
		return nil
	}
	message, hint, _ := strings.Cut(o.Note, "\n")
	return source.Errorf(o.Span, "%s", message).WithHint(hint)
}

// An Intrinsic is an expression that its lexicon writes out: Sub`…`, Concat(…), AWS.Region.
type Intrinsic struct {
	Lexicon string
	Name    string
	Args    []value.Value // as written: read them through [Flatten]
	// Text is what it gives in a plain template string. Without one, that use is an error.
	Text string
	// Member, if set, gives its members: stack.outputs.Name.
	Member func(member string, at source.Span) value.Value
}

// Held stands for the value of a field that something else manages.
type Held struct {
	By, Reason string
	Initial    value.Value // sent on create only; may be undefined
	Generated  bool        // each build makes Initial anew
}

// A Date is an instant that source wrote out, in milliseconds since 1970.
type Date struct{ Millis float64 }

// DateLayout is how a Date is written.
const DateLayout = "2006-01-02T15:04:05.000Z"

// A Func is a function written in Go. Its result gets a Computed origin unless it has its own.
// An error without a position gets that of the call.
type Func struct {
	Call func(Args) (value.Value, error)
}

// Args are the arguments of a call. A tagged template passes an array of its
// stretches of text, then the values between them.
type Args struct {
	Values []value.Value
	Span   source.Span // the whole call
	Call   *value.Call // the composite whose body makes the call, if any
}

// At returns argument i, or undefined.
func (a Args) At(i int) value.Value {
	if i < len(a.Values) {
		return a.Values[i]
	}
	return value.Value{}
}

// New returns an instance of class, made by this call.
func (a Args) New(class *Class, props value.Value) value.Value {
	return value.Value{Data: &Instance{Class: class, Props: props, Span: a.Span, Call: a.Call}, Origin: value.Written(a.Span)}
}

// NewFunc returns a Go function as a value.
func NewFunc(call func(Args) (value.Value, error)) value.Value {
	return value.Value{Data: &Func{Call: call}}
}

// Describe names the type of v for an error message: "a string", "a Bucket".
func Describe(v value.Value) string {
	switch d := v.Data.(type) {
	case nil, value.Null:
		return v.Kind().String()
	case *value.Array, *value.Object:
		return "an " + v.Kind().String()
	case *Instance:
		return "an instance of " + d.Class.Name
	case *Class:
		return "the class " + d.Name
	case *Attr:
		return "the attribute " + d.Name + " of a " + d.Of.Class.Name
	case *Intrinsic:
		return "the intrinsic " + d.Name
	case *Held:
		return "a held field"
	case *Date:
		return "a Date"
	case *Func:
		return "a function"
	case interface{ Describe() string }:
		return d.Describe()
	}
	return "a " + v.Kind().String()
}
