package rules_test

import (
	"testing"

	"github.com/cantor-iac/cantor/internal/lexicon/aws"
	"github.com/cantor-iac/cantor/internal/lint/linttest"
)

func TestRules(t *testing.T) { linttest.Run(t, aws.Lexicon{}) }
