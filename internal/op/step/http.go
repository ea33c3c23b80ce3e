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
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const requestTimeout = 30 * time.Second

func (t *task) httpCheck(ctx context.Context) (value.Value, error) {
	address, err := url.Parse(t.text("url"))
	if err != nil || !slices.Contains([]string{"http", "https"}, address.Scheme) {
		return value.Value{}, refuse("the url must begin with http:// or https://")
	}
	for left := t.args.Get("retries").Num(); ; left-- {
		status, err := bounded.Call(ctx, requestTimeout, func(ctx context.Context) (int, error) { return t.request(ctx, address) })
		if err == nil {
			return value.Of(map[string]any{"status": status, "ok": true}), nil
		}
		// The rest of a URL may hold a token, and the error is stored.
		err = fmt.Errorf("%s://%s: %w", address.Scheme, address.Host, err)
		if left < 1 || bounded.Sleep(ctx, t.interval(time.Second)) != nil {
			return value.Value{}, err
		}
	}
}

func (t *task) request(ctx context.Context, address *url.URL) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, strings.ToUpper(t.text("method")), address.String(), nil)
	if err != nil {
		return 0, lexicon.Final(err)
	}
	want := int(t.args.Get("status").Num())
	client := &http.Client{}
	if expectsRedirect := want/100 == 3; expectsRedirect {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, errors.Unwrap(err)
	}
	defer func() { _ = response.Body.Close() }()
	status = response.StatusCode
	expected := status == want
	if want == 0 {
		expected = status/100 == 2
	}
	if !expected {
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
