package engine

import (
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// checkSealed refuses to write with secrets that could not be decrypted, and otherwise says what a plan cannot tell.
func (s *Session) checkSealed(b *project.Build) error {
	sealed := b.Sealed()
	switch {
	case sealed == nil, s.request.Purpose == ToDestroy:
	case s.request.Purpose == ToApply:
		return fmt.Errorf("nothing is applied, because %w", sealed)
	default:
		s.engine.warn("encrypted values are unverifiable, because %v", sealed)
	}
	return nil
}

// doubtStandIns makes unverifiable each difference that only comes of a stand-in for a secret.
func (t *target) doubtStandIns() {
	for _, e := range t.entries {
		doubted := false
		for i := range e.Fields {
			if f := &e.Fields[i]; f.Kind == plan.Changed && t.build.Secrets.IsStandIn(f.Declared) {
				*f = plan.Field{Path: f.Path, Kind: plan.Unverifiable, Declared: f.Declared, Secret: true}
				doubted = true
			}
		}
		if doubted && !slices.ContainsFunc(e.Fields, func(f plan.Field) bool { return f.Kind.Updates() }) {
			e.Action = plan.Noop
			e.Conflicts = nil
			e.DataLoss = false
		}
	}
}
