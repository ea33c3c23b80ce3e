package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Options adapt [Validate] to a provider. Hooks must not keep the path that they are given.
type Options struct {
	Subject string      // begins every message, such as the name of the resource
	Span    source.Span // where to report a value that has no place of its own
	Prefix  value.Path  // of the value within its resource

	// Skip reports values that are known only later, such as expressions.
	Skip func(value.Value) bool
	// SkipPaths are not checked, and count as present. Elements are matched by position.
	SkipPaths []value.Path

	// LooseScalars allows a number or a boolean written as a string, and the reverse.
	LooseScalars bool
	// FoldEnums ignores letter case in enums.
	FoldEnums bool
	// EmptyEnums lets the empty string stand for an enum that is not given.
	EmptyEnums bool
	// WarnEnums makes a value outside an enum a warning.
	WarnEnums bool
	// WarnBounds makes a value beyond a minimum or a maximum a warning.
	WarnBounds bool
	// WarnUnknown makes an unknown field a warning.
	WarnUnknown bool
	// AllowUnknown lets through the unknown field name of the object at parent.
	AllowUnknown func(parent value.Path, name string) bool
	// UnknownHint is shown for an unknown field that resembles no known one.
	UnknownHint string

	// DoubtRule turns on the warnings for patterns, repeats and relations, and is their rule.
	DoubtRule string
	// Inspect says what else is wrong with a value that fits its type, or "". That is such a warning too.
	Inspect func(value.Value, *Type) string
	// MayVanish reports a value that may turn out not to be given.
	MayVanish func(value.Value) bool
}

// Validate returns every way in which v is not a t. Null counts as not given.
// No message quotes a value, which may be a secret, except that of an enum.
func Validate(v value.Value, t *Type, opts Options) source.Diagnostics {
	path, release := value.ScratchPath()
	defer release()
	c := validator{Options: opts, path: append(path, opts.Prefix...)}
	c.around = make([]*value.Origin, 0, 16)
	c.check(v, t)
	return c.found
}

type validator struct {
	Options
	path   value.Path
	around []*value.Origin // of the containers on path
	found  source.Diagnostics
}

// span returns where at was written, else where the nearest container around it was.
func (c *validator) span(at value.Value) source.Span {
	origin := at.Origin
	for i := len(c.around); ; i-- {
		if span := origin.Site(); span.Own() {
			return span
		}
		if i == 0 {
			return c.Span
		}
		origin = c.around[i-1]
	}
}

func (c *validator) report(span source.Span, format string, args ...any) *source.Diagnostic {
	message := fmt.Sprintf(format, args...)
	if c.Subject != "" {
		message = c.Subject + ": " + message
	}
	return c.found.Errorf(span, "%s", message)
}

// fail is report for an error that has no hint.
func (c *validator) fail(span source.Span, format string, args ...any) {
	_ = c.report(span, format, args...)
}

func (c *validator) where() string { return cmp.Or(c.path.Positional(), "the value") }

func (c *validator) skipped(path value.Path) bool {
	return slices.ContainsFunc(c.SkipPaths, path.SamePlace)
}

func (c *validator) deferred(v value.Value) bool { return c.Skip != nil && c.Skip(v) }

func (c *validator) check(v value.Value, t *Type) {
	takesAnything := t == nil || t.Kind == Any
	if takesAnything || v.Nullish() || c.deferred(v) || c.skipped(c.path) {
		return
	}
	t = t.For(v)
	if t == nil || t.Kind == Any {
		return
	}
	c.around = append(c.around, v.Origin)
	before := len(c.found)
	switch {
	case t.Kind == Union:
		c.noVariant(t, v)
	case !t.admits(v) && !c.convertible(v, t):
		c.wrongKind(t, v)
	case t.Kind == Array:
		c.bounds(t, float64(len(v.Items())), "elements", v)
		for i, item := range v.Items() {
			c.path = append(c.path, value.Step{Index: i, Element: true})
			c.check(item, t.Elem)
			c.path = c.path[:len(c.path)-1]
		}
	case t.Kind == Object || t.Kind == Map:
		c.object(t, v)
	default:
		c.scalar(t, v)
	}
	// A scalar that is reported already needs no second word.
	if c.DoubtRule != "" && (v.Container() || len(c.found) == before) {
		c.doubts(t, v)
	}
	c.around = c.around[:len(c.around)-1]
}

