package project

import (
	"fmt"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// yamlExports returns @intentius/chant/yaml.
func yamlExports() *value.Object {
	return value.NewObject([]value.Field{value.F("parseYAML", entity.NewFunc(parseYAML))})
}

// parseYAML returns the first document of a text, or an empty object.
func parseYAML(args entity.Args) (value.Value, error) {
	documents, err := codec.ParseYAML(&source.File{Name: "text", Text: args.At(0).Str()}, codec.YAMLOptions{})
	if err != nil {
		// Only the message is kept: an excerpt of the text could show a secret.
		return value.Value{}, fmt.Errorf("parseYAML: %s", err.Error())
	}
	if len(documents) == 0 {
		return value.Record(), nil
	}
	return entity.Stamp(value.Of(documents[0].Any()), value.Derive(value.Computed, args.Span, args.At(0))), nil
}
