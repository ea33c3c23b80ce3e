//go:build unix

package op_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/provider/aws/awstest"
	"github.com/cantor-iac/cantor/internal/provider/azure/armfake/armscript"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

const patience = 90 * time.Second

var (
	moto     awstest.Moto
	temporal devServer
)

func TestMain(m *testing.M) { clitest.Main(m, kubetest.Stop, temporal.stop, moto.Stop) }

type setup = func(*testscript.Env) error

// TestBehaviour runs one set of scripts on both executors. $X is the flag that selects one.
func TestBehaviour(t *testing.T) {
	t.Run("local", func(t *testing.T) { scripts(t, "both", onCluster(t), locally) })
	t.Run("temporal", func(t *testing.T) { scripts(t, "both", onCluster(t), temporal.start(t)) })
}

func TestLocal(t *testing.T) { scripts(t, "local", onCluster(t), locally) }

func TestTemporal(t *testing.T) { scripts(t, "temporal", temporal.start(t)) }

func TestClouds(t *testing.T) {
	awstest.Require(t)
	scripts(t, "cloud", armscript.Setup, func(env *testscript.Env) error { awstest.Setup(env, &moto); return nil })
}

func scripts(t *testing.T, dir string, setups ...setup) {
	clitest.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", dir),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"aws": awstest.Command, "arm": armscript.Command, "serve": serve, "secure": secure,
		},
		Setup: func(env *testscript.Env) error {
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			env.Setenv("USER", "tester")
			for _, setup := range setups {
				if err := setup(env); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

func addToPath(env *testscript.Env, program string) {
	env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(program))
}

func locally(env *testscript.Env) error {
	env.Setenv("X", "--temporal=false")
	env.Setenv("NS", "local")
	return nil
}

func onCluster(t *testing.T) setup {
	server, kubectl := kubetest.Start(t), testenv.Program(t, "kubectl")
	return func(env *testscript.Env) error {
		env.Setenv("KUBECONFIG", server.Kubeconfig)
		env.Setenv("HOME", filepath.Dir(server.Kubeconfig))
		addToPath(env, kubectl)
		return nil
	}
}

// A devServer is Temporal's own development server, with a namespace for each script.
type devServer struct {
	once    sync.Once
	process *exec.Cmd
	address string
	err     error
}

func (s *devServer) start(t *testing.T) setup {
	program := testenv.Program(t, "temporal")
	if s.once.Do(func() { s.err = s.launch(program) }); s.err != nil {
		t.Fatal(s.err)
	}
	return func(env *testscript.Env) error {
		env.Setenv("X", "--temporal")
		env.Setenv("NS", "temporal")
		env.Setenv("TEMPORAL_ADDRESS", s.address)
		env.Setenv("TEMPORAL_NAMESPACE", strings.TrimPrefix(filepath.Base(env.WorkDir), "script-"))
		addToPath(env, program)
		return nil
	}
}

func (s *devServer) launch(program string) error {
	ctx := context.Background()
	port, err := testenv.FreePort()
	if err != nil {
		return err
	}
	s.address = net.JoinHostPort("127.0.0.1", port)
	args := []string{"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port}
	paths, _ := filepath.Glob("testdata/*/*.txtar")
	for _, path := range paths {
		args = append(args, "--namespace", strings.TrimSuffix(filepath.Base(path), ".txtar"))
	}
	s.process = exec.CommandContext(ctx, program, args...)
	if err := s.process.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(500 * time.Millisecond) {
		if err = exec.CommandContext(ctx, program, "workflow", "count", "--address", s.address).Run(); err == nil {
			return nil
		}
	}
	return fmt.Errorf("the Temporal server did not start: %w", err)
}

func (s *devServer) stop() {
	if s.process != nil && s.process.Process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
	}
}

// serve is "serve file": it puts in place of SERVER in a file a site that fails its first request.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = w.Write([]byte("all is well"))
	}))
	ts.Defer(server.Close)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), bytes.ReplaceAll([]byte(ts.ReadFile(args[0])), []byte("SERVER"), []byte(server.URL)), 0o644))
}
