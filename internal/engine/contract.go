package engine

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/git"
)

// A plan that is agreed to now and applied later, from a file or behind a gate, is stored
// as its public terms and two seals. The seals stand for what may not be stored.

// sealRounds makes each guess at a sealed secret cost about a tenth of a second. It is OWASP's figure for PBKDF2-HMAC-SHA256.
const sealRounds = 600_000

// Seals are salted, slow hashes.
type Seals struct {
	// Source covers all that is declared, secrets and deploy-time parameters included.
	Source string `json:"source"`
	// Live covers the live secrets that the apply would overwrite. It is empty if there are none.
	Live string `json:"live,omitempty"`
}

func seal(text, salt string) string {
	key, _ := pbkdf2.Key(sha256.New, text, []byte(salt), sealRounds, sha256.Size) // it fails only for a length that no hash gives
	return hex.EncodeToString(key)
}

// seals returns those of the session's plan.
func (s *Session) seals(salt string) Seals {
	var seals Seals
	var done sync.WaitGroup
	done.Go(func() { seals.Source = seal(s.declared(), salt) })
	if secrets := s.Plan.Terms(true).Secret(); len(secrets) > 0 {
		seals.Live = seal(strings.Join(secrets.Keys(), " "), salt)
	}
	done.Wait()
	return seals
}

// declared returns a fast hash of all that an apply would send, but for what each build generates anew.
func (s *Session) declared() string {
	hash := sha256.New()
	add := func(v value.Value) { hash.Write([]byte(v.Canonical() + "\n")) }
	add(value.Of(s.request.Parameters))
	for _, t := range s.targets() {
		add(value.Of([]string{t.request.Owner.Stack, t.request.Owner.Env}))
		output := t.request.Output
		if !output.Stream {
			add(output.Document)
			add(output.Inputs)
			for _, name := range slices.Sorted(maps.Keys(output.Files)) {
				add(output.Files[name])
			}
		}
		for _, e := range t.entries {
			r := t.resources[e.Name]
			if r == nil || e.Unobserved == plan.Filtered {
				continue
			}
			add(r.Body)
			add(value.Of(r.Awaits))
			for _, hold := range r.Holds {
				if !hold.Generated {
					add(hold.Initial)
				}
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// The marks in the digest of a gate. One without the first was stored by the first release.
const (
	digestVersion = "v2"
	sourceMark    = "source:"
	liveMark      = "live:"
)

// Digest returns the plan as a gate stores it: the keys of its terms, and its seals.
func (s *Session) Digest(salt string) []string {
	seals := s.seals(salt)
	digest := []string{digestVersion, sourceMark + seals.Source, s.places()}
	if seals.Live != "" {
		digest = append(digest, liveMark+seals.Live)
	}
	return append(digest, s.Plan.Terms(s.Deletes()).Public().Keys()...)
}

func (s *Session) places() string { return plan.Hash(s.Plan.Places()...) }

// Covers reports whether a gate that stored approved has shown this plan. With begun,
// an earlier attempt may have carried out a part, and the approval of the whole covers the rest.
func (s *Session) Covers(approved []string, salt string, begun bool) bool {
	now := s.firstDigest()
	if slices.Contains(approved, digestVersion) {
		now = s.Digest(salt)
	}
	if begun {
		// The secrets that were overwritten are no longer among those to be.
		now = slices.DeleteFunc(now, func(item string) bool { return strings.HasPrefix(item, liveMark) })
	}
	isApproved := map[string]bool{}
	for _, item := range approved {
		isApproved[item] = true
	}
	isUnseen := slices.ContainsFunc(now, func(item string) bool { return !isApproved[item] })
	return !isUnseen && (begun || len(now) == len(approved))
}

// Seal returns the commit that a source is checked out at, if any, and a seal of all that it builds. Two
// sources that do not build have the same seal. It asks no target, and decrypts nothing.
func (e *Engine) Seal(ctx context.Context, s Source, salt string) (commit, sealed string) {
	b, err := e.Build(ctx, s)
	if err != nil {
		return "", seal("", salt)
	}
	hash := sha256.New()
	for _, output := range b.Outputs {
		hash.Write([]byte(output.Inputs.Canonical()))
		for _, r := range output.Resources {
			hash.Write([]byte(r.Body.Canonical() + r.Envelope.Canonical()))
		}
	}
	return git.Resolve(ctx, b.Repository, "HEAD"), seal(hex.EncodeToString(hash.Sum(nil)), salt)
}
