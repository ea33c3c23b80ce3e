package helm

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input/helm/trace"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// searchable is the length from which a set of secrets finds one by its text alone.
const searchable = 8

// recordLikelySecrets records the values that are named or shaped like a credential.
func recordLikelySecrets(values value.Value, secrets *secret.Set) {
	// This finds the word after a flag, and the lines of a config file.
	secret.Suspects(values, func(name string, leaf value.Value) {
		if !namesSecret(name) {
			secrets.Guess(value.Keys(name), leaf)
		}
	})
	for path, leaf := range values.Leaves() {
		if len(path) == 0 || leaf.Container() {
			continue
		}
		name := path.Last()
		if name == "value" {
			name = values.At(path[:len(path)-1]).Get("name").Str()
		}
		if secret.Likely(name, leaf.Text()) && !namesSecret(name) || secret.Assigned(leaf.Str()) {
			secrets.Add(leaf)
		}
	}
}

// namesSecret reports whether, by the habit of charts, a key holds the name of a Secret or of an entry in one.
func namesSecret(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc([]string{"existing", "pullsecret", "tlssecret", "envvarssecret", "fromsecret"}, func(word string) bool {
		return strings.Contains(key, word)
	})
}

// hideSecrets finds the secrets that only the rendered objects give away, and the fields that derive from secrets.
// It goes by their texts, so that a build with no secret in its values need not work out any origin.
func (r *release) hideSecrets(secrets *secret.Set) {
	stored := r.secretTexts()
	var short []string
	for _, l := range r.given {
		for _, leaf := range l.Leaves() {
			text := leaf.Text()
			if text != "" && leaf.Kind() != value.KindBool && r.isOnlyInSecrets(text, stored) {
				secrets.Add(leaf)
			}
			if text != "" && len(text) < searchable && secrets.Holds(leaf) {
				short = append(short, text, base64.StdEncoding.EncodeToString([]byte(text)))
			}
		}
	}
	if slices.ContainsFunc(r.given, func(l layer) bool { return secrets.Within(l.Value) }) {
		r.hideDerived(secrets)
	}
	if len(stored)+len(short)+len(r.hashes) == 0 {
		return
	}
	isSecretInput := func(input string) bool {
		isIn := func(text string) bool { return len(text) >= searchable && strings.Contains(input, text) }
		return strings.Contains(input, "kind: Secret") || slices.ContainsFunc(stored, isIn) || slices.Contains(short, input) || secrets.Holds(value.String(input))
	}
	for _, o := range r.objects {
		if !o.fromTemplate() {
			continue
		}
		for path, leaf := range o.props.Leaves() {
			if hash := r.hashedInto(leaf.Str()); hash != "" && isSecretInput(r.hashes[hash]) {
				secrets.Add(leaf)
			}
			// A short secret is known by its origin only.
			quotes := func(text string) bool { return strings.Contains(leaf.Text(), text) }
			if slices.ContainsFunc(short, quotes) && object.KindOf(o.body) != object.Secret {
				if traced := leaf.From(leaf.Origin.Resolved()); secrets.Holds(traced) {
					o.props.Put(path, traced)
				}
			}
		}
	}
}

// hideDerived works out the origins of the fields that were made from a secret among the user's values.
// After a function such as upper or trunc, their texts no longer tell.
func (r *release) hideDerived(secrets *secret.Set) {
	isSecret := func(read *trace.Key) bool {
		key := r.asWritten(read.Path)
		l := deciding(r.given, key)
		return l != nil && l.At(key).Defined() && secrets.Holds(l.At(key))
	}
	isMadeFromSecret := func(piece trace.Piece) bool {
		return piece.Mark != nil && slices.ContainsFunc(piece.Mark.Keys, isSecret)
	}
	for _, o := range r.objects {
		if !o.fromTemplate() || object.KindOf(o.body) == object.Secret {
			continue
		}
		if output := r.tracing().outputs[o.template.Name]; output == nil || !slices.ContainsFunc(output.Consulted, isSecret) {
			continue
		}
		for path, leaf := range o.body.Leaves() {
			// A variable that comes from an entry of a map has its name from the same key as its value.
			isName := path.Last() == "name"
			if leaf.Scalar() && !isName && slices.ContainsFunc(r.find(o.document, leaf.Origin.Span).Pieces, isMadeFromSecret) {
				field := o.props.At(path)
				o.props.Put(path, field.From(field.Origin.Resolved()))
			}
		}
	}
}

// maskWhenResolved makes the origins of a Secret's data mask the text that they point at, in the chart or in the values.
// A set of secrets would do that itself, but it works out no deferred origin.
func maskWhenResolved(props value.Value) {
	for _, part := range object.SecretParts(props) {
		for _, leaf := range part.Leaves() {
			if leaf.Origin == nil {
				continue
			}
			deferred := *leaf.Origin
			*leaf.Origin = *value.Defer(func() *value.Origin {
				origin := deferred.Resolved()
				origin.Walk(maskWritten)
				return origin
			})
			leaf.Origin.Span = deferred.Span
		}
	}
}

// maskWritten masks a literal. Of a template's action only the beginning is known, so it is masked to its end.
func maskWritten(o *value.Origin) bool {
	at := o.Span
	if o.How != value.Literal || at.IsZero() {
		return true
	}
	rest, _, _ := strings.Cut(at.File.Text[at.End:], "\n")
	if end := strings.LastIndex(rest, "}}"); end >= 0 {
		at.End += int32(end)
	}
	at.Mask()
	return true
}

// secretTexts returns what the release's Secrets hold, as it is written and decoded.
func (r *release) secretTexts() (texts []string) {
	for _, o := range r.objects {
		for _, part := range object.SecretParts(o.body) {
			for _, leaf := range part.Leaves() {
				if leaf.Text() == "" {
					continue
				}
				texts = append(texts, leaf.Text())
				if decoded, err := base64.StdEncoding.DecodeString(leaf.Str()); err == nil {
					texts = append(texts, string(decoded))
				}
			}
		}
	}
	return texts
}

// isOnlyInSecrets reports whether the text of a value went into a Secret, and into no other object.
// A Secret may hold a whole file of settings, and what is also in plain sight is no secret.
func (r *release) isOnlyInSecrets(text string, stored []string) bool {
	const tooCommon = 3 // a text of this length turns up by chance
	isStored := slices.ContainsFunc(stored, func(whole string) bool {
		return whole == text || len(text) > tooCommon && strings.Contains(whole, text)
	})
	return isStored && !slices.ContainsFunc(r.objects, func(o *rendered) bool {
		return o.fromTemplate() && object.KindOf(o.body) != object.Secret && strings.Contains(o.Text, text)
	})
}
