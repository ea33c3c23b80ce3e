package rules_test

import (
	"testing"

	"github.com/cantor-iac/cantor/internal/project/lint/linttest"
	"github.com/cantor-iac/cantor/internal/provider/k8s"
)

func TestRules(t *testing.T) { linttest.Run(t, k8s.New()) }
