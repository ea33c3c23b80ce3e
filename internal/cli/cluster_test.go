package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// TestWithCluster runs the scripts of commands that need a live system but are not about one provider.
func TestWithCluster(t *testing.T) {
	server, tools := kubetest.Start(t), filepath.Dir(testenv.Program(t, "kubectl"))
	lookups := startLookups(t)
	clitest.Run(t, testscript.Params{Dir: "testdata/cluster", Setup: func(env *testscript.Env) error {
		lookups(env)
		env.Setenv("KUBECONFIG", server.Kubeconfig)
		env.Setenv("HOME", filepath.Dir(server.Kubeconfig))
		env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+tools)
		return nil
	}})
}
