package schema

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func (c *validator) scalar(t *Type, at value.Value) {
	switch {
	case len(t.Enum) > 0:
		c.enum(t, at)
	case !t.Min.Set && !t.Max.Set:
	case t.Kind == String:
		c.bounds(t, float64(utf8.RuneCountInString(at.Text())), "characters", at)
	case at.Kind() == value.KindNumber:
		c.bounds(t, at.Num(), "", at)
	default:
		if n, err := strconv.ParseFloat(at.Str(), 64); err == nil {
			c.bounds(t, n, "", at)
		}
	}
}

func (c *validator) enum(t *Type, at value.Value) {
	text := at.Text()
	if c.EmptyEnums && text == "" {
		return
	}
	for _, allowed := range t.Enum {
		sameButForCase := c.FoldEnums && strings.EqualFold(allowed, text)
		if allowed == text || sameButForCase {
			return
		}
	}
	d := c.report(c.span(at), "%s is %q, but must be one of %s", c.where(), text, choices(t.Enum))
	d.Hint = source.DidYouMean(text, slices.Values(t.Enum))
	if c.WarnEnums {
		d.Severity = source.Warning
	}
}

func choices(enum []string) string {
	const most = 12
	quoted := make([]string, min(len(enum), most))
	for i := range quoted {
		quoted[i] = strconv.Quote(enum[i])
	}
	if len(enum) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(enum)-most)
	}
	return strings.Join(quoted, ", ")
}

func (c *validator) bounds(t *Type, n float64, unit string, at value.Value) {
	var side string
	var bound Bound
	switch {
	case t.Min.Set && n < t.Min.Value:
		side = "least"
		bound = t.Min
	case t.Max.Set && n > t.Max.Value:
		side = "most"
		bound = t.Max
	default:
		return
	}
	limit := value.FormatNumber(bound.Value)
	if bound.Value == 1 {
		unit = strings.TrimSuffix(unit, "s")
	}
	verb := "have"
	if unit == "" {
		verb = "be"
	}
	d := c.report(c.span(at), "%s must %s at %s %s", c.where(), verb, side, strings.TrimSpace(limit+" "+unit))
	if c.WarnBounds {
		d.Severity = source.Warning
	}
}

// convertible reports whether the provider would turn the scalar v into a t.
func (c *validator) convertible(v value.Value, t *Type) bool {
	if !c.LooseScalars || t == nil {
		return false
	}
	switch t.Kind {
	case String, IntOrString:
		return v.Kind() == value.KindNumber || v.Kind() == value.KindBool
	case Boolean:
		return strings.EqualFold(v.Str(), "true") || strings.EqualFold(v.Str(), "false")
	case Integer, Number:
		n, err := strconv.ParseFloat(v.Str(), 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return false
		}
		return t.Kind == Number || whole(n)
	}
	return false
}
