package plan

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Node is one place in a comparison. Its path is reused: clone it to keep it.
type Node struct {
	Path           value.Path
	Type           *schema.Type  // may be nil
	Field          *schema.Field // nil for an element, a map's value or an unknown field
	Declared, Live value.Value   // either may be undefined
}

// A Verdict is a lexicon's word on a node.
type Verdict uint8

// Verdicts.
const (
	Undecided  Verdict = iota // go on in the usual way
	Same                      // nothing to report here or below
	Differs                   // report the node as a whole
	Unknowable                // report it as unverifiable
	WasOurs                   // of a node that is only live: report it as removed
	Inspect                   // of a container that is only live: judge its children one by one
)

// A ListRule says how the elements of two lists pair up.
type ListRule struct {
	// Key gives an element's key. If it is nil, or keys are empty or repeat, elements have none.
	Key func(element value.Value) string
	// Ordered means that another order is a difference.
	Ordered bool
}

// Rules are what a lexicon knows about comparing its resources. Any may be nil.
type Rules struct {
	// Declared judges a declared node before its children. Undecided, scalars must
	// be equal data, and a null or empty container equals a missing one.
	Declared func(Node) Verdict
	// LiveOnly judges a node that source does not declare. Differs makes it a
	// change. Undecided, it is unclaimed unless it is empty, read-only or the schema's default.
	LiveOnly func(Node) Verdict
	// List replaces [SchemaList].
	List func(Node) ListRule
	// LiveKey gives the key of the live object n.Live that stands for a declared key.
	LiveKey func(n Node, key string) string
}

// Compare returns the differences between a declared body and a live one, then
// the held fields. Their causes, owners and secrecy are the lexicon's to fill in.
func (r Rules) Compare(declared, live value.Value, t *schema.Type, holds []Hold) []Field {
	c := comparison{rules: r, holds: holds, shown: make([]bool, len(holds))}
	c.node(Node{Path: make(value.Path, 0, 16), Type: t, Declared: declared, Live: live})
	for i := range holds {
		if !c.shown[i] {
			c.fields = append(c.fields, heldField(&holds[i], holds[i].Path, value.Value{}))
		}
	}
	return c.fields
}

// Matches reports whether nothing at or below n leads to an update.
func (r Rules) Matches(n Node) bool {
	return (&comparison{rules: r}).matches(n)
}

// MatchesField reports whether f would not differ if its declared value were another.
// body and t are what [Rules.Compare] was given when it reported f.
func (r Rules) MatchesField(body value.Value, t *schema.Type, f *Field, declared value.Value) bool {
	n := Node{Type: t, Declared: body}
	for _, step := range f.Path {
		n.Type = n.Type.For(n.Declared)
		below := n.Declared.At(value.Path{step})
		if step.Element {
			n = n.element(step.Key, step.Index, below, value.Value{})
		} else {
			n = n.child(step.Key, below, value.Value{})
		}
	}
	n.Declared = declared
	n.Live = f.Live
	return r.Matches(n)
}

// A comparison is one walk through both trees.
type comparison struct {
	rules  Rules
	holds  []Hold
	shown  []bool // for each hold, whether the walk has met its live value
	fields []Field
}

func (c *comparison) matches(n Node) bool {
	trial := comparison{rules: c.rules, holds: c.holds, shown: make([]bool, len(c.holds))}
	n.Path = slices.Clone(n.Path)
	trial.node(n)
	return !slices.ContainsFunc(trial.fields, func(f Field) bool { return f.Kind.Updates() })
}

func (c *comparison) report(n Node, kind Kind) *Field {
	c.fields = append(c.fields, Field{Path: slices.Clone(n.Path), Kind: kind, Declared: n.Declared, Live: n.Live})
	return &c.fields[len(c.fields)-1]
}

