package drift

import (
	"net/url"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// document returns the data in v if it is a JSON object or array written as text, else v.
func document(v value.Value) value.Value {
	text := strings.TrimSpace(v.Str())
	// IAM returns a policy URL-encoded.
	if strings.HasPrefix(text, "%7B") {
		text, _ = url.PathUnescape(text)
	}
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		if parsed, err := value.DecodeJSON(text); err == nil {
			return parsed
		}
	}
	return v
}

// sameYAML compares documents that a service takes in YAML and may return reformatted, or as JSON.
func (c comparer) sameYAML(n plan.Node) bool {
	name := n.Path.Last()
	isDocument := hasAnySuffix(name, "Content", "Data", "Body", "Definition", "DefinitionString", "Document",
		"ConfigurationValues", "BuildSpec")
	if !isDocument || name == "UserData" {
		return false
	}
	for _, side := range []*value.Value{&n.Declared, &n.Live} {
		if !side.Container() {
			documents, err := codec.ParseYAML(&source.File{Text: side.Text()}, codec.YAMLOptions{})
			if err != nil || len(documents) != 1 || documents[0].Kind() != value.KindObject {
				return false
			}
			*side = documents[0]
		}
	}
	c.exact = true
	n.Type = nil
	n.Field = nil
	return n.Declared.Kind() == n.Live.Kind() && c.rules().Matches(n)
}

// inFormOf returns live in the way that source writes such a value, so that it can be written back.
func inFormOf(declared, live value.Value) value.Value {
	switch kind := declared.Kind(); {
	case live.Nullish() || kind == live.Kind():
	case kind == value.KindString && live.Container() && document(declared).Container():
		return value.String(live.JSON())
	case kind == value.KindString && !live.Container():
		return value.String(live.Text())
	case declared.Container():
		return document(live)
	default:
		if parsed, err := value.DecodeJSON(live.Str()); err == nil && parsed.Kind() == kind {
			return parsed
		}
	}
	return live
}
