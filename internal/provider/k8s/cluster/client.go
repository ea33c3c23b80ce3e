// Package cluster is a small client of the Kubernetes API. It takes credentials
// and transport from client-go, and exchanges values instead of typed objects:
// there is no scheme to register at start-up, and no client-side rate limit.
package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubeconfigs that name the oidc auth provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const (
	maxAttempts    = 5
	firstBackoff   = 100 * time.Millisecond
	maxBackoff     = 10 * time.Second
	dialTimeout    = 10 * time.Second
	requestTimeout = 70 * time.Second // a little over the API server's own
	// After this many requests in a row have used up their attempts, the server
	// is taken to be down, and each further request is tried once.
	maxExhausted = 32
)

// A Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	Context   string // the kubeconfig's name for the cluster
	Server    string
	Namespace string // the context's default
	// Warn, if set, receives the server's warnings about what is written.
	Warn func(message string)

	asked     string // the name that [Connect] was given
	http      bounded.Client
	hasPlugin bool
	exhausted atomic.Int32
}

// Connect prepares a client for a context of the user's kubeconfig, or for the
// current one if name is empty. It sends nothing.
func Connect(name string) (*Client, error) { return ConnectFile("", name) }

// ConnectFile is [Connect] for the kubeconfig at path.
func ConnectFile(path, name string) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = path
	rules.MigrationRules = nil
	rules.WarnIfAllMissing = false
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: name})
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, fmt.Errorf("read kubeconfig: %w", err)
	}
	if name != "" && raw.Contexts[name] == nil {
		return nil, fmt.Errorf("kubeconfig has no context %q", name)
	}
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no Kubernetes context is selected: set KUBECONFIG, or k8s.profiles.<env>.context in the config")
	}
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	config.UserAgent = "cantor"
	config.Dial = (&net.Dialer{Timeout: dialTimeout, KeepAlive: 30 * time.Second}).DialContext

	server.User = nil
	c := &Client{Context: cmp.Or(name, raw.CurrentContext, "in-cluster"), Server: strings.TrimSuffix(server.String(), "/")}
	c.asked = name
	c.hasPlugin = config.ExecProvider != nil
	if c.Namespace, _, err = loader.Namespace(); err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	if c.http.Sender, err = rest.HTTPClientFor(config); err != nil {
		return nil, fmt.Errorf("context %s: %w", c.Context, err)
	}
	return c, nil
}

func (c *Client) String() string { return fmt.Sprintf("context %s (%s)", c.Context, c.Server) }

// A Request is one call of the API. It must be safe to send twice.
type Request struct {
	Method      string // GET if empty
	Path        string
	Query       url.Values
	Accept      string // JSON if empty
	ContentType string // likewise
	Body        value.Value

	timeout  time.Duration // requestTimeout if zero
	isStream bool          // the answer is a value on each line, and is returned as an array
}

// Do sends r, again after a passing fault, and returns the answer. A refusal is a [*StatusError].
func (c *Client) Do(ctx context.Context, r Request) (value.Value, error) {
	var body []byte
	if r.Body.Defined() {
		body = value.AppendJSON(make([]byte, 0, 2048), r.Body, value.JSONStyle{})
	}
	for attempt := 1; ; attempt++ {
		answer, err := c.send(ctx, r, body)
		// A 401 makes a credential plugin fetch a new token, so it is worth one more try.
		mayRenewToken := err != nil && attempt == 1 && Status(err).Code == http.StatusUnauthorized
		final := err == nil || !passing(err)
		if final && !mayRenewToken {
			c.exhausted.Store(0)
			return answer, err
		}
		if attempt == maxAttempts || c.exhausted.Load() >= maxExhausted {
			c.exhausted.Add(1)
			return answer, err
		}
		pause := firstBackoff << (attempt - 1)
		pause = max(pause/2+rand.N(pause/2), min(Status(err).retryAfter, maxBackoff))
		if err := bounded.Sleep(ctx, pause); err != nil {
			return value.Value{}, err
		}
	}
}

func (c *Client) send(ctx context.Context, r Request, body []byte) (value.Value, error) {
	address := c.Server + r.Path
	if len(r.Query) > 0 {
		address += "?" + r.Query.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, address, bytes.NewReader(body))
	if err != nil {
		return value.Value{}, err
	}
	request.Header.Set("Accept", cmp.Or(r.Accept, "application/json"))
	if body != nil {
		request.Header.Set("Content-Type", cmp.Or(r.ContentType, "application/json"))
	}
	response, err := c.http.DoWithin(request, cmp.Or(r.timeout, requestTimeout))
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if err != nil {
		return value.Value{}, &transportError{server: c.Server, cause: err}
	}
	defer func() { _ = response.Body.Close() }()
	var text strings.Builder
	text.Grow(int(response.ContentLength))
	_, _ = io.Copy(&text, response.Body) // it is in memory
	if c.Warn != nil && request.Method != http.MethodGet {
		warnings, _ := utilnet.ParseWarningHeaders(response.Header.Values("Warning"))
		for _, w := range warnings {
			c.Warn(w.Text)
		}
	}
	data := text.String()
	if r.isStream && response.StatusCode == http.StatusOK {
		data = "[" + strings.ReplaceAll(strings.TrimSpace(data), "\n", ",") + "]"
	}
	// Field sets are half of a list, and much the same from one object to the next.
	answer, err := value.DecodeJSONSharing(data, "fieldsV1")
	if response.StatusCode >= http.StatusMultipleChoices {
		refusal := newStatusError(response.StatusCode, answer)
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		refusal.retryAfter = time.Duration(seconds) * time.Second
		return value.Value{}, refusal
	}
	if err != nil {
		return answer, &transportError{server: c.Server, cause: err}
	}
	return answer, nil
}
