package drift

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// Edits returns how source differs from the deployed template, both resolved.
// Lists pair up as in [Compare], so the two name a place alike. The live side of
// each field is the deployed value.
func Edits(t *catalog.Type, source, deployed value.Value, holds []plan.Hold) []plan.Field {
	c := comparer{Resource: &Resource{Type: t, Declared: source, Live: deployed, Holds: holds}}
	rules := plan.Rules{
		Declared: edited,
		LiveOnly: func(n plan.Node) plan.Verdict {
			// Tags that all left the source are shown one by one.
			allTags := isTag(n.Path) && len(n.Path) == 1 && n.Live.Container() && !n.Live.Empty()
			if allTags || c.holdsBelow(n.Path) {
				return plan.Inspect
			}
			return plan.WasOurs
		},
		List: func(n plan.Node) plan.ListRule {
			rule := c.list(n)
			// CloudFormation takes another order for a change, and here a change replaces.
			sequence := n.Type != nil && !n.Type.Unordered && !isTag(n.Path)
			if sequence && t.Flags(n.Path).Has(schema.CreateOnly) {
				rule.Ordered = true
			}
			return rule
		},
	}
	var edits []plan.Field
	for _, f := range rules.Compare(source, deployed, t.Schema, holds) {
		if !f.Kind.Updates() {
			continue
		}
		f.Cause = plan.CauseSource
		f.Replaces = Replaces(t, f)
		if u := template.UnknownIn(f.Declared); u != nil && u.Pending {
			f.Detail = u.Why
		}
		conceal(t, &f)
		edits = append(edits, f)
	}
	return edits
}

// Replaces reports whether an edit replaces its resource.
func Replaces(t *catalog.Type, edit plan.Field) bool {
	return touches(edit, func(path value.Path) bool { return t.Flags(path).Has(schema.CreateOnly) })
}

// MayReplace reports whether an edit replaces its resource in some cases.
func MayReplace(t *catalog.Type, edit plan.Field) bool { return touches(edit, t.MayReplaceAt) }

// touches reports whether f changes a value at a path that is marked.
func touches(f plan.Field, marked func(value.Path) bool) bool {
	if marked(f.Path) {
		return true
	}
	for _, sides := range [][2]value.Value{{f.Declared, f.Live}, {f.Live, f.Declared}} {
		for below, leaf := range sides[0].Leaves() {
			if leaf.Defined() && !value.Equal(leaf, sides[1].At(below)) && marked(slices.Concat(f.Path, below)) {
				return true
			}
		}
	}
	return false
}

func edited(n plan.Node) plan.Verdict {
	// A new map is shown key by key, and anything else that is new as a whole.
	addedByKey := n.Type != nil && n.Type.Kind == schema.Map && !n.Declared.Empty()
	now := template.AsUnknown(n.Declared)
	before := template.AsUnknown(n.Live)
	switch {
	case now != nil && before != nil:
		return same(!now.Pending && SameAsDeployed(now.Expression, before.Expression))
	case now != nil || before != nil:
		return plan.Differs
	case n.Live.Nullish() && !addedByKey:
		return plan.Differs
	case n.Declared.Container() || n.Live.Container():
		return plan.Undecided
	}
	return same(SameAsDeployed(n.Declared, n.Live))
}

// SameAsDeployed reports whether v is what a template that came back as deployed held.
// CloudFormation treats scalars as text, and returns a question mark for what is not ASCII.
func SameAsDeployed(v, deployed value.Value) bool {
	if !v.Container() && !deployed.Container() {
		maskedOnly := strings.Contains(deployed.Str(), "?") && masked(v.Text(), deployed.Str())
		return v.Text() == deployed.Text() || maskedOnly
	}
	if v.Kind() != deployed.Kind() || len(v.Items()) != len(deployed.Items()) || len(v.Fields()) != len(deployed.Fields()) {
		return false
	}
	for i, item := range v.Items() {
		if !SameAsDeployed(item, deployed.Items()[i]) {
			return false
		}
	}
	for _, f := range v.Fields() {
		if other := deployed.Get(f.Key); !other.Defined() || !SameAsDeployed(f.Value, other) {
			return false
		}
	}
	return true
}

// masked reports whether returned is text with question marks for each character
// beyond ASCII: one for the character, or one for each of its code units or bytes.
func masked(text, returned string) bool {
	for _, width := range []func(rune) int{func(rune) int { return 1 }, utf16.RuneLen, utf8.RuneLen} {
		var b strings.Builder
		for _, r := range text {
			if r < utf8.RuneSelf {
				b.WriteRune(r)
			} else {
				b.WriteString(strings.Repeat("?", width(r)))
			}
		}
		if b.String() == returned {
			return true
		}
	}
	return false
}
