// Package drift compares a resource's properties with the model that its service
// returns, and with the template that was deployed. It does no I/O.
//
// Services rarely return what they were given. Each rule here names one way in
// which they restate a value, and is as narrow as that way allows.
package drift

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// A Resource is both sides of a comparison.
type Resource struct {
	Type *catalog.Type
	// Declared has its intrinsics resolved, and may hold a [template.Unknown].
	Declared, Live value.Value
	Holds          []plan.Hold

	PhysicalID string
	// StackTags are the tags that CloudFormation copies from the stack.
	StackTags map[string]string
	// Attached is what other resources add to this one.
	Attached []Attachment
}

// A comparer holds the rules for one resource.
type comparer struct {
	*Resource
	// exact is set inside a document that is written as text, whose values no service rewrites.
	exact bool
	// lenient lets such a document gain scalars.
	lenient bool
}

func (c comparer) rules() plan.Rules {
	return plan.Rules{Declared: c.declared, LiveOnly: c.liveOnly, List: c.list, LiveKey: c.liveKey}
}

// Compare returns how the live model differs from the declared properties. The values in its result are plain data.
func Compare(r Resource) []plan.Field {
	c := comparer{Resource: &r}
	r.Live = c.restate(r.Live)
	fields := c.rules().Compare(r.Declared, r.Live, r.Type.Schema, r.Holds)
	for i := range fields {
		f := &fields[i]
		if f.Kind.Updates() {
			f.Cause = plan.CauseLive
		}
		if f.Kind == plan.Unverifiable {
			f.Detail = "AWS does not return it"
			f.Live = value.Value{}
			if u := template.UnknownIn(f.Declared); u != nil {
				f.Detail = u.Why
			}
		}
		if f.Kind == plan.Changed && c.onlyExtended(*f) {
			f.Kind = plan.Unclaimed
			f.Cause = ""
			f.Detail = "the live document has settings that the declared one lacks"
		}
		f.Live = inFormOf(f.Declared, f.Live)
		conceal(r.Type, f)
	}
	return fields
}

// onlyExtended reports whether f is a document in text, no policy, to which settings were only added.
func (c comparer) onlyExtended(f plan.Field) bool {
	declared := document(f.Declared)
	live := document(f.Live)
	isFreeText := c.isFreeText(plan.Node{Path: f.Path, Live: f.Live})
	if f.Declared.Kind() != value.KindString || !declared.Container() || declared.Kind() != live.Kind() || isFreeText {
		return false
	}
	c.exact = true
	c.lenient = true
	return c.rules().Matches(plan.Node{Path: f.Path, Declared: declared, Live: live})
}

// conceal marks a field that holds a secret on either side, and writes its unknowns out.
func conceal(t *catalog.Type, f *plan.Field) {
	for _, side := range []*value.Value{&f.Declared, &f.Live} {
		u := template.UnknownIn(*side)
		f.Secret = f.Secret || t.HoldsSecret(f.Path, *side)
		if u != nil {
			f.Secret = f.Secret || u.Secret
			*side = template.Plain(*side)
		}
	}
}

func (c comparer) declared(n plan.Node) plan.Verdict {
	switch {
	case len(n.Path) == 0 && n.Declared.Kind() == value.KindObject:
		return plan.Undecided
	case template.AsUnknown(n.Declared) != nil:
		return plan.Unknowable
	case n.Field != nil && n.Field.Flags.Has(schema.ReadOnly):
		return plan.Same
	case n.Field != nil && n.Field.Flags.Has(schema.WriteOnly):
		return plan.Unknowable
	case n.Live.Nullish() && c.omittedAtDefault(n):
		return plan.Same
	case n.Live.Nullish(), n.Live.Empty() && !n.Declared.Empty() && !c.keyedOnceEmpty(n):
		return c.missing(n)
	case value.Equal(n.Declared, n.Live), c.transformed(n):
		return plan.Same
	}
	if verdict := c.policy(n); verdict != plan.Undecided {
		return verdict
	}
	if n.Declared.Kind() != n.Live.Kind() || !n.Declared.Container() {
		return c.unlike(n)
	}
	if choiceMoved(n) {
		return plan.Differs
	}
	return plan.Undecided
}

// omittedAtDefault reports whether n is a setting at its default, which some services leave out
// of their answer. The user's own maps, policies and documents have no defaults.
func (c comparer) omittedAtDefault(n plan.Node) bool {
	usersOwn := isUserMap(n) || inPolicy(n.Path) || c.exact
	return !n.Declared.Container() && !usersOwn && c.isFixedDefault(n)
}

// keyedOnceEmpty reports whether the parts of n are judged one by one although the live side has none.
func (c comparer) keyedOnceEmpty(n plan.Node) bool {
	if n.Live.Kind() != n.Declared.Kind() {
		return false
	}
	return n.Live.Kind() == value.KindObject || c.list(n).Key != nil
}

func same(is bool) plan.Verdict {
	if is {
		return plan.Same
	}
	return plan.Differs
}

