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
	"strings"
	"time"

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
	endpoint *url.URL
	pipeline runtime.Pipeline
}

// New returns a client. For a loopback endpoint it looks up no credential and sends none.
func New(endpoint string) (*Client, error) {
	u, err := url.Parse(strings.TrimRight(endpoint, "/"))
	if err != nil || u.Host == "" || u.User != nil || !isPrivateChannel(u) {
		return nil, errors.New("the Azure endpoint must be an https URL, or an http URL on loopback")
	}
	policies := runtime.PipelineOptions{PerCall: []policy.Policy{sameHost{u}, &patience{}}}
	if !isLoopback(u) {
		credential, err := azidentity.NewDefaultAzureCredential(nil)
		if err != nil {
			return nil, &CredentialError{err}
		}
		policies.PerRetry = []policy.Policy{runtime.NewBearerTokenPolicy(signIn{credential}, []string{u.String() + "/.default"}, nil)}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 64
	sender := &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Client{endpoint: u, pipeline: runtime.NewPipeline("cantor", "v1", policies, &policy.ClientOptions{
		Transport: &bounded.Client{Sender: sender, Usual: requestTimeout},
		Retry: policy.RetryOptions{
			RetryDelay: 150 * time.Millisecond, MaxRetryDelay: maxRetryAfter,
			StatusCodes: []int{
				http.StatusRequestTimeout,
				http.StatusInternalServerError,
				http.StatusBadGateway,
				http.StatusServiceUnavailable,
				http.StatusGatewayTimeout,
			},
		},
	})}, nil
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
	if IsAbsent(err) {
		return value.Value{}, nil
	}
	return v, err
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

// Put writes a resource and waits until the operation ends.
func (c *Client) Put(ctx context.Context, id, version string, body value.Value) error {
	resp, err := c.send(ctx, http.MethodPut, c.url(id, version), body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return c.await(ctx, resp)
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

func (c *Client) await(ctx context.Context, resp *http.Response) error {
	ctx, cancel := context.WithTimeoutCause(ctx, operationTimeout, fmt.Errorf("the operation is still running after %s", operationTimeout))
	defer cancel()
	// Both may come at once, and then only the operation says whether it succeeded.
	if resp.Header.Get("Azure-AsyncOperation") != "" && resp.Request.Method == http.MethodDelete {
		resp.Header.Del("Location")
	}
	poller, err := runtime.NewPoller[value.Value](resp, c.pipeline, nil)
	for interval := 50 * time.Millisecond; err == nil && !poller.Done(); interval = min(2*interval, maxPollInterval) {
		if bounded.Sleep(ctx, retryAfter(resp, interval)) != nil {
			return context.Cause(ctx)
		}
		resp, err = poller.Poll(ctx) //nolint:bodyclose // the pipeline has read and closed it
	}
	if err == nil {
		_, err = poller.Result(ctx)
	}
	return simplify(err)
}

// isPrivateChannel reports whether nobody else can read what is sent to u.
func isPrivateChannel(u *url.URL) bool {
	if u.Scheme == "http" {
		return isLoopback(u)
	}
	return u.Scheme == "https"
}
