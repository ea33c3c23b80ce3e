package engine

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// firstDigest is the plan as a gate of the first release stored it: a sorted hash for the place
// and for each change. Journals and workflow histories hold such digests, so it must not change.
func (s *Session) firstDigest() []string {
	b := s.Build()
	hidden := func(v value.Value) string { return b.Secrets.HideKnown(v).Canonical() }
	where := append(s.Plan.TargetNames(), s.Plan.Env, b.Owner().Stack)
	for _, name := range slices.Sorted(maps.Keys(s.request.Parameters)) {
		where = append(where, name, b.Secrets.Redact(s.request.Parameters[name]))
	}
	declared := map[string]*lexicon.Resource{}
	for _, o := range b.Outputs {
		where = append(where, hidden(b.Context.Profile(o.Lexicon)))
		for _, r := range o.Resources {
			declared[r.Name] = r
		}
	}
	digest := []string{plan.Hash(where...)}
	for _, e := range s.Plan.Entries {
		takesOver := e.Declared && (e.Ownership == plan.Foreign || len(e.Notes) > 0)
		idle := e.Action == plan.Noop && !takesOver
		spared := e.Action == plan.Delete && !s.request.deletes()
		if idle || spared || e.Action == plan.Adopt {
			continue
		}
		parts := []string{e.ID, string(e.Action), e.Blocked}
		for _, f := range e.Fields {
			if f := f.Public(); f.Kind.Updates() {
				parts = append(parts, f.Path.String(), hidden(f.Live), hidden(f.Declared))
			}
		}
		if r := declared[e.Name]; r != nil && e.Action != plan.Delete {
			parts = append(parts, hidden(r.Body), hidden(r.Envelope))
		}
		digest = append(digest, plan.Hash(parts...))
	}
	slices.Sort(digest)
	return digest
}

// ContentDigest identifies what a session applies, without its secrets. A release records it.
func (s *Session) ContentDigest() string {
	b := s.Build()
	text := []byte(b.Secrets.Redact(value.Of(s.request.Parameters).JSON()))
	for _, root := range s.Roots {
		for _, o := range root.Build.Outputs {
			text = value.AppendJSON(text, b.Secrets.Hide(o.Document), value.JSONStyle{Sort: strings.Compare})
		}
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}
