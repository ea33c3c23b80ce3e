package plan

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Edits returns how one declared body differs from a former one, which takes the live side.
// Since no service has touched either, every difference counts, an empty value too. list may be nil.
func Edits(list func(Node) ListRule, body, former value.Value, t *schema.Type, holds []Hold) []Field {
	rules := Rules{
		Declared: func(n Node) Verdict {
			switch {
			case n.Declared.Nullish() && n.Live.Nullish():
				return Same
			case n.Live.Nullish() && n.Declared.Empty():
				return Differs
			}
			return Undecided
		},
		LiveOnly: func(n Node) Verdict {
			if n.Live.Nullish() {
				return Same
			}
			return WasOurs
		},
		List: list,
	}
	// A field that both sides hold has not changed.
	return slices.DeleteFunc(rules.Compare(body, former, t, holds), func(f Field) bool { return f.Kind == Held && !f.Live.Defined() })
}
