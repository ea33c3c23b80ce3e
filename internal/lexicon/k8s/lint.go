package k8s

import (
	"github.com/cantor-iac/cantor/internal/lexicon/k8s/rules"
	"github.com/cantor-iac/cantor/internal/lint"
)

// Rules implements [lint.Linter].
func (Lexicon) Rules() []lint.Rule { return rules.All() }
