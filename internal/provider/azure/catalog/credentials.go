package catalog

import (
	"encoding/base64"
	"regexp"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// Credentials calls found with each secret that is written out in a resource's
// body, and with the name of its field. Expressions and references to a vault are none.
func (t Type) Credentials(body value.Value, found func(name string, v value.Value)) {
	secrets := map[*value.Origin]bool{}
	body = body.Map(func(leaf value.Value) value.Value {
		return leaf.From(value.Convert(leaf.Origin, nil))
	}) // an origin for each leaf, to know it by
	t.Secrets(body, func(part value.Value) {
		for _, leaf := range part.Leaves() {
			secrets[leaf.Origin] = true
		}
	})
	wrapped := map[*value.Origin]bool{}
	findWrapped(body, wrapped)
	for path, leaf := range body.Leaves() {
		text := leaf.Str()
		if text == "" || refersElsewhere(text) {
			continue
		}
		// Scripts and their arguments are secrets to a plan, because they may hold one. Here one has to show.
		written := strings.ToLower(path.String())
		script := strings.HasSuffix(written, "customdata") || strings.HasSuffix(written, "commandtoexecute") ||
			strings.Contains(written, "fileuris")
		decoded, _ := base64.StdEncoding.DecodeString(text) // what is no base64 is read as it is
		shows := secret.Assigned(text) || secret.Assigned(string(decoded)) || strings.Contains(text, "sig=")
		presumed := !script && !isPlain(written, text)
		evident := shows || presumed
		bySchema := secrets[leaf.Origin] && evident
		if bySchema || wrapped[leaf.Origin] || secret.Recognizable(text) {
			found(path.Last(), leaf.From(leaf.Origin.From))
		}
	}
}

// refersElsewhere reports whether text says where a value is, in the language of ARM or of a service:
// an expression for a later deployment, a vault, a protected setting, a workflow's expression or a named value.
func refersElsewhere(text string) bool {
	escaped := strings.HasPrefix(text, "[[") && strings.HasSuffix(text, ")]")
	return escaped || armexpr.Is(text) || reference().MatchString(text)
}

var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^@Microsoft\.KeyVault|^(?:PrivateSettingsRef:\w+|@\{?\w+\((?:'.*|\w+\(.*|\).*)|\{\{[\w.-]+\}\})$`)
})

// isPlain reports whether a value among secrets is a flag, or the name or address of what they open.
func isPlain(path, text string) bool {
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return true
	}
	// An endpoint's query may hold a signature.
	bareEndpoint := strings.HasSuffix(path, "endpoint") && !strings.Contains(text, "?")
	return bareEndpoint || strings.HasSuffix(path, "name")
}

// findWrapped marks the secrets that are written as {value}: the passwords
// among the parameters of a nested deployment, and what is typed as a secure string.
func findWrapped(v value.Value, wrapped map[*value.Origin]bool) {
	for _, item := range v.Items() {
		findWrapped(item, wrapped)
	}
	for _, f := range v.Fields() {
		inner := f.Value.Get("value")
		password := strings.HasSuffix(strings.ToLower(f.Key), "password") && secret.Likely(f.Key, inner.Str())
		secure := password || strings.EqualFold(f.Value.Get("type").Str(), "securestring")
		if secure && inner.Str() != "" {
			wrapped[inner.Origin] = true
		}
		findWrapped(f.Value, wrapped)
	}
}
