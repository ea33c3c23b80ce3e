package rules_test

import (
	"testing"

	"github.com/cantor-iac/cantor/internal/lexicon/azure"
	"github.com/cantor-iac/cantor/internal/lint/linttest"
)

func TestRules(t *testing.T) { linttest.Run(t, azure.New()) }
