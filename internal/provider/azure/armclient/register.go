package armclient

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const (
	providersVersion    = "2021-04-01"
	registrationTimeout = 15 * time.Minute
)

// quotedNamespace finds the provider in a refusal. It need not be the resource's own: a cluster may need Microsoft.Insights.
var quotedNamespace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'([A-Za-z]\w*(?:\.\w+)+)'`) })

// register registers the provider that a write of id was refused for, once for all writes, and waits until that has taken effect.
func (c *Client) register(ctx context.Context, id string, refusal *Error) error {
	parts := strings.Split(id, "/")
	at := strings.LastIndex(strings.ToLower(id), "/providers/")
	if at < 0 || !strings.EqualFold(parts[1], "subscriptions") {
		return refusal
	}
	namespace, _, _ := strings.Cut(id[at+len("/providers/"):], "/")
	if named := quotedNamespace().FindStringSubmatch(refusal.Message); named != nil {
		namespace = named[1]
	}
	provider := "/subscriptions/" + parts[2] + "/providers/" + namespace
	once, _ := c.registrations.LoadOrStore(strings.ToLower(provider), sync.OnceValue(func() error {
		c.Report("registering the provider %s in subscription %s", namespace, parts[2])
		return c.awaitRegistration(ctx, provider)
	}))
	if err := once.(func() error)(); err != nil {
		return fmt.Errorf("register the provider %s: %w", namespace, err)
	}
	return nil
}

func (c *Client) awaitRegistration(ctx context.Context, provider string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, registrationTimeout, fmt.Errorf("it is not registered after %s", registrationTimeout))
	defer cancel()
	state, err := c.read(ctx, http.MethodPost, c.url(provider+"/register", providersVersion), value.Value{})
	for interval := 50 * time.Millisecond; err == nil; interval = min(2*interval, maxPollInterval) {
		if strings.EqualFold(cmp.Or(state.Get("registrationState").Str(), "Registered"), "Registered") {
			return nil
		}
		if bounded.Sleep(ctx, interval) != nil {
			return context.Cause(ctx)
		}
		state, err = c.read(ctx, http.MethodGet, c.url(provider, providersVersion), value.Value{})
	}
	return err
}
