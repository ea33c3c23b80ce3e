package cli_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/lexicon/k8s/kubetest"
)

type suite struct{ *testing.M }

func (s suite) Run() int {
	defer kubetest.Stop()
	return s.M.Run()
}

func TestMain(m *testing.M) { clitest.Main(suite{m}) }

func TestScripts(t *testing.T) { clitest.Run(t, testscript.Params{}) }
