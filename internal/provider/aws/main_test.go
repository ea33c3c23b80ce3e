package aws_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/provider/aws/awstest"
)

var moto awstest.Moto

func TestMain(m *testing.M) { clitest.Main(m, moto.Stop) }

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

func TestApply(t *testing.T) {
	awstest.Require(t)
	scripts(t, "apply", &moto)
}
