package engine

import (
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// findSecrets has the judge of secrets see each live value that the plan could show.
func (t *target) findSecrets() {
	for _, e := range t.entries {
		for i := range e.Fields {
			f := &e.Fields[i]
			for _, side := range []value.Value{f.Live, f.Baseline} {
				f.Secret = t.build.Secrets.GuessLive(f.Path, side, f.Declared) || f.Secret
			}
		}
	}
}

// hideSecrets marks the fields that hold or derive from a secret, cleans what servers said, and gives each create its content.
func (t *target) hideSecrets() {
	secrets := t.build.Secrets
	for _, e := range t.entries {
		for i := range e.Fields {
			f := &e.Fields[i]
			f.Secret = f.Secret || secrets.Within(f.Declared) || secrets.Within(f.Live) || secrets.Within(f.Baseline)
			f.Detail = secrets.Redact(f.Detail)
			f.Marker = f.Marker || t.isMarker(f.Declared)
		}
		for _, text := range []*string{&e.UnobservedDetail, &e.Blocked, &e.Rejected} {
			*text = secrets.Redact(*text)
		}
		for i := range e.Notes {
			e.Notes[i] = secrets.Redact(e.Notes[i])
		}
		if r := t.resources[e.Name]; r != nil && e.Action == plan.Create {
			e.Content = secrets.Hide(r.Body)
		}
	}
}

// isMarker reports whether v is ownership markers and nothing else.
func (t *target) isMarker(v value.Value) bool {
	for _, leaf := range v.Leaves() {
		if leaf.Origin == nil || leaf.Origin.Bare() != t.request.Marker.Bare() {
			return false
		}
	}
	return v.Defined()
}

// blockUnsupplied keeps a resource from being made without a secret that only its live self has ever held.
func (t *target) blockUnsupplied() {
	for _, e := range t.entries {
		r := t.resources[e.Name]
		if r == nil || e.Action != plan.Create || e.Blocked != "" {
			continue
		}
		for _, hold := range r.Holds {
			if hold.Reason == plan.NotSupplied && !hold.Initial.Defined() {
				e.Blocked = hold.Path.String() + " is " + plan.NotSupplied + ", and there is no live value to keep: give its build parameter a value"
			}
		}
	}
}
