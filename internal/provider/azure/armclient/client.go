// Package armclient speaks the Azure Resource Manager REST API for resources of any type.
package armclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// PublicEndpoint is that of Azure's public cloud.
const PublicEndpoint = "https://management.azure.com"

// Limits on waiting.
const (
	requestTimeout   = 2 * time.Minute
	operationTimeout = 2 * time.Hour
	maxPollInterval  = 15 * time.Second
)

// A Client talks to one endpoint. It is safe for concurrent use.
type Client struct {
	// Report is told of what the client does unasked, such as registering a provider.
	Report func(format string, args ...any)

	endpoint      *url.URL
	credential    azcore.TokenCredential // nil on loopback
	pipeline      runtime.Pipeline
	registrations sync.Map // a provider's folded ID -> func() error
}

// New returns a client. For a loopback endpoint it looks up no credential and sends none.
func New(endpoint string) (*Client, error) {
	u, err := url.Parse(strings.TrimRight(endpoint, "/"))
	if err != nil || u.Host == "" || u.User != nil || !isPrivateChannel(u) {
		return nil, errors.New("the Azure endpoint must be an https URL, or an http URL on loopback")
	}
	var credential azcore.TokenCredential
	if !isLoopback(u) {
		if credential, err = azidentity.NewDefaultAzureCredential(nil); err != nil {
			return nil, &CredentialError{err}
		}
	}
	return connect(u, credential, u.String()), nil
}

