package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Public returns f as it may be shown or stored: with (secret) for each side of a secret.
func (f Field) Public() Field {
	if !f.Secret {
		return f
	}
	for _, side := range []*value.Value{&f.Declared, &f.Live, &f.Baseline} {
		if side.Defined() {
			*side = value.String(source.Masked).From(side.Origin)
		}
	}
	return f
}

// MarshalJSON writes the public form, so that no way of storing a plan can store a secret.
func (f Field) MarshalJSON() ([]byte, error) {
	type plain Field
	return json.Marshal(plain(f.Public()))
}

// UnmarshalJSON reads what [json.Marshal] wrote of a plan.
func (p *Plan) UnmarshalJSON(data []byte) error {
	type plain Plan
	if err := json.Unmarshal(data, (*plain)(p)); err != nil {
		return err
	}
	if slices.Contains(p.Entries, nil) {
		return errors.New("an entry of the plan is null")
	}
	return nil
}

// Hash returns a short digest of texts.
func Hash(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:12])
}
