package all_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func TestMain(m *testing.M) { clitest.Main(m, kubetest.Stop) }

func TestOffline(t *testing.T) { run(t, "offline", func(*testscript.Env) {}) }

func TestCluster(t *testing.T) {
	server := kubetest.Start(t)
	tools := filepath.Dir(testenv.Program(t, "kubectl"))
	run(t, "cluster", func(env *testscript.Env) {
		env.Setenv("KUBECONFIG", server.Kubeconfig)
		env.Setenv("HOME", filepath.Dir(server.Kubeconfig))
		env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+tools)
	})
}

// run runs the scripts of a folder. They find an example in $SHOP, and have:
//
//	kustomized dir   require that the last output holds the objects that the real kustomize builds
func run(t *testing.T, dir string, setup func(*testscript.Env)) {
	kustomize := testenv.Program(t, "kustomize")
	clitest.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", dir),
		Setup: func(env *testscript.Env) error {
			env.Setenv("SHOP", filepath.Join(testenv.Root(), "internal", "input", "all", "testdata", "shop"))
			setup(env)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"kustomized": func(ts *testscript.TestScript, _ bool, args []string) {
				want, err := exec.Command(kustomize, "build", ts.MkAbs(args[0])).Output()
				ts.Check(err)
				if diff := cmp.Diff(objectsIn(ts, string(want)), objectsIn(ts, ts.ReadFile("stdout"))); diff != "" {
					ts.Fatalf("kustomize (-) and cantor (+) differ:\n%s", diff)
				}
			},
		},
	})
}

func objectsIn(ts *testscript.TestScript, text string) any {
	documents, err := codec.ParseYAML(&source.File{Text: text}, codec.YAMLOptions{})
	ts.Check(err)
	return value.List(documents...).Any()
}
