package helm_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/yaml"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// TestScript runs the scripts that need no cluster; the others are the Kubernetes provider's. They have the real helm, and:
//
//	$CHART                  the chart in testdata/shop
//	$WWW, $REGISTRY         a server of the folder www, which asks for a password, and an OCI registry
//	same file file          require that two YAML streams hold the same objects
//	windows file            give a file a byte order mark and CRLF
//	fails template pattern  build the chart c with that as its one template, and require the error
func TestScript(t *testing.T) {
	helm := testenv.Program(t, "helm")
	clitest.Run(t, testscript.Params{
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(helm))
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("CHART", filepath.Join(testenv.Root(), "internal", "input", "helm", "testdata", "shop"))

			www := httptest.NewServer(withPassword(http.FileServer(http.Dir(filepath.Join(env.WorkDir, "www")))))
			env.Defer(www.Close)
			env.Setenv("WWW", "http://ci:s3cret@"+www.Listener.Addr().String())
			oci := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
			env.Defer(oci.Close)
			env.Setenv("REGISTRY", oci.Listener.Addr().String())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"same": same, "windows": windows, "fails": fails},
	})
}

func withPassword(files http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "s3cret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, r)
	})
}

func same(ts *testscript.TestScript, _ bool, args []string) {
	objects := func(name string) (all []string) {
		for document := range strings.SplitSeq(ts.ReadFile(name), "\n---") {
			text, err := yaml.YAMLToJSON([]byte(document + "\n"))
			ts.Check(err)
			all = append(all, string(text))
		}
		slices.Sort(all)
		return slices.DeleteFunc(all, func(text string) bool { return text == "null" })
	}
	if difference := cmp.Diff(objects(args[1]), objects(args[0])); difference != "" {
		ts.Fatalf("the objects differ:\n%s", difference)
	}
}

func windows(ts *testscript.TestScript, _ bool, args []string) {
	text := source.BOM + strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

func fails(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs("c/templates/t.yaml"), []byte(ts.ReadFile(args[0])), 0o644))
	err := ts.Exec("cantor", "build", "--chart", "c")
	if said := ts.ReadFile("stderr"); err == nil || !regexp.MustCompile(args[1]).MatchString(said) {
		ts.Fatalf("expected an error that matches %s, and got: %s", args[1], said)
	}
}
