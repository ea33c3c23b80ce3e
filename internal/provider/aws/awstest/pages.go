package awstest

import (
	"bytes"
	"encoding/xml"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
)

// SplitPages is an interceptor that serves each of a stack's lists as two pages, with one member on the first.
func SplitPages(w http.ResponseWriter, r *http.Request, next http.Handler) {
	body, _ := io.ReadAll(r.Body) // a short body fails further on
	form, _ := url.ParseQuery(string(body))
	list := map[string]string{
		"ListStackResources":  "StackResourceSummaries",
		"DescribeStackEvents": "StackEvents",
		"DescribeChangeSet":   "Changes",
	}[form.Get("Action")]
	if list == "" {
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
		return
	}
	second := form.Has("NextToken")
	form.Del("NextToken")
	r.Body = io.NopCloser(strings.NewReader(form.Encode()))
	whole := httptest.NewRecorder()
	next.ServeHTTP(whole, r)
	w.WriteHeader(whole.Code)
	_, _ = io.WriteString(w, page(whole.Body.String(), list, second)) // the client may have gone
}

func page(answer, list string, second bool) string {
	before, rest, _ := strings.Cut(answer, "<"+list+">")
	members, after, _ := strings.Cut(rest, "</"+list+">")
	decoder := xml.NewDecoder(strings.NewReader(members))
	if decoder.Decode(new(element)) != nil {
		return answer
	}
	first := members[:decoder.InputOffset()]
	others := members[decoder.InputOffset():]
	members = first
	if second {
		members = others
	} else if strings.TrimSpace(others) != "" {
		after = tag("NextToken", "second") + after
	}
	return before + "<" + list + ">" + members + "</" + list + ">" + after
}
