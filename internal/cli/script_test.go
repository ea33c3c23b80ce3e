package cli_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
)

func TestMain(m *testing.M) { clitest.Main(m, kubetest.Stop) }

func TestScripts(t *testing.T) { clitest.Run(t, testscript.Params{}) }
