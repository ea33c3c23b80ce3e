// Package codec reads users' JSON, YAML and TOML files into values that know where
// they were written, and writes values as YAML.
//
// Each tool has its own dialect of YAML, which [YAMLOptions] select. The parsers
// give only the start of a node, so a locator finds its end. Sizes are checked
// before parsing, since a small file can stand for a very large value.
package codec

import (
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// ParseJSON reads a JSON file. Every node's origin is its exact span.
func ParseJSON(file *source.File) (value.Value, error) {
	if err := checkJSONSize(file); err != nil {
		return value.Value{}, err
	}
	return value.DecodeJSONFile(file)
}
