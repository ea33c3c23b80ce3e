package aws_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/provider/aws/awstest"
	"github.com/cantor-iac/cantor/internal/provider/azure/armfake/armscript"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

var moto awstest.Moto

func TestMain(m *testing.M) { clitest.Main(m, moto.Stop, kubetest.Stop) }

func scripts(t *testing.T, dir string, server *awstest.Moto) {
	clitest.Run(t, testscript.Params{
		Dir:   "testdata/" + dir,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"aws": awstest.Command},
		Setup: func(env *testscript.Env) error { awstest.Setup(env, server); return nil },
	})
}

func TestBuild(t *testing.T) { scripts(t, "build", nil) }

// TestPlan reads stacks that the shim serves by itself.
func TestPlan(t *testing.T) { scripts(t, "plan", nil) }

// TestAcrossProviders deploys stacks to AWS, Azure and a cluster at once.
func TestAcrossProviders(t *testing.T) {
	awstest.Require(t)
	server := kubetest.Start(t)
	kubectl := testenv.Program(t, "kubectl")
	clitest.Run(t, testscript.Params{
		Dir:  "testdata/across",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"aws": awstest.Command, "arm": armscript.Command},
		Setup: func(env *testscript.Env) error {
			awstest.Setup(env, &moto)
			env.Setenv("KUBECONFIG", server.Kubeconfig)
			env.Setenv("KUBECTL", kubectl)
			return armscript.Setup(env)
		},
	})
}

func TestApply(t *testing.T) {
	awstest.Require(t)
	scripts(t, "apply", &moto)
}
