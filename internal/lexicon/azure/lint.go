package azure

import (
	"github.com/cantor-iac/cantor/internal/lexicon/azure/rules"
	"github.com/cantor-iac/cantor/internal/lint"
)

// Rules implements [lint.Linter].
func (*Lexicon) Rules() []lint.Rule { return rules.All() }
