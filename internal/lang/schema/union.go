package schema

import (
	"math"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// For returns the variant of a union that v is. For any other type, and for a
// value that is none of the variants, it returns t.
func (t *Type) For(v value.Value) *Type { return t.resolve(v, maxUnionNesting) }

// maxUnionNesting ends the search in a union that is its own variant.
const maxUnionNesting = 8

func (t *Type) resolve(v value.Value, depth int) *Type {
	if t == nil || t.Kind != Union || depth == 0 {
		return t
	}
	if t.Discriminator != "" {
		tag := v.Get(t.Discriminator).Text()
		for _, variant := range t.Variants {
			if variant != nil && tag != "" && strings.EqualFold(variant.Tag, tag) {
				return variant.resolve(v, depth-1)
			}
		}
		return t
	}
	best := t
	bestFit := 0
	for _, variant := range t.Variants {
		variant = variant.resolve(v, depth-1)
		if fit := variant.fit(v); fit > bestFit {
			best = variant
			bestFit = fit
		}
	}
	return best
}

// fit scores how well the top of v matches t: 0 is not at all, and more is better.
func (t *Type) fit(v value.Value) int {
	const (
		perfect = 1 << 16
		// What each flaw of an object costs: the surer a sign of another variant, the more.
		unknownField = 4
		outsideEnum  = 2
		missingField = 1
	)
	switch {
	case t == nil || t.Kind == Any:
		return perfect - 1 // a variant that says more wins
	case !t.admits(v):
		return 0
	case len(t.Enum) > 0 && !slices.Contains(t.Enum, v.Text()):
		return 1
	case t.Kind != Object:
		return perfect
	}
	score := perfect
	for _, given := range v.Fields() {
		if f := t.Field(given.Key); f == nil {
			score -= unknownField
		} else if f.Type != nil && len(f.Type.Enum) > 0 && !slices.Contains(f.Type.Enum, given.Value.Text()) {
			score -= outsideEnum
		}
	}
	for i := range t.Fields {
		if t.Fields[i].Flags.Has(Required) && !v.Get(t.Fields[i].Name).Defined() {
			score -= missingField
		}
	}
	return max(score, 1)
}

// admits reports whether v is the kind of data that t, which is no union, describes.
func (t *Type) admits(v value.Value) bool {
	switch {
	case t.Kind == Any:
		return true
	case t.Format == FormatQuantity:
		return v.Kind() == value.KindString || v.Kind() == value.KindNumber
	}
	switch v.Kind() {
	case value.KindString:
		return t.Kind == String || t.Kind == IntOrString
	case value.KindNumber:
		if t.Kind == Integer || t.Kind == IntOrString {
			return whole(v.Num())
		}
		return t.Kind == Number
	case value.KindBool:
		return t.Kind == Boolean
	case value.KindArray:
		return t.Kind == Array
	case value.KindObject:
		return t.Kind == Object || t.Kind == Map
	}
	return false
}

func whole(n float64) bool { return n == math.Trunc(n) }
