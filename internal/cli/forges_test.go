package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// TestForges runs the GitHub Action and the GitLab template against a stand-in for their APIs, which is at $FORGE.
// $WORK/gitlab.sh is the template's script, and GET $FORGE/state lists the comments and the pull requests.
func TestForges(t *testing.T) {
	for _, program := range []string{"actionlint", "shellcheck", "jq", "curl"} {
		testenv.Program(t, program)
	}
	cluster := kubetest.Start(t)
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "integrations", "gitlab", "cantor.yml"))
	var jobs map[string]struct{ Script []string }
	if err != nil || yaml.Unmarshal(text, &jobs) != nil {
		t.Fatalf("the template cannot be read: %v", err)
	}
	clitest.Run(t, testscript.Params{Dir: "testdata/forges", Setup: func(env *testscript.Env) error {
		server := httptest.NewServer(newForge())
		env.Defer(server.Close)
		env.Setenv("FORGE", server.URL)
		env.Setenv("KUBECONFIG", cluster.Kubeconfig)
		env.Setenv("HOME", env.WorkDir)
		for _, role := range []string{"AUTHOR", "COMMITTER"} {
			env.Setenv("GIT_"+role+"_NAME", "test")
			env.Setenv("GIT_"+role+"_EMAIL", "test@example.test")
		}
		return os.WriteFile(filepath.Join(env.WorkDir, "gitlab.sh"), []byte(strings.Join(jobs[".cantor"].Script, "\n")), 0o600)
	}})
}

type post = map[string]any

// A forge answers as GitHub and GitLab do, for one pull request. A full page of strangers' comments copies each of ours.
type forge struct {
	mu       sync.Mutex
	Comments []post `json:"comments"`
	Requests []post `json:"requests"`
}

func newForge() *forge { return &forge{Comments: []post{}, Requests: []post{}} }

func (f *forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	list := &f.Requests
	if strings.Contains(r.URL.Path, "/comments") || strings.Contains(r.URL.Path, "/notes") {
		list = &f.Comments
	}
	var given post
	_ = json.NewDecoder(r.Body).Decode(&given) // a GET has no body
	id, _ := strconv.Atoi(path.Base(r.URL.Path))
	var answer any
	switch {
	case r.URL.Path == "/state":
		answer = f
	case r.Header.Get("Authorization") != "Bearer the-token" && r.Header.Get("Private-Token") != "the-token":
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/api/v4/user":
		answer = post{"id": 7}
	case r.URL.Path == "/user": // the token of a workflow is no user's
		w.WriteHeader(http.StatusForbidden)
	case r.Method == http.MethodGet && r.URL.Query().Get("page") == "1" && len(*list) > 0:
		page := make([]post, 100)
		for i := range page {
			page[i] = post{"id": 1000 + i, "body": (*list)[i%len(*list)]["body"], "user": post{"login": "eve", "type": "User"}, "author": post{"id": 8}}
		}
		answer = page
	case r.Method == http.MethodGet:
		answer = *list
	case r.Method == http.MethodPost:
		id = len(*list) + 1
		maps.Copy(given, post{"id": id, "number": id, "iid": id, "user": post{"type": "Bot"}, "author": post{"id": 7}})
		*list = append(*list, given)
	case id >= 1 && id <= len(*list):
		maps.Copy((*list)[id-1], given)
	default:
		http.Error(w, fmt.Sprint("no ", r.URL), http.StatusNotFound)
	}
	_ = json.NewEncoder(w).Encode(answer)
}
