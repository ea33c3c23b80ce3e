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
		was, recorded := accepted[f.Path.String()]
		if !recorded || !f.Acceptable() {
			continue
		}
		f.Baseline = was
		if value.Equal(was, f.Live) {
			f.Kind = Accepted
			f.Replaces = false
		}
	}
}

// Acceptable reports whether a baseline may hold f's live value.
func (f *Field) Acceptable() bool {
	hasLiveValue := f.Kind == Changed || f.Kind == Unclaimed || f.Kind == Accepted
	// The baseline is pushed to git, and a reordered field holds only its elements' keys.
	return hasLiveValue && !f.Secret && !f.Reordered
}
