package rules_test

import (
	"testing"

	"github.com/cantor-iac/cantor/internal/lexicon/k8s"
	"github.com/cantor-iac/cantor/internal/lint/linttest"
)

func TestRules(t *testing.T) { linttest.Run(t, k8s.New()) }
