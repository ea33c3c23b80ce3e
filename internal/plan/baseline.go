package plan

import "github.com/cantor-iac/cantor/internal/lang/value"

// A Baseline holds accepted live values, by entity and then by written path.
type Baseline map[string]map[string]value.Value

// Accept turns each deviation of e that has its accepted value into an accepted
// field. One with another value stays, and learns what was accepted.
func (b Baseline) Accept(e *Entry) {
	accepted := b[e.Name]
	if len(accepted) == 0 {
		return
	}
	for i := range e.Fields {
		f := &e.Fields[i]
		if was, ok := accepted[f.Path.String()]; ok && f.Acceptable() {
			if f.Baseline = was; value.Equal(was, f.Live) {
				f.Kind, f.Replaces = Accepted, false
			}
		}
	}
}

// Acceptable reports whether a baseline may hold f's live value.
func (f *Field) Acceptable() bool {
	return !f.Secret && !f.Reordered && (f.Kind == Changed || f.Kind == Unclaimed || f.Kind == Accepted)
}
