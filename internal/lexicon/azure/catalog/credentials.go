package catalog

import (
	"encoding/base64"
	"strings"

	"github.com/cantor-iac/cantor/internal/lexicon/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/secret"
	"github.com/cantor-iac/cantor/internal/value"
)

// Credentials calls found with each secret that is written out in a resource's
// body, and with the name of its field. Expressions and references to a vault are none.
func (t Type) Credentials(body value.Value, found func(name string, v value.Value)) {
	secrets := map[*value.Origin]bool{}
	body = body.Map(func(leaf value.Value) value.Value { return leaf.From(value.Convert(leaf.Origin, nil)) }) // an origin for each leaf, to know it by
	t.Secrets(body, func(part value.Value) {
		for _, leaf := range part.Leaves() {
			secrets[leaf.Origin] = true
		}
	})
	for path, leaf := range body.Leaves() {
		text := leaf.Str()
		if text == "" || armexpr.Is(text) || strings.HasPrefix(text, "@Microsoft.KeyVault") {
			continue
		}
		// Scripts and their arguments are secrets to a plan, because they may hold one. Here one has to show.
		written := strings.ToLower(path.String())
		script := strings.HasSuffix(written, "customdata") || strings.HasSuffix(written, "commandtoexecute") || strings.Contains(written, "fileuris")
		decoded, _ := base64.StdEncoding.DecodeString(text) // what is no base64 is read as it is
		if secrets[leaf.Origin] && (!script || secret.Assigned(text) || secret.Assigned(string(decoded))) || secret.Recognizable(text) {
			found(path.Last(), leaf.From(leaf.Origin.From))
		}
	}
}
