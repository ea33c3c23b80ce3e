package bounded

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type senderFunc func(*http.Request) (*http.Response, error)

func (f senderFunc) Do(r *http.Request) (*http.Response, error) { return f(r) }

func TestClientStopsAskingASilentServer(t *testing.T) {
	t.Setenv(Variable, "")
	synctest.Test(t, func(t *testing.T) {
		c := Client{Usual: time.Minute, Sender: senderFunc(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodGet {
				return &http.Response{Body: io.NopCloser(strings.NewReader("answer"))}, nil
			}
			<-r.Context().Done()
			return nil, r.Context().Err()
		})}
		ask := func(times int, method, want string) {
			t.Helper()
			for range times {
				var got []byte
				if response, err := c.Do(httptest.NewRequestWithContext(t.Context(), method, "/", nil)); err != nil {
					got = []byte(err.Error())
				} else {
					got, _ = io.ReadAll(response.Body)
					_ = response.Body.Close()
				}
				if !strings.HasPrefix(string(got), want) {
					t.Fatalf("got %q, want %q", got, want)
				}
			}
		}
		ask(maxUnanswered-1, http.MethodPut, "timed out after 1m0s")
		ask(1, http.MethodGet, "answer")
		ask(maxUnanswered, http.MethodPut, "timed out after 1m0s")
		ask(1, http.MethodGet, "not sent")
	})
}

func TestPagesEnd(t *testing.T) {
	pages := 0
	for want, next := range map[string]func(token string) string{
		"circle":               func(token string) string { return map[string]string{"": "a", "a": "b", "b": "a"}[token] },
		"limit of 10000 pages": func(string) string { pages++; return time.Duration(pages).String() },
	} {
		if err := Pages(func(token string) (string, error) { return next(token), nil }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}
