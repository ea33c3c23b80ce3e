package armclient_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

func TestUnsoundListingsAreErrors(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a link was followed to another server") })
	for page, want := range map[string]string{
		`{"value": [], "nextLink": "` + other + `/a"}`: "refusing to follow",
		`{"value": [], "nextLink": "SELF/a"}`:          "go round in a circle",
		`{"value": [], "nextLink": "SELF/expired"}`:    "404",
		`{}`:     "holds no list",
		`<html>`: "not a JSON object",
	} {
		c, err := armclient.New(serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/expired" {
				w.WriteHeader(http.StatusNotFound)
			}
			fmt.Fprint(w, strings.ReplaceAll(page, "SELF", "http://"+r.Host))
		}))
		if err == nil {
			_, err = c.List(t.Context(), "/a", "1")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", page, err, want)
		}
	}
}

func TestOnlyARMCanSayThatAResourceIsAbsent(t *testing.T) {
	for _, answer := range []struct {
		header, body string
		absent       bool
	}{
		{"", `{"error": {"code": "ResourceNotFound"}}`, true},
		{"x-ms-correlation-request-id", "", true},
		{"", `{"error": {"code": "InvalidResourceType"}}`, false},
		{"", "<html>no route</html>", false},
		{"", "", false},
	} {
		c, err := armclient.New(serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if answer.header != "" {
				w.Header().Set(answer.header, "1")
			}
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, answer.body)
		}))
		if err == nil {
			_, err = c.Get(t.Context(), "/a", "1")
		}
		if (err == nil) != answer.absent {
			t.Errorf("%+v: got the error %v", answer, err)
		}
	}
}
