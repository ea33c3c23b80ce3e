package kubetest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// A Call is one request that reached a proxy.
type Call struct {
	Method string
	URL    *url.URL
	Body   string
}

// Writes reports whether c asks for a change that is kept.
func (c Call) Writes() bool { return c.Method != http.MethodGet && !c.URL.Query().Has("dryRun") }

// A Proxy stands before a cluster, to record what is sent and to make things go wrong.
type Proxy struct {
	// Kubeconfig reaches the cluster through the proxy: as an administrator in the
	// context local, and as the user given to [Cluster.Proxy] in the context limited.
	Kubeconfig string

	testenv.Gate

	mu      sync.Mutex
	calls   []Call
	handler http.Handler
}

const proxyKubeconfig = `apiVersion: v1
kind: Config
clusters: [{name: proxy, cluster: {server: %q}}]
users: [{name: admin, user: {}}, {name: limited, user: {as: %q}}]
contexts:
- {name: local, context: {cluster: proxy, user: admin}}
- {name: limited, context: {cluster: proxy, user: limited}}
current-context: local
`

// Proxy starts a proxy that lasts as long as the test.
func (c *Cluster) Proxy(t testing.TB, user string) *Proxy {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", c.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		t.Fatal(err)
	}
	upstream, err := url.Parse(config.Host)
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	p.handler = p.Before(&httputil.ReverseProxy{Transport: transport, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(upstream)
		r.Out.Header.Del("Accept-Encoding")
	}})
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	t.Cleanup(server.Close)
	if err := os.WriteFile(p.Kubeconfig, fmt.Appendf(nil, proxyKubeconfig, server.URL, user), 0o600); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	p.mu.Lock()
	p.calls = append(p.calls, Call{r.Method, new(*r.URL), string(body)})
	p.mu.Unlock()
	p.handler.ServeHTTP(w, r)
}

// Calls returns the requests since it was last called.
func (p *Proxy) Calls() []Call {
	p.mu.Lock()
	defer p.mu.Unlock()
	calls := slices.Clone(p.calls)
	p.calls = nil
	return calls
}