// connect returns a client that asks credential, unless it is nil, for tokens that are meant for audience.
func connect(u *url.URL, credential azcore.TokenCredential, audience string) *Client {
	policies := runtime.PipelineOptions{PerCall: []policy.Policy{sameHost{u}, &patience{}}}
	if credential != nil {
		policies.PerRetry = []policy.Policy{runtime.NewBearerTokenPolicy(signIn{credential}, []string{audience + "/.default"}, nil)}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 64
	sender := &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	pipeline := runtime.NewPipeline("cantor", "v1", policies, &policy.ClientOptions{
		Transport: &bounded.Client{Sender: sender, Usual: requestTimeout},
		Retry:     policy.RetryOptions{RetryDelay: 150 * time.Millisecond, MaxRetryDelay: maxRetryAfter, StatusCodes: outageStatuses},
	})
	return &Client{Report: func(string, ...any) {}, endpoint: u, credential: credential, pipeline: pipeline}
}

func isLoopback(u *url.URL) bool {
	host := strings.ToLower(strings.TrimSuffix(u.Hostname(), "."))
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}

func (c *Client) url(path, version string) string {
	u := *c.endpoint
	u.Path = u.Path + path
	u.RawQuery = "api-version=" + url.QueryEscape(version)
	return u.String()
}

func (c *Client) send(ctx context.Context, method, address string, body value.Value) (*http.Response, error) {
	req, err := runtime.NewRequest(ctx, method, address)
	if err == nil && body.Defined() {
		err = runtime.MarshalAsJSON(req, body)
	}
	if err != nil {
		return nil, err
	}
	req.Raw().Header.Set("Accept", "application/json")
	if condition, ok := ctx.Value(conditionKey{}).(http.Header); ok && method == http.MethodPut {
		maps.Copy(req.Raw().Header, condition)
	}
	resp, err := c.pipeline.Do(req)
	if err == nil && resp.StatusCode >= http.StatusMultipleChoices {
		return nil, errorOf(resp)
	}
	return resp, err
}

func (c *Client) read(ctx context.Context, method, address string, body value.Value) (v value.Value, err error) {
	resp, err := c.send(ctx, method, address, body)
	if err != nil {
		return v, err
	}
	defer resp.Body.Close()
	if err := runtime.UnmarshalAsJSON(resp, &v); err != nil || v.Kind() != value.KindObject {
		return value.Value{}, fmt.Errorf("%s %s: the answer is not a JSON object", method, resp.Request.URL.Path)
	}
	return v, nil
}

// Get returns a resource, or undefined if ARM says that it does not exist.
func (c *Client) Get(ctx context.Context, id, version string) (value.Value, error) {
	v, err := c.read(ctx, http.MethodGet, c.url(id, version), value.Value{})
	switch {
	case IsAbsent(err), notFound(err) && c.isUnlisted(ctx, id, version):
		return value.Value{}, nil
	case hasStatus(err, http.StatusMethodNotAllowed):
		return c.probe(ctx, id, version, err)
	}
	return v, err
}

// isUnlisted reports whether the collection of id can be listed, and lacks it. That confirms
// a 404 without a word of ARM's in it, which SQL and Synapse give, but so may a proxy.
func (c *Client) isUnlisted(ctx context.Context, id, version string) bool {
	siblings, err := c.List(ctx, path.Dir(id), version)
	return err == nil && !named(siblings, id).Defined()
}

func named(siblings []value.Value, id string) value.Value {
	for _, sibling := range siblings {
		if strings.EqualFold(path.Base(sibling.Get("name").Str()), path.Base(id)) {
			return sibling
		}
	}
	return value.Value{}
}

// probe stands in for the GET of a type that has none, such as the link between a product
// and an API of API Management. What exists has only its ID.
func (c *Client) probe(ctx context.Context, id, version string, refusal error) (value.Value, error) {
	bare := value.Record(value.F("id", value.String(id)))
	_, err := c.send(ctx, http.MethodHead, c.url(id, version), value.Value{}) //nolint:bodyclose // the pipeline has read and closed it
	switch {
	case err == nil:
		return bare, nil
	case notFound(err): // no proxy's, since the GET got through
		return value.Value{}, nil
	}
	siblings, err := c.List(ctx, path.Dir(id), version)
	if err != nil {
		return value.Value{}, refusal
	} else if !named(siblings, id).Defined() {
		return value.Value{}, nil
	}
	return bare, nil
}

// Action calls a read-only action such as listKeys.
func (c *Client) Action(ctx context.Context, id, action, version string, body value.Value) (value.Value, error) {
	return c.read(ctx, http.MethodPost, c.url(id+"/"+action, version), body)
}

// List returns every page of a collection. One whose parent does not exist is empty.
func (c *Client) List(ctx context.Context, path, version string) (all []value.Value, err error) {
	err = bounded.Pages(func(link string) (string, error) {
		page, err := c.read(ctx, http.MethodGet, cmp.Or(link, c.url(path, version)), value.Value{})
		switch {
		case IsAbsent(err) && link == "":
			return "", nil
		case err != nil:
			return "", err
		case page.Get("value").Kind() != value.KindArray:
			return "", fmt.Errorf("a page of %s holds no list", path)
		}
		all = append(all, page.Get("value").Items()...)
		return page.Get("nextLink").Str(), nil
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// maxAttempts is how often a write is begun, when its provider had to be registered or its operation met another.
const maxAttempts = 4

// Put writes a resource and waits until the operation ends. It registers the provider if the subscription has not.
func (c *Client) Put(ctx context.Context, id, version string, body value.Value) error {
	for attempt := 1; ; attempt++ {
		began, err := c.change(ctx, http.MethodPut, c.url(id, version), body)
		refusal, refused := errors.AsType[*Error](err)
		if !refused || attempt == maxAttempts {
			return err
		}
		refusal.method = http.MethodPut // also where a poll has told of it
		switch {
		case refusal.Class() == Register:
			if err := c.register(ctx, id, refusal); err != nil {
				return err
			}
		case !began || !refusal.busy():
			return err
		}
		if began { // and so has changed what the condition was about
			ctx = context.WithValue(ctx, conditionKey{}, nil)
		}
		if bounded.Sleep(ctx, time.Duration(attempt-1)*time.Second) != nil {
			return context.Cause(ctx)
		}
	}
}

// change sends a write and waits for its end. It reports whether the write was accepted.
func (c *Client) change(ctx context.Context, method, address string, body value.Value) (began bool, err error) {
	resp, err := c.send(ctx, method, address, body)
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	return true, c.await(ctx, resp)
}

// Tag sets some tags of a resource or a group and deletes others, and leaves all else as it is at that moment.
func (c *Client) Tag(ctx context.Context, id string, set, remove value.Value) error {
	for _, step := range []value.Field{value.F("Merge", set), value.F("Delete", remove)} {
		if step.Value.Empty() {
			continue
		}
		body := value.Record(value.F("operation", value.String(step.Key)), value.F("properties", value.Record(value.F("tags", step.Value))))
		if _, err := c.change(ctx, http.MethodPatch, c.url(id+"/providers/Microsoft.Resources/tags/default", providersVersion), body); err != nil {
			return err
		}
	}
	return nil
}

// PutOver is [Client.Put] on the condition that the resource is still as it was read, or still absent.
// A provider that honours the condition answers 412 otherwise; not all do.
func (c *Client) PutOver(ctx context.Context, id, version string, body, read value.Value) error {
	condition := http.Header{}
	if !read.Defined() {
		condition.Set("If-None-Match", "*")
	} else if etag := read.Get("etag").Str(); etag != "" {
		condition.Set("If-Match", etag)
	}
	return c.Put(context.WithValue(ctx, conditionKey{}, condition), id, version, body)
}

// conditionKey holds the headers of a conditional PUT in its context. The polling that follows must not send them.
type conditionKey struct{}

// Delete deletes a resource, waits until the operation ends, and reports whether it existed.
func (c *Client) Delete(ctx context.Context, id, version string) (existed bool, err error) {
	resp, err := c.send(ctx, http.MethodDelete, c.url(id, version), value.Value{})
	if notFound(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	// By the contract 204 means that it was not there, but providers also give it for a deletion.
	if err = c.await(ctx, resp); notFound(err) { // the operation may have gone with its resource
		if left, readErr := c.Get(ctx, id, version); readErr == nil && !left.Defined() {
			return true, nil
		}
	}
	return true, err
}

// isPrivateChannel reports whether nobody else can read what is sent to u.
func isPrivateChannel(u *url.URL) bool {
	if u.Scheme == "http" {
		return isLoopback(u)
	}
	return u.Scheme == "https"
}
