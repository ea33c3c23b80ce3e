package armclient

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const operationHeader = "Azure-AsyncOperation"

// await waits for the operation that a request began, if it began one.
//
// The SDK's poller follows the contract more closely than the providers do. They send a Location
// with a finished 201, as a path or on a host of their own, and some have no GET for it to end on.
func (c *Client) await(ctx context.Context, resp *http.Response) error {
	ctx, cancel := context.WithTimeoutCause(ctx, operationTimeout, fmt.Errorf("the operation is still running after %s", operationTimeout))
	defer cancel()
	operation := resp.Header.Get(operationHeader)
	location := resp.Header.Get("Location")
	switch {
	case operation != "":
		return c.poll(ctx, resp, operation, func(resp *http.Response) string {
			if state := bodyOf(resp).Get("status").Str(); state != "" {
				return state
			}
			return stateByStatus(resp)
		})
	case resp.StatusCode == http.StatusAccepted && location != "":
		return c.poll(ctx, resp, location, stateByStatus)
	case resp.Request.Method != http.MethodPut:
		return nil
	}
	if ended, err := verdict(resp, stateByStatus(resp)); ended {
		return err
	}
	return c.poll(ctx, resp, resp.Request.URL.String(), stateByStatus)
}

// stateByStatus returns the state of an operation whose answer is 202 until it is the resource.
func stateByStatus(resp *http.Response) string {
	if resp.StatusCode == http.StatusAccepted {
		return "InProgress"
	}
	return bodyOf(resp).Get("properties", "provisioningState").Str()
}

// verdict reports whether an operation in this state has ended, and how.
func verdict(resp *http.Response, state string) (ended bool, err error) {
	switch strings.ToLower(state) {
	case "", "succeeded", "completed":
		return true, nil
	case "failed", "canceled", "cancelled":
		return true, errorOf(resp)
	}
	return false, nil
}

func (c *Client) poll(ctx context.Context, resp *http.Response, link string, stateOf func(*http.Response) string) error {
	target, err := resp.Request.URL.Parse(link)
	if err != nil {
		return fmt.Errorf("the link to the operation: %w", err)
	}
	for interval := 50 * time.Millisecond; ; interval = min(2*interval, maxPollInterval) {
		if bounded.Sleep(ctx, retryAfter(resp, interval)) != nil {
			return context.Cause(ctx)
		}
		resp, err = c.send(ctx, http.MethodGet, target.String(), value.Value{}) //nolint:bodyclose // the pipeline has read and closed it
		if err != nil {
			return err
		}
		if ended, err := verdict(resp, stateOf(resp)); ended {
			return err
		}
	}
}

func bodyOf(resp *http.Response) (body value.Value) {
	_ = runtime.UnmarshalAsJSON(resp, &body) // a gateway's page has a status only
	return body
}