func (c *validator) wrongKind(t *Type, at value.Value) {
	got := article(at.Kind().String())
	if at.Kind() == value.KindNumber && !whole(at.Num()) {
		got = "a fraction"
	}
	d := c.report(c.span(at), "%s must be %s, not %s", c.where(), t.describe(), got)
	unquoted := at.Kind() == value.KindNumber || at.Kind() == value.KindBool
	if t.Kind == String && unquoted {
		d.Hint = "write it as a string, in quotes"
	}
}

func (t *Type) describe() string {
	switch {
	case t.Format == FormatQuantity:
		return "a quantity (a string or a number)"
	case t.Kind == IntOrString:
		return "an integer or a string"
	case t.Kind == Map || t.Discriminator != "":
		return "an object"
	case t.Kind != Union:
		return article(t.Kind.String())
	}
	var kinds []string
	for _, variant := range t.Variants {
		if variant != nil && variant.Kind != Union && !slices.Contains(kinds, variant.describe()) {
			kinds = append(kinds, variant.describe())
		}
	}
	return cmp.Or(strings.Join(kinds, " or "), "one of its variants")
}

func article(noun string) string {
	if strings.ContainsRune("aeiou", rune(noun[0])) {
		return "an " + noun
	}
	return "a " + noun
}

// noVariant explains a value that is none of a union's variants.
func (c *validator) noVariant(t *Type, at value.Value) {
	if t.Discriminator == "" || at.Kind() != value.KindObject {
		if !slices.ContainsFunc(t.Variants, func(variant *Type) bool { return c.convertible(at, variant) }) {
			c.wrongKind(t, at)
		}
		return
	}
	tags := &Type{Kind: String}
	for _, variant := range t.Variants {
		if variant != nil {
			tags.Enum = append(tags.Enum, variant.Tag)
		}
	}
	c.path = append(c.path, value.Step{Key: t.Discriminator})
	if tag := at.Get(t.Discriminator); !tag.Nullish() {
		c.check(tag, tags)
	} else if !c.skipped(c.path) {
		c.report(c.span(at), "required field %s is missing", c.where()).Hint = "it is one of " + choices(tags.Enum)
	}
	c.path = c.path[:len(c.path)-1]
}

func (c *validator) object(t *Type, at value.Value) {
	takesAnyKey := t.Kind == Map || t.Open
	var misspelt []string // each is reported already, as the unknown field that resembles it
	for _, given := range at.Fields() {
		if given.Value.Nullish() {
			continue
		}
		c.path = append(c.path, value.Step{Key: given.Key})
		switch f := t.Field(given.Key); {
		case f == nil && takesAnyKey:
			c.check(given.Value, t.Elem)
		case f == nil:
			if meant := c.unknown(t, given, at); meant != "" {
				misspelt = append(misspelt, meant)
			}
		case f.Flags.Has(ReadOnly) && !c.skipped(c.path):
			c.report(given.Span().Or(c.span(at)), "%s is read-only", c.where()).Hint = "the service sets it; remove it"
		default:
			c.check(given.Value, f.Type)
		}
		c.path = c.path[:len(c.path)-1]
	}
	for i := range t.Fields {
		f := &t.Fields[i]
		mustBeGiven := f.Flags.Has(Required) && !f.Flags.Has(ReadOnly)
		if !mustBeGiven || !at.Get(f.Name).Nullish() || slices.Contains(misspelt, f.Name) {
			continue
		}
		c.path = append(c.path, value.Step{Key: f.Name})
		if !c.skipped(c.path) {
			c.fail(c.span(at), "required field %s is missing", c.where())
		}
		c.path = c.path[:len(c.path)-1]
	}
}

// unknown reports a field that t lacks. If that is an error, it returns the field that was probably meant.
func (c *validator) unknown(t *Type, given value.Field, at value.Value) (meant string) {
	allowed := c.AllowUnknown != nil && c.AllowUnknown(c.path[:len(c.path)-1], given.Key)
	if allowed || c.skipped(c.path) {
		return ""
	}
	d := c.report(given.Span().Or(c.span(at)), "unknown field %s", c.where())
	d.Hint = cmp.Or(source.DidYouMean(given.Key, t.FieldNames(ReadOnly)), c.UnknownHint)
	if c.WarnUnknown {
		d.Severity = source.Warning
		return ""
	}
	return source.Nearest(given.Key, t.FieldNames(ReadOnly))
}