// unlike judges two scalars, or values of different kinds.
func (c comparer) unlike(n plan.Node) plan.Verdict {
	declared := document(n.Declared)
	live := document(n.Live)
	switch {
	case c.isFreeText(n) && !n.Declared.Container() && !n.Live.Container():
	case declared.Container() && declared.Kind() == live.Kind():
		// A JSON document may be given as text and returned as data, or the reverse.
		c.exact = n.Declared.Kind() == value.KindString
		n.Declared = declared
		n.Live = live
		n.Field = nil
		n.Type = n.Type.For(declared)
		if c.exact {
			n.Type = nil
		}
		return same(c.rules().Matches(n))
	case declared.Kind() == value.KindArray && live.Kind() == value.KindObject && isTagList(declared):
		// Tags may be given as a list and returned as a map, or the reverse.
		n.Declared = tagMap(declared)
		n.Type = nil
		n.Field = nil
		return same(c.rules().Matches(n))
	case live.Kind() == value.KindArray && declared.Kind() == value.KindObject && isTagList(live):
		n.Live = tagMap(live)
		n.Type = nil
		n.Field = nil
		return same(c.rules().Matches(n))
	case len(declared.Items()) == 1:
		// A list of one may be returned as its element, or the reverse.
		n.Declared = declared.Items()[0]
		n.Type = n.Type.Element()
		n.Field = nil
		return same(c.rules().Matches(n))
	case len(live.Items()) == 1:
		n.Live = live.Items()[0]
		n.Field = nil
		return same(c.rules().Matches(n))
	case declared.Container() || live.Container():
		return same(c.sameYAML(n))
	}
	return c.scalars(n)
}

// choiceMoved reports whether an object that picks one of several empty ones, as {Allow: {}} does, now picks another.
func choiceMoved(n plan.Node) bool {
	declared := n.Declared.Fields()
	live := n.Live.Fields()
	return len(declared) == 1 && len(live) == 1 && !strings.EqualFold(declared[0].Key, live[0].Key) &&
		declared[0].Value.Kind() == value.KindObject && declared[0].Value.Empty() && live[0].Value.Kind() == value.KindObject
}

// missing judges a declared value for which the service returns nothing.
func (c comparer) missing(n plan.Node) plan.Verdict {
	flags := c.Type.Flags(n.Path)
	switch {
	case template.AsUnknown(n.Declared) != nil, flags.Has(schema.WriteOnly):
		return plan.Unknowable
	case flags.Has(schema.ReadOnly), n.Declared.Empty():
		return plan.Same
	case inPolicy(n.Path):
		return same(n.Declared.Data == "")
	case !n.Declared.Container() && saysNothing(n):
		return plan.Same
	// Services withhold passwords and keys, but return a function's environment.
	case c.Type.HoldsSecret(n.Path, n.Declared) && !n.Declared.Container() && !isEnvironment(n.Path),
		// What cannot change in place cannot have been taken away.
		flags.Has(schema.CreateOnly) && !n.Path[len(n.Path)-1].Element,
		c.neverReturned(n):
		return plan.Unknowable
	case !n.Declared.Container():
		return plan.Differs
	}
	verdict := plan.Same
	for _, child := range children(n, n.Declared) {
		child.Declared = child.Live
		child.Live = value.Value{}
		switch c.missing(child) {
		case plan.Differs, plan.Undecided:
			if n.Live.Nullish() && n.Type != nil && n.Type.Kind == schema.Map {
				return plan.Undecided
			}
			return plan.Differs
		case plan.Unknowable:
			verdict = plan.Unknowable
		}
	}
	return verdict
}

// saysNothing reports whether the declared scalar asks for what a service does anyway, so that it may be left
// out of the answer: a feature that is off, or a default. A default of true that is missing was turned off.
func saysNothing(n plan.Node) bool {
	off := switchedOff(n.Declared) && !isTag(n.Path) && !isProse(n.Path.Last())
	atDefault := isSchemaDefault(n, n.Declared) && !n.Declared.True()
	return off || atDefault
}
func isEnvironment(path value.Path) bool {
	return slices.ContainsFunc(path, func(s value.Step) bool { return strings.HasPrefix(s.Key, "Environment") })
}

// children returns a node for each part of v, which lies at n. The part is its live side.
func children(n plan.Node, v value.Value) []plan.Node {
	var nodes []plan.Node
	t := n.Type.For(v)
	for i, item := range v.Items() {
		nodes = append(nodes, plan.Node{Path: n.Path.Index(i), Type: t.Element(), Live: item})
	}
	for _, f := range v.Fields() {
		nodes = append(nodes, plan.Node{Path: n.Path.Key(f.Key), Type: t.Child(f.Key), Field: t.Field(f.Key), Live: f.Value})
	}
	return nodes
}

// liveKey finds a key that the service returns in another letter case or under another name.
func (c comparer) liveKey(n plan.Node, key string) string {
	if n.Live.Get(key).Defined() {
		return key
	}
	folds := !c.exact && !keysKeepCase(n)
	for other := range n.Live.Object().Keys() {
		if n.Declared.Get(other).Defined() {
			continue
		}
		sameButForCase := folds && strings.EqualFold(key, other)
		if sameButForCase || c.returnedAs(key) == other {
			return other
		}
	}
	return key
}

// keysKeepCase reports whether the keys of the object at n are the user's own, as those of a
// typed map and of tags are. The names of HTTP headers have no case.
func keysKeepCase(n plan.Node) bool {
	if n.Type == nil || n.Type.Kind != schema.Map || strings.Contains(n.Path.Last(), "Header") {
		return false
	}
	return n.Type.Elem != nil || isTag(n.Path)
}
