package armclient

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// sameHost keeps a link in a response from taking the credential elsewhere.
type sameHost struct{ endpoint *url.URL }

func (p sameHost) Do(req *policy.Request) (*http.Response, error) {
	origin := func(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Scheme+"://"+u.Host), ":443") }
	if to := origin(req.Raw().URL); to != origin(p.endpoint) {
		return nil, fmt.Errorf("refusing to follow a link from %s to %s", origin(p.endpoint), to)
	}
	return req.Next()
}

const (
	maxTries      = 10
	maxBusyTries  = 24 // about eight minutes
	maxRetryAfter = 10 * time.Minute
)

// patience repeats a request that was throttled or found its resource busy. A
// quota belongs to the subscription, so being throttled holds back every request.
type patience struct {
	mu    sync.Mutex
	until time.Time
}

func (p *patience) hold(d time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(d); until.After(p.until) {
		p.until = until
	}
	return time.Until(p.until)
}

func (p *patience) Do(req *policy.Request) (*http.Response, error) {
	ctx := req.Raw().Context()
	wait := time.Duration(0)
	for try := 1; ; try++ {
		if bounded.Sleep(ctx, max(wait, p.hold(0))) != nil {
			return nil, context.Cause(ctx)
		}
		resp, err := req.Clone(ctx).Next()
		if err != nil || resp.StatusCode < http.StatusBadRequest || slices.Contains(outageStatuses, resp.StatusCode) {
			return resp, err
		}
		refusal := errorOf(resp)
		limit := maxTries
		if refusal.busy() {
			limit = maxBusyTries
		}
		wait = retryAfter(resp, min(100*time.Millisecond<<try, 30*time.Second))
		if refusal.Class() != Wait || try >= limit || wait > maxRetryAfter {
			return resp, nil
		}
		if resp.StatusCode == http.StatusTooManyRequests && !refusal.busy() {
			p.hold(wait)
		}
		if err := req.RewindBody(); err != nil {
			return nil, err
		}
	}
}

// retryAfter returns how long resp asks its client to wait.
func retryAfter(resp *http.Response, otherwise time.Duration) time.Duration {
	header := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return max(time.Duration(seconds)*time.Second, 10*time.Millisecond)
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return otherwise
}

// signIn limits a credential's time, and marks its errors as its own.
type signIn struct{ azcore.TokenCredential }

func (s signIn) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	token, err := bounded.Call(ctx, requestTimeout, func(ctx context.Context) (azcore.AccessToken, error) {
		return s.TokenCredential.GetToken(ctx, options)
	})
	if err != nil {
		return token, &CredentialError{err}
	}
	return token, nil
}
