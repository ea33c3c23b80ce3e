package cli_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/rogpeppe/go-internal/testscript"
)

// startLookups serves a real registry that holds shop/app:1, and the parts of
// Cloudflare's and Tailscale's APIs that cantor reads. Scripts get $HOST and $DIGEST.
func startLookups(t *testing.T) (setup func(*testscript.Env)) {
	mux := http.NewServeMux()
	mux.Handle("/v2/", registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	guarded := func(pattern string, answer func(*http.Request) string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer good" {
				w.WriteHeader(http.StatusForbidden)
			}
			fmt.Fprint(w, answer(r))
		})
	}
	guarded("/zones", func(r *http.Request) string {
		return `{"success": true, "result": [{"name": "page` + r.FormValue("page") + `.test"}], "result_info": {"total_pages": 2}}`
	})
	guarded("/tailnet/-/acl", func(*http.Request) string { return `{"tagOwners": {"tag:ops": []}}` })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	host := strings.TrimPrefix(server.URL, "http://")
	tag, err := name.NewTag(host + "/shop/app:1")
	if err == nil {
		err = remote.Write(tag, empty.Image)
	}
	digest, _ := empty.Image.Digest()
	if err != nil {
		t.Fatal(err)
	}
	return func(env *testscript.Env) {
		env.Setenv("HOST", host)
		env.Setenv("DIGEST", digest.String())
	}
}

// BenchmarkWorkloadGrowth reports how much longer 10,000 files take to build than 1,000.
func BenchmarkWorkloadGrowth(b *testing.B) {
	template, err := os.ReadFile(filepath.Join("..", "..", "examples", "mesh", "orders", "workload.toml"))
	if err != nil {
		b.Fatal(err)
	}
	var dirs []string
	for _, n := range []int{1_000, 10_000} {
		files := map[string]string{}
		for i := range n {
			// Each depends on the one before, and looks the first up.
			files[fmt.Sprintf("s%d.workload.toml", i)] = strings.NewReplacer(`"orders`, fmt.Sprint(`"s`, i), `["stock`, fmt.Sprint(`["s`, i-1),
				`"stock`, `"s0`, `"grpc"`, `"http"`).Replace(string(template))
		}
		dirs = append(dirs, writeFiles(b, files))
	}
	var elapsed [2]float64
	for b.Loop() {
		for i, dir := range dirs {
			before := b.Elapsed()
			cantor(b, dir, "build", "-o", os.DevNull)
			elapsed[i] += (b.Elapsed() - before).Seconds()
		}
	}
	b.ReportMetric(elapsed[1]/elapsed[0], "times-as-long")
}
