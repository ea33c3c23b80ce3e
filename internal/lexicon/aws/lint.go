package aws

import (
	"github.com/cantor-iac/cantor/internal/lexicon/aws/rules"
	"github.com/cantor-iac/cantor/internal/lint"
)

// Rules implements [lint.Linter].
func (Lexicon) Rules() []lint.Rule { return rules.All() }