func (c *comparison) node(n Node) {
	n.Type = n.Type.For(n.Declared)
	verdict := Undecided
	if c.rules.Declared != nil {
		verdict = c.rules.Declared(n)
	}
	switch kind := n.Declared.Kind(); {
	case verdict == Same:
	case verdict == Unknowable:
		c.report(n, Unverifiable)
	case verdict == Undecided && n.Live.Nullish() && hollow(n.Declared):
		// Services drop what is empty.
	case n.Live.Nullish():
		c.report(n, Absent)
	case verdict == Differs:
		c.report(n, Changed)
	case kind == value.KindNull:
		// A declared null says "not given".
		n.Declared = value.Value{}
		c.liveOnly(n)
	case kind == value.KindObject && n.Live.Kind() == kind:
		c.object(n)
	case kind == value.KindArray && n.Live.Kind() == kind:
		c.list(n)
	case !value.Equal(n.Declared, n.Live):
		c.report(n, Changed)
	}
}

// hollow reports whether v says nothing: it is empty, or an object of such values.
func hollow(v value.Value) bool {
	if v.Empty() {
		return true
	}
	saysSomething := func(f value.Field) bool { return !hollow(f.Value) }
	return v.Kind() == value.KindObject && !slices.ContainsFunc(v.Fields(), saysSomething)
}

func (n Node) child(key string, declared, live value.Value) Node {
	return Node{Path: append(n.Path, value.Step{Key: key}), Type: n.Type.Child(key), Field: n.Type.Field(key), Declared: declared, Live: live}
}

func (c *comparison) object(n Node) {
	var renamed []string
	for _, f := range n.Declared.Fields() {
		key := f.Key
		if c.rules.LiveKey != nil {
			if key = c.rules.LiveKey(n, key); key != f.Key {
				renamed = append(renamed, key)
			}
		}
		child := n.child(f.Key, f.Value, n.Live.Get(key))
		if child.Live.Nullish() && c.isOpenMap(child) {
			child.Live = value.Record()
		}
		c.node(child)
	}
	for _, f := range n.Live.Fields() {
		if n.Declared.Object().Find(f.Key) < 0 && !slices.Contains(renamed, f.Key) {
			c.liveOnly(n.child(f.Key, value.Value{}, f.Value))
		}
	}
}

// isOpenMap reports whether n is a map whose entries are reported one by one, so
// that losing its last entry reads the same as losing any other.
func (c *comparison) isOpenMap(n Node) bool {
	isDivisibleMap := n.Type != nil && n.Type.Kind == schema.Map && !n.Type.Atomic
	if !isDivisibleMap || len(n.Declared.Fields()) == 0 {
		return false
	}
	return c.rules.Declared == nil || c.rules.Declared(n) == Undecided
}

func (c *comparison) liveOnly(n Node) {
	for i := range c.holds {
		if c.holds[i].Path.SamePlace(n.Path) {
			c.shown[i] = true
			c.fields = append(c.fields, heldField(&c.holds[i], slices.Clone(n.Path), n.Live))
			return
		}
	}
	n.Type = n.Type.For(n.Live)
	verdict := Undecided
	if c.rules.LiveOnly != nil {
		verdict = c.rules.LiveOnly(n)
	}
	switch verdict {
	case Same:
	case Differs:
		c.report(n, Changed)
	case Unknowable:
		c.report(n, Unverifiable)
	case WasOurs:
		c.report(n, Removed)
	case Inspect:
		if n.Live.Kind() == value.KindArray {
			n.Declared = value.List()
			c.elements(n)
		} else {
			c.object(n)
		}
	case Undecided:
		if !n.isServiceGiven() && !hollow(n.Live) {
			c.report(n, Unclaimed)
		}
	}
}

// isServiceGiven reports whether the schema explains a live value that nobody declared.
func (n Node) isServiceGiven() bool {
	if n.Field == nil {
		return false
	}
	return n.Field.Flags.Has(schema.ReadOnly) || value.Equal(n.Field.Default, n.Live)
}

func heldField(h *Hold, path value.Path, live value.Value) Field {
	return Field{Path: path, Kind: Held, Hold: h, Declared: value.Value{Origin: h.Origin}, Live: live}
}
