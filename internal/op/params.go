package op

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project"
)

// A parameter may be a secret, so its hash is short and slow to guess from.
const (
	paramRounds = 100_000
	paramBytes  = 4
)

// HashParams identifies the build parameters on the command line. It is empty without any.
func HashParams(p *project.Project) (string, error) {
	given := slices.Sorted(slices.Values(p.Params))
	if p.ParamsFile != "" {
		file, err := source.Read(p.Path(p.ParamsFile), p.ParamsFile)
		if err != nil {
			return "", err
		}
		given = append(given, file.Text)
	}
	if len(given) == 0 {
		return "", nil
	}
	key, err := pbkdf2.Key(sha256.New, strings.Join(given, "\x00"), []byte("cantor build parameters"), paramRounds, paramBytes)
	return hex.EncodeToString(key), err
}
