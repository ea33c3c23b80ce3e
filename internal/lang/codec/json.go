// Package codec reads users' JSON and YAML files into values that know where
// they were written, and writes values as YAML.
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
