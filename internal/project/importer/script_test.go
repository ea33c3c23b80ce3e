package importer_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/provider/aws/awstest"
	"github.com/cantor-iac/cantor/internal/provider/azure/armfake/armscript"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func TestMain(m *testing.M) { clitest.Main(m, kubetest.Stop) }

func TestFiles(t *testing.T) { clitest.Run(t, testscript.Params{Dir: "testdata/file"}) }

func TestEncryptedFiles(t *testing.T) {
	path := filepath.Dir(testenv.Program(t, "sops")) + string(os.PathListSeparator) + filepath.Dir(testenv.Program(t, "age-keygen"))
	clitest.Run(t, testscript.Params{Dir: "testdata/sops", Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+path)
		return nil
	}})
}

func TestTypes(t *testing.T) {
	tsc := testenv.Program(t, "tsc")
	clitest.Run(t, testscript.Params{Dir: "testdata/types", Setup: func(env *testscript.Env) error {
		env.Setenv("TSC", tsc)
		return nil
	}})
}

func TestClouds(t *testing.T) {
	clitest.Run(t, testscript.Params{
		Files: []string{"testdata/live/aws.txtar", "testdata/live/azure.txtar"},
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"aws": awstest.Command, "arm": armscript.Command},
		Setup: func(env *testscript.Env) error {
			awstest.Setup(env, nil)
			return armscript.Setup(env)
		},
	})
}

func TestCluster(t *testing.T) {
	server, kubectl := kubetest.Start(t), testenv.Program(t, "kubectl")
	clitest.Run(t, testscript.Params{
		Files: []string{"testdata/live/k8s.txtar"},
		Setup: func(env *testscript.Env) error {
			env.Setenv("KUBECONFIG", server.Kubeconfig)
			env.Setenv("KUBECTL", kubectl)
			return nil
		},
	})
}
