package entity

import (
	"math"
	"slices"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Limits on what one entity may expand to. Source can share one subtree many
// times over, so a small value in memory may stand for an endless output.
const (
	MaxNodes = 1 << 20
	MaxBytes = 64 << 20
)

// A Flattener turns what source wrote into plain data. Use one for each entity.
type Flattener struct {
	// Reference writes out an *Attr, an *Intrinsic or an exported *Instance. It
	// calls f.Flatten for an intrinsic's arguments and f.Errorf for what it refuses.
	// Nodes of its result that have no origin get one that points at the reference.
	Reference func(f *Flattener, v value.Value) value.Value
	// Site is where to report a problem that has no place of its own.
	Site source.Span
	// CopyDepth, if it is set, is how many levels the caller may change. Deeper down, the
	// result shares with source whatever is plain data already, which spares most of the copying.
	CopyDepth int

	Diagnostics source.Diagnostics
	// Nodes and Bytes measure what has been flattened so far.
	Nodes, Bytes int

	depth    int
	overflow bool
}

// Errorf records an error at v.
func (f *Flattener) Errorf(v value.Value, format string, args ...any) *source.Diagnostic {
	site := v.Span()
	if site.IsZero() || site.File.Builtin {
		site = f.Site.Or(site)
	}
	return f.Diagnostics.Errorf(site, format, args...)
}

// Flatten returns a deep copy of v that the caller may change. Undefined fields
// are dropped, property instances and unexported resources become objects, and
// references are written out. *Held markers stay in place. Origins are complete
// only in the copy: below a composite's argument they are filled in here.
func (f *Flattener) Flatten(v value.Value) value.Value {
	f.Nodes++
	f.depth++
	v = f.flatten(v)
	f.depth--
	return v
}

func (f *Flattener) flatten(v value.Value) value.Value {
	if f.overflow || f.exceeds(v) {
		return value.Value{}
	}
	switch d := v.Data.(type) {
	case value.Null, bool, value.BigInt:
	case nil:
		f.Diagnostics.Add(AttributeError(v))
	case string:
		f.Bytes += len(d)
	case float64:
		if math.IsNaN(d) || math.IsInf(d, 0) {
			f.Errorf(v, "%s cannot be written to the output", v.Text())
			return value.Value{}
		}
	case *value.Array:
		return f.array(v, d)
	case *value.Object:
		return f.object(v, d)
	case *Held:
		return value.Value{Data: &Held{By: d.By, Reason: d.Reason, Initial: f.Flatten(d.Initial)}, Origin: v.Origin}
	case *Date:
		return value.String(time.UnixMilli(int64(d.Millis)).UTC().Format(DateLayout)).From(v.Origin)
	case *Instance:
		if d.Cross != nil {
			return d.Cross(f, v)
		}
		if d.Exported() && d.Class.Role != Property {
			return f.reference(v)
		}
		return f.inline(v, d)
	case *Attr:
		if !d.Of.Exported() {
			f.Errorf(v, "attribute %s belongs to a %s that is not exported", d.Name, d.Of.Class.Name).
				WithNote(d.Of.Site(), "export this resource")
			return value.Value{}
		}
		return f.reference(v)
	case *Intrinsic:
		return f.reference(v)
	default:
		f.Errorf(v, "%s cannot be written to the output", Describe(v))
		return value.Value{}
	}
	return v
}

func (f *Flattener) exceeds(v value.Value) bool {
	switch {
	case f.depth > value.MaxDepth:
		f.Errorf(v, "value contains itself, or nests deeper than the limit of %d", value.MaxDepth)
	case f.Nodes > MaxNodes || f.Bytes > MaxBytes:
		f.Errorf(v, "resource is larger than the limit of %d values or %d MiB", MaxNodes, MaxBytes>>20)
	default:
		return false
	}
	f.overflow = true
	return true
}

// sharedLevels bounds the look for plain data, so that what fails it deep down is not walked from every level above.
const sharedLevels = 8

// mayShare reports whether a container can stand for its own copy, and if so measures it.
func (f *Flattener) mayShare(v value.Value) bool {
	if f.CopyDepth == 0 || f.depth <= f.CopyDepth || f.depth+sharedLevels > value.MaxDepth {
		return false
	}
	nodes := f.Nodes
	bytes := f.Bytes
	if f.isPlain(v, sharedLevels) {
		return true
	}
	f.Nodes = nodes
	f.Bytes = bytes
	return false
}

// isPlain reports whether flattening would change nothing of v, not even an origin.
func (f *Flattener) isPlain(v value.Value, levels int) bool {
	switch d := v.Data.(type) {
	case string:
		f.Bytes += len(d)
	case bool, value.Null:
	case float64:
		if math.IsNaN(d) || math.IsInf(d, 0) {
			return false
		}
	case *value.Array:
		if !f.mayEnter(v, len(d.Items), levels) {
			return false
		}
		return !slices.ContainsFunc(d.Items, func(item value.Value) bool { return !f.isPlain(item, levels-1) })
	case *value.Object:
		if !f.mayEnter(v, len(d.Fields()), levels) {
			return false
		}
		return !slices.ContainsFunc(d.Fields(), func(field value.Field) bool {
			f.Bytes += len(field.Key)
			return !f.isPlain(field.Value, levels-1)
		})
	default:
		return false
	}
	return v.Origin != nil && f.Bytes <= MaxBytes
}

func (f *Flattener) mayEnter(container value.Value, children, levels int) bool {
	f.Nodes += children
	return levels > 0 && f.Nodes <= MaxNodes && container.Origin != nil && !container.Origin.MarksChildren()
}

func (f *Flattener) array(v value.Value, a *value.Array) value.Value {
	if f.mayShare(v) {
		return v
	}
	items := make([]value.Value, 0, len(a.Items))
	for i, item := range a.Items {
		item = f.Flatten(v.Origin.Through(value.Step{Index: i, Element: true}, item))
		if _, held := item.Data.(*Held); held {
			f.Errorf(item, "heldElsewhere stands for a property's value, not for an element of a list")
		} else if item.Defined() {
			items = append(items, item)
		}
	}
	return value.List(items...).From(v.Origin)
}

func (f *Flattener) object(v value.Value, o *value.Object) value.Value {
	if f.mayShare(v) {
		return v
	}
	defined := 0
	for i := range o.Fields() {
		if o.Fields()[i].Value.Defined() {
			defined++
		}
	}
	flat := value.MakeObject(defined)
	for _, field := range o.Fields() {
		if !field.Value.Defined() {
			f.Diagnostics.Add(AttributeError(field.Value))
			continue
		}
		f.Bytes += len(field.Key)
		field.Value = f.Flatten(v.Origin.Through(value.Step{Key: field.Key}, field.Value))
		if field.Value.Defined() {
			flat.Append(field)
		}
	}
	return value.Value{Data: flat, Origin: v.Origin}
}

func (f *Flattener) inline(v value.Value, i *Instance) value.Value {
	if i.Class.Role == Marker {
		f.Errorf(v, "this %s is used but not exported", i.Class.Name).WithNote(i.Site(), "export it")
		return value.Value{}
	}
	i.Inlined.Store(true)
	props := i.Props
	if v.Origin.IsParameter() {
		props = props.From(v.Origin.Onto(props.Origin))
	}
	if flat := f.Flatten(props); !flat.Empty() {
		return flat
	}
	return value.Value{}
}

func (f *Flattener) reference(v value.Value) value.Value {
	if f.Reference == nil {
		f.Errorf(v, "%s cannot be used here", Describe(v))
		return value.Value{}
	}
	return Stamp(f.Reference(f, v), value.Derive(value.Computed, v.Span(), v))
}

// Stamp gives origin o, in place, to every node of v that has none.
func Stamp(v value.Value, o *value.Origin) value.Value {
	if v.Origin != nil {
		return v
	}
	items := v.Items()
	fields := v.Fields()
	for i := range items {
		items[i] = Stamp(items[i], o)
	}
	for i := range fields {
		fields[i].Value = Stamp(fields[i].Value, o)
	}
	return v.From(o)
}
