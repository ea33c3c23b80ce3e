package schema

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Vendors' patterns and their rules across fields are often stricter than their
// services, so what breaks one is a warning. Each needs [Options.DoubtRule].

// A Relation is a rule across the fields of an object.
type Relation struct {
	Kind   RelationKind
	Fields []string
}

// A RelationKind says how fields go together.
type RelationKind uint8

// Kinds of relation.
const (
	AtLeastOne RelationKind = iota
	AtMostOne
	FirstNeedsRest
)

func (c *validator) doubt(at value.Value, format string, args ...any) {
	d := c.report(c.span(at), format, args...)
	d.Severity = source.Warning
	d.Rule = c.DoubtRule
}

func (c *validator) doubts(t *Type, at value.Value) {
	if c.Inspect != nil {
		if fault := c.Inspect(at, t); fault != "" {
			c.doubt(at, "%s %s", c.where(), fault)
		}
	}
	if t.Pattern != "" && at.Str() != "" && !Matches(t.Pattern, at.Str()) {
		c.doubt(at, "%s must match %s", c.where(), source.Shorten(t.Pattern, longestPattern))
	}
	if t.Unique {
		c.repeats(at.Items())
	}
	for _, relation := range t.Relations {
		c.relation(relation, at)
	}
}

const longestPattern = 120

var patterns sync.Map // text to *regexp2.Regexp, which is nil if it does not compile

// Matches reports whether a schema's pattern is found in text. One that cannot be run rules out nothing.
// Schemas are written for Java's and .NET's engines, with lookarounds that Go's own lacks.
func Matches(pattern, text string) bool {
	known, ok := patterns.Load(pattern)
	if !ok {
		re, err := regexp2.Compile(pattern)
		if err == nil {
			re.MatchTimeout = time.Second / 4
		}
		known, _ = patterns.LoadOrStore(pattern, re)
	}
	re := known.(*regexp2.Regexp)
	if re == nil {
		return true
	}
	found, err := re.MatchString(text)
	return found || err != nil
}

func (c *validator) repeats(items []value.Value) {
	seen := make(map[string]bool, len(items))
	for i, item := range items {
		// Two conditions that are written alike may both give nothing.
		if !item.Scalar() && c.deferred(item) {
			continue
		}
		key := item.Canonical()
		if seen[key] {
			c.doubt(item, "%s repeats an earlier element", c.path.Index(i).Positional())
		}
		seen[key] = true
	}
}

func (c *validator) relation(r Relation, at value.Value) {
	// What is known only later may turn out to be nothing.
	given := slices.DeleteFunc(slices.Clone(r.Fields), func(name string) bool {
		mayVanish := c.MayVanish != nil && c.MayVanish(at.Get(name))
		return at.Get(name).Nullish() || mayVanish
	})
	missing := slices.DeleteFunc(slices.Clone(r.Fields), func(name string) bool {
		return !at.Get(name).Nullish() || c.skipped(c.path.Key(name))
	})
	name := func(field string) string { return c.path.Key(field).Positional() }
	switch {
	case r.Kind == AtLeastOne && len(missing) == len(r.Fields):
		c.doubt(at, "%s needs one of %s", cmp.Or(c.path.Positional(), "it"), strings.Join(r.Fields, ", "))
	case r.Kind == AtMostOne && len(given) > 1:
		c.doubt(at.Get(given[1]), "%s cannot be set together with %s", name(given[1]), given[0])
	case r.Kind == FirstNeedsRest && slices.Contains(given, r.Fields[0]) && len(missing) > 0:
		c.doubt(at.Get(r.Fields[0]), "%s needs %s beside it", name(r.Fields[0]), strings.Join(missing, " and "))
	}
}
