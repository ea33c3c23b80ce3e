// Package live compares declared objects with a cluster, and applies the difference.
package live

import (
	"context"
	"errors"

	"github.com/cantor-iac/cantor/internal/lexicon"
)

// Manifest is the Info of an output that was read from files and not built from source.
type Manifest struct{}

// Observe reads the cluster and compares it with a build.
func Observe(context.Context, *lexicon.Request) (*lexicon.Observation, error) {
	return nil, errors.ErrUnsupported
}
