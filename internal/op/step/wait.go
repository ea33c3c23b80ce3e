package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/live"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const (
	firstPoll      = 100 * time.Millisecond
	requestTimeout = 30 * time.Second
)

func (t *task) httpCheck(ctx context.Context) (value.Value, error) {
	address, err := url.Parse(t.text("url"))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return value.Value{}, refuse("the url must begin with http:// or https://")
	}
	for left := t.args.Get("retries").Num(); ; left-- {
		status, err := bounded.Call(ctx, requestTimeout, func(ctx context.Context) (int, error) { return t.request(ctx, address) })
		if err == nil {
			return value.Of(map[string]any{"status": status, "ok": true}), nil
		}
		// The rest of a URL may hold a token, and the error is stored.
		if err = fmt.Errorf("%s://%s: %w", address.Scheme, address.Host, err); left < 1 || bounded.Sleep(ctx, t.interval(time.Second)) != nil {
			return value.Value{}, err
		}
	}
}

func (t *task) request(ctx context.Context, address *url.URL) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, strings.ToUpper(t.text("method")), address.String(), nil)
	if err != nil {
		return 0, refusal{err}
	}
	want, client := int(t.args.Get("status").Num()), &http.Client{}
	if want/100 == 3 {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, errors.Unwrap(err)
	}
	defer func() { _ = response.Body.Close() }()
	if status = response.StatusCode; want != 0 && status != want || want == 0 && status/100 != 2 {
		return status, fmt.Errorf("the status is %d, not %s", status, cmp.Or(t.args.Get("status").Text(), "2xx"))
	}
	if text := t.text("contains"); text != "" {
		body, err := io.ReadAll(io.LimitReader(response.Body, maxCaptured))
		if err == nil && !strings.Contains(string(body), text) {
			err = errors.New("the response does not contain the expected text")
		}
		return status, err
	}
	return status, nil
}

func (t *task) waitForStack(ctx context.Context) (value.Value, error) {
	return t.await(ctx, "Deployment or StatefulSet", func(r *cluster.Resource) bool {
		return r.Group == "apps" && (r.Kind == "Deployment" || r.Kind == "StatefulSet")
	})
}

func (t *task) waitForReady(ctx context.Context) (value.Value, error) {
	kind, group, _ := strings.Cut(t.text("kind"), ".")
	group = cmp.Or(group, t.text("group"))
	return t.await(ctx, kind, func(r *cluster.Resource) bool {
		return (strings.EqualFold(r.Kind, kind) || strings.EqualFold(r.Plural, kind)) && (group == "" || r.Group == group)
	})
}

// await polls until the named object, of a kind that matches, is ready. It may be yet to appear.
func (t *task) await(ctx context.Context, what string, matches func(*cluster.Resource) bool) (value.Value, error) {
	p, err := t.open(t.options())
	if err != nil {
		return value.Value{}, err
	} else if err := p.CheckSelected(); err != nil && t.text("context") == "" {
		return value.Value{}, refusal{err}
	}
	client, err := cluster.Connect(cmp.Or(t.text("context"), p.Config.Get("k8s", "profiles", p.Environment, "context").Str()))
	if err != nil {
		return value.Value{}, refusal{err}
	}
	api, err := client.Discover(ctx)
	if err != nil {
		return value.Value{}, err
	}
	resources := slices.DeleteFunc(slices.Clone(api.Kinds), func(r *cluster.Resource) bool { return !matches(r) })
	if len(resources) == 0 {
		return value.Value{}, fmt.Errorf("%s serves no kind %s", client, what)
	}
	what, last := what+" "+t.text("name"), "it was not read"
	for pause := firstPoll; ; pause = min(2*pause, t.interval(10*time.Second)) {
		ready, state, err := t.look(ctx, client, resources)
		if ready {
			return value.Of(map[string]any{"ready": true}), nil
		} else if ctx.Err() == nil && err != nil {
			return value.Value{}, fmt.Errorf("%s: %w", what, err)
		} else if ctx.Err() == nil && state != last {
			t.say("waiting for %s: %s", what, state)
			last = state
		}
		if bounded.Sleep(ctx, pause) != nil {
			return value.Value{}, fmt.Errorf("%s is not ready: %s", what, last)
		}
	}
}

func (t *task) look(ctx context.Context, client *cluster.Client, resources []*cluster.Resource) (ready bool, state string, err error) {
	for _, r := range resources {
		namespace := ""
		if r.Namespaced {
			namespace = cmp.Or(t.text("namespace"), client.Namespace)
		}
		if o, err := client.Get(ctx, r, namespace, t.text("name")); err != nil {
			return false, "", err
		} else if o.Defined() {
			return readiness(o, t.args.Get("spec"))
		}
	}
	return false, "it does not exist", nil
}

// readiness judges o by the step's own rules, else as apply --wait does.
func readiness(o, spec value.Value) (ready bool, state string, err error) {
	for _, rule := range spec.Get("terminal").Items() {
		if holds(o, rule) {
			return false, "", refuse("it has failed: %s", rule.JSON())
		}
	}
	if len(spec.Get("ready").Items()) == 0 {
		if ready, state, err = live.Readiness(o); err != nil {
			err = refuse("it has failed: %w", err)
		}
		return ready, state, err
	}
	if seen := o.Get("status", "observedGeneration"); seen.Defined() && seen.Num() < o.Get("metadata", "generation").Num() {
		return false, "its controller has not seen the last change", nil
	}
	for _, rule := range spec.Get("ready").Items() {
		if !holds(o, rule) {
			return false, "it does not meet " + rule.JSON(), nil
		}
	}
	return true, "", nil
}

// holds reports whether o meets {conditionType, status?} or {path, equals? | oneOf?}.
func holds(o, rule value.Value) bool {
	if condition := rule.Get("conditionType").Str(); condition != "" {
		return slices.ContainsFunc(o.Get("status", "conditions").Items(), func(c value.Value) bool {
			return c.Get("type").Str() == condition && c.Get("status").Str() == cmp.Or(rule.Get("status").Str(), "True")
		})
	}
	found := follow(o, rule.Get("path").Str())
	switch equals, oneOf := rule.Get("equals"), rule.Get("oneOf"); {
	case equals.Defined():
		return value.Equal(found, equals)
	case oneOf.Defined():
		return slices.ContainsFunc(oneOf.Items(), func(v value.Value) bool { return value.Equal(found, v) })
	}
	return rule.Get("path").Str() != "" && !found.Nullish()
}
