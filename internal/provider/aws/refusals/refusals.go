// Package refusals finds what CloudFormation, or a service behind it, would refuse in a template
// that fits the schemas: the grammar of functions, parameters and policies, and each service's
// rules across fields. The schemas' own patterns and relations are checked by package schema.
//
// A value may be known only during a deployment, and may then turn out to be nothing.
// A rule speaks only where it is sure: see [checker.given] and [checker.lacks].
package refusals

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/mistake"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

type checker struct {
	mistake.Log
	doc value.Value
	// partial says that a field is held elsewhere or comes from a macro, so that what seems to be missing may not be.
	partial bool
	// macros may rewrite the template, and give it functions and sections of their own.
	macros bool
}

// Check returns a warning for each mistake in a template. place says where an entry of a section was written.
func Check(s *template.Stack, place func(section, id string) source.Span) source.Diagnostics {
	c := &checker{doc: s.Document, macros: template.Transformed(s.Document)}
	for _, section := range s.Document.Fields() {
		c.about("the template", s.Document, section.Span())
		c.section(section)
		for _, entry := range section.Value.Fields() {
			if template.IsLoop(entry.Key) && !c.macros {
				c.about("the template", s.Document, entry.Span())
				c.Key(section.Value, entry, "needs the Transform AWS::LanguageExtensions")
			}
			if !strings.HasPrefix(entry.Key, "Fn::") {
				c.about(entry.Key, entry.Value, place(section.Key, entry.Key))
				c.entry(section.Key, entry, s.Members[entry.Key])
			}
		}
	}
	c.acrossResources(s)
	return c.Found
}

func (c *checker) about(subject string, root value.Value, at source.Span) {
	c.Subject = subject
	c.Root = root
	c.Span = at
	c.partial = false
}

func (c *checker) aboutMember(m *template.Member) {
	c.about(m.Name, m.Body, m.Span)
	fromMacro := c.macros && template.Transformed(m.Body)
	c.partial = len(m.Holds) > 0 || fromMacro
}

func (c *checker) entry(section string, entry value.Field, m *template.Member) {
	switch section {
	case "Parameters":
		c.parameter(entry)
	case "Conditions":
		c.condition(entry.Value)
	case "Mappings":
		c.mapping(entry.Value)
	case "Outputs":
		c.output(entry.Value)
	case "Resources":
		if m == nil || m.Unchecked {
			return
		}
		c.about(m.Name, m.Envelope, m.Span)
		c.envelope(m)
		c.aboutMember(m)
		c.functions(m.Body)
		if isPlain(m.Body) {
			c.properties(m.Type, m.Body)
		}
	}
}

// isPlain reports whether v is an object whose fields are all written out.
func isPlain(v value.Value) bool { return v.Object() != nil && !template.Deferred(v) }

// MayVanish reports whether v may turn out to be no value at all.
func MayVanish(v value.Value) bool {
	function, argument := template.Intrinsic(v)
	return function == "Fn::If" || function == "Fn::FindInMap" || argument.Data == "AWS::NoValue"
}

// given reports whether v is sure to be there. A parameter may be empty, which many services take for nothing.
func (c *checker) given(v value.Value) bool {
	fromParameter := c.doc.Get("Parameters", v.Get("Ref").Str()).Defined()
	return !v.Empty() && v.Data != "" && !MayVanish(v) && !fromParameter
}

// lacks reports whether holder is sure to have none of keys.
func (c *checker) lacks(holder value.Value, keys ...string) bool {
	there := func(key string) bool {
		return !holder.Get(key).Nullish() && holder.Get(key, "Ref").Data != "AWS::NoValue"
	}
	return !c.partial && isPlain(holder) && !slices.ContainsFunc(keys, there)
}

// text returns v if it is written out, else "".
func text(v value.Value) string {
	if template.Deferred(v) {
		return ""
	}
	return v.Text()
}

func is(v value.Value, choices ...string) bool {
	return slices.ContainsFunc(choices, func(choice string) bool { return strings.EqualFold(text(v), choice) })
}

func number(v value.Value) (float64, bool) {
	n, err := strconv.ParseFloat(text(v), 64)
	return n, err == nil
}

// above reports whether a and b are numbers, and a is the larger.
func above(a, b value.Value) bool {
	x, knownA := number(a)
	y, knownB := number(b)
	return knownA && knownB && x > y
}

// plainItems returns the elements of a list that are objects and written out.
func plainItems(list value.Value) []value.Value {
	return slices.DeleteFunc(slices.Clone(list.Items()), func(item value.Value) bool { return !isPlain(item) })
}

// require reports each of keys that holder lacks. why may be empty.
func (c *checker) require(holder value.Value, why string, keys ...string) {
	for _, key := range keys {
		if c.lacks(holder, key) {
			c.Field(holder, key, "%s", strings.TrimSpace("is required "+why))
		}
	}
}

func (c *checker) forbid(holder value.Value, why string, keys ...string) {
	for _, key := range keys {
		if c.given(holder.Get(key)) {
			c.Field(holder, key, "cannot be set %s", why)
		}
	}
}

func (c *checker) atLeastOne(holder value.Value, keys ...string) {
	if c.lacks(holder, keys...) {
		c.In(holder, "needs one of %s", strings.Join(keys, ", "))
	}
}

func (c *checker) atMostOne(holder value.Value, keys ...string) {
	c.Exclusive(holder, c.given, keys...)
}

func (c *checker) exactlyOne(holder value.Value, keys ...string) {
	c.atLeastOne(holder, keys...)
	c.atMostOne(holder, keys...)
}

func (c *checker) oneOf(holder value.Value, key string, allowed ...string) {
	if v := holder.Get(key); text(v) != "" && !v.Nullish() && !is(v, allowed...) {
		c.Field(holder, key, "must be one of %s", strings.Join(allowed, ", "))
	}
}

func (c *checker) between(holder value.Value, key string, least, most int) {
	if n, known := number(holder.Get(key)); known && (n < float64(least) || n > float64(most)) {
		c.Field(holder, key, "must be between %d and %d", least, most)
	}
}

func (c *checker) notAbove(holder value.Value, key, other string) {
	if above(holder.Get(key), holder.Get(other)) {
		c.Field(holder, key, "is above %s", other)
	}
}

func (c *checker) onlyKeys(holder value.Value, what string, known ...string) {
	for _, f := range holder.Fields() {
		if !slices.Contains(known, f.Key) && !strings.HasPrefix(f.Key, "Fn::") {
			c.Key(holder, f, "%s", strings.TrimSuffix("is no part of "+what+"; "+source.DidYouMean(f.Key, slices.Values(known)), "; "))
		}
	}
}

// declared returns the declaration of the resource that v refers to with Ref or GetAtt, if it is of that type.
func (c *checker) declared(v value.Value, typeName string) value.Value {
	name := v.Get("Ref").Str()
	if parts := v.Get("Fn::GetAtt").Items(); len(parts) > 0 {
		name = parts[0].Str()
	}
	if r := c.doc.Get("Resources", name); r.Get("Type").Str() == typeName {
		return r
	}
	return value.Value{}
}

// eachAt visits the holder and the key of each value at a dotted path, in which * is every element.
func eachAt(v value.Value, path string, visit func(holder value.Value, key string)) {
	key, rest, deeper := strings.Cut(path, ".")
	switch {
	case key == "*":
		for _, item := range v.Items() {
			eachAt(item, rest, visit)
		}
	case deeper:
		eachAt(v.Get(key), rest, visit)
	case !v.Get(key).Nullish():
		visit(v, key)
	}
}
