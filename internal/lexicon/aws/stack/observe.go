// Package stack plans and applies a build against its CloudFormation stack.
package stack

import (
	"context"
	"errors"

	"github.com/cantor-iac/cantor/internal/lexicon"
)

// Observe compares a build with its stack.
func Observe(context.Context, *lexicon.Request) (*lexicon.Observation, error) {
	return nil, errors.ErrUnsupported
}
