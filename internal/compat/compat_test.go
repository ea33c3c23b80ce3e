//go:build unix

package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/provider/aws/awstest"
	"github.com/cantor-iac/cantor/internal/provider/azure/armfake/armscript"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// binaryVariable names another build of cantor for the scripts to run, such as an earlier release.
const binaryVariable = "CANTOR_COMPAT_BINARY"

var moto awstest.Moto

func TestMain(m *testing.M) { clitest.Main(m, kubetest.Stop, moto.Stop) }

func TestStored(t *testing.T) { scripts(t, "stored", onAllTargets(t)) }

func TestLiveOutput(t *testing.T) { scripts(t, "live", onAllTargets(t)) }

func TestOfflineOutput(t *testing.T) {
	scripts(t, "offline", func(*testscript.Env) error { return nil })
}

func scripts(t *testing.T, dir string, setup func(*testscript.Env) error) {
	clitest.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", dir),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"aws": awstest.Command, "arm": armscript.Command,
			"record": record, "unpack": unpack, "restore-stack": restoreStack, "restore-azure": restoreAzure,
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PINNED", filepath.Join(testenv.Root(), "internal", "compat", "testdata", "099a853"))
			env.Setenv("USER", "tester")
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			if err := chooseBinary(env, t.TempDir()); err != nil {
				return err
			}
			return setup(env)
		},
	})
}

func chooseBinary(env *testscript.Env, dir string) error {
	binary := os.Getenv(binaryVariable)
	if binary == "" {
		return nil
	}
	env.Setenv("PATH", dir+string(os.PathListSeparator)+env.Getenv("PATH"))
	return os.Symlink(binary, filepath.Join(dir, "cantor"))
}

func onAllTargets(t *testing.T) func(*testscript.Env) error {
	awstest.Require(t)
	kubeconfig := steadyKubeconfig(t)
	tools := filepath.Dir(testenv.Program(t, "kubectl"))
	return func(env *testscript.Env) error {
		env.Setenv("KUBECONFIG", kubeconfig)
		env.Setenv("HOME", filepath.Dir(kubeconfig))
		env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+tools)
		awstest.Setup(env, &moto)
		return armscript.Setup(env)
	}
}

// steadyKubeconfig gives the test cluster an address that is the same in every run, because a
// gate's digest covers it. The name is never resolved: requests go to a proxy on loopback.
func steadyKubeconfig(t *testing.T) string {
	path := kubetest.Start(t).Proxy(t, "nobody").Kubeconfig
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	server := regexp.MustCompile(`server: ("[^"]+")`)
	text = server.ReplaceAll(text, fmt.Appendf(nil, "server: %q, proxy-url: $1", "http://cluster.invalid"))
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
