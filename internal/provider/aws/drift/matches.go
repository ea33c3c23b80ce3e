package drift

import (
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// Matches reports whether f, which [Compare] gave for r, would not differ if its declared value were another.
func Matches(r Resource, f *plan.Field, declared value.Value) bool {
	c := comparer{Resource: &r}
	r.Live = c.restate(r.Live)
	return c.rules().MatchesField(r.Declared, r.Type.Schema, f, declared)
}
