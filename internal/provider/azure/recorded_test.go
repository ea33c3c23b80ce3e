package azure_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure"
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/armfake"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// recordedLines returns the lines of a file of recorded traffic, moved to the fake's subscription.
func recordedLines(t *testing.T, name string) (lines []value.Value) {
	data, err := os.ReadFile(testenv.Shared(t, "arm", name))
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(data), "00000000-0000-0000-0000-000000000000", armfake.Subscription)
	for line := range strings.Lines(text) {
		v, err := value.DecodeJSON([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, v)
	}
	return lines
}

// A replay is one recorded resource: the request as a template, and a fake that gives the recorded answer.
type replay struct {
	*testing.T
	fake    *armfake.Server
	id      string
	request value.Value
	context lexicon.Context
	output  *lexicon.Output
	valid   error
}

func newReplay(t *testing.T, pair value.Value) *replay {
	r := &replay{T: t, fake: armfake.Start(), id: pair.Get("id").Str(), request: pair.Get("request")}
	at := strings.LastIndex(strings.ToLower(r.id), "/providers/")
	declared := r.request.Clone()
	set := func(key, text string) { declared.Object().Set(key, value.String(text)) }
	set("type", pair.Get("type").Str())
	set("apiVersion", pair.Get("apiVersion").Str())
	set("name", path.Base(r.id))
	group := "prod"
	if at >= 0 {
		var names []string
		for i, part := range strings.Split(r.id[at:], "/")[3:] {
			if i%2 == 1 {
				names = append(names, part)
			}
		}
		set("name", strings.Join(names, "/"))
		set("scope", cmp.Or(r.id[:at], "/"))
		if parts := strings.Split(r.id, "/"); strings.EqualFold(parts[3], "resourceGroups") {
			group = parts[4]
		}
	}
	escape := func(leaf value.Value) value.Value {
		if armexpr.Is(leaf.Str()) {
			return value.String("[" + leaf.Str())
		}
		return leaf
	}
	profile := armfake.Object{"subscription": armfake.Subscription, "resourceGroup": group, "endpoint": r.fake.URL}
	r.context = lexicon.Context{
		Config: value.Of(armfake.Object{"azure": armfake.Object{"profiles": armfake.Object{"prod": profile}}}),
		Owner:  plan.Owner{Stack: "shop", Env: "prod"}, Env: "prod", Validate: true, Secrets: &secret.Set{},
	}
	file := &source.File{Name: "recorded.json", Text: value.Record(value.F("resources", value.List(declared.Map(escape)))).JSON()}
	var found source.Diagnostics
	r.output, found = azure.New().Load([]*source.File{file}, &r.context)
	r.valid = found.Err()
	r.fake.Put(armfake.GroupID(group), armfake.Object{"location": "westeurope"})
	return r
}

// plan compares the request with an answer. With apply, it then carries the plan out.
func (r *replay) plan(answer value.Value, apply bool) *plan.Entry {
	r.fake.Replay(r.id, answer.Any().(armfake.Object))
	r.context.Secrets = &secret.Set{}
	quiet := func(string, ...any) {}
	o, err := azure.New().Observe(r.Context(), &lexicon.Request{Context: &r.context, Output: r.output, Warn: r.Logf, Progress: quiet})
	if err == nil && apply {
		err = o.Session.Apply(r.Context(), o.Entries, &lexicon.ApplyOptions{Progress: quiet, Report: func(_ *plan.Entry, outcome plan.Outcome) {
			if !outcome.OK() {
				r.Errorf("%s: %s", r.id, outcome.Detail)
			}
		}})
	}
	if err != nil {
		r.Fatalf("%s: %v", r.id, err)
	}
	return o.Entries[0]
}

func pathsOf(e *plan.Entry, test func(plan.Kind) bool) (paths []string) {
	for _, f := range e.Fields {
		if test(f.Kind) {
			paths = append(paths, f.Path.String())
		}
	}
	return paths
}

func isUnclaimed(kind plan.Kind) bool { return kind == plan.Unclaimed }

// plantable returns the scalars of an answer that the request has just so, or else those that it leaves to the service and could set.
func (r *replay) plantable(answer value.Value, declared bool) (paths []value.Path) {
	t := catalog.Find(r.output.Resources[0].Type).Schema
	for path, leaf := range answer.Leaves() {
		asked := r.request.At(path)
		isOwnID := path.Last() == "id" && strings.HasPrefix(strings.ToLower(leaf.Str()), strings.ToLower(r.id)) && asked.Nullish()
		isIdentity := isOwnID || (len(path) == 1 && slices.Contains([]string{"id", "name", "type", "etag"}, path[0].Key))
		if isIdentity || leaf.Nullish() || leaf.Container() {
			continue
		}
		isSettable := true
		for i, shape := 0, t; i < len(path) && isSettable; i++ {
			if shape = shape.For(answer.At(path[:i])); path[i].Element {
				shape = shape.Element()
			} else {
				isSettable = catalog.Writable(shape, path[i].Key)
				shape = shape.Child(path[i].Key)
			}
		}
		if (declared && value.Equal(asked, leaf) && path[0].Key != "tags") || (!declared && isSettable && asked.Nullish()) {
			paths = append(paths, slices.Clone(path))
		}
	}
	return paths
}

func altered(v value.Value) value.Value {
	switch v.Kind() {
	case value.KindBool:
		return value.Bool(!v.True())
	case value.KindNumber:
		return value.Number(v.Num() + 1)
	}
	return value.String(v.Str() + "x")
}

// TestRecordedResources applies each recorded request, lets the fake give what ARM gave, and plans. It then changes
// the answer, one value at a time: each declared one, and some that the service filled in. No rule is told the type.
func TestRecordedResources(t *testing.T) {
	type share struct{ hits, of int }
	shares := map[string]*share{}
	count := func(what string, hit bool, detail ...any) {
		if shares[what] == nil {
			shares[what] = &share{}
		}
		if shares[what].of++; hit {
			shares[what].hits++
			t.Log(append([]any{what}, detail...)...)
		}
	}
	for i, pair := range recordedLines(t, "pairs.jsonl") {
		kind := pair.Get("type").Str()
		if !strings.Contains(kind, "/") { // the recording took it for a key, and masked it
			continue
		}
		r := newReplay(t, pair)
		answer := pair.Get("response")
		count("refused by validation", r.valid != nil, kind, r.valid)
		if i%2 == 1 { // the record is then written by a second PUT
			r.fake.Inject(armfake.Fault{Method: http.MethodPatch, Status: http.StatusForbidden, Code: "AuthorizationFailed"})
		}
		r.plan(answer, true)
		e := r.plan(answer, false)
		count("false drift", e.Action != plan.Noop, kind, pathsOf(e, plan.Kind.Updates), e.UnobservedDetail)
		noise := pathsOf(e, isUnclaimed)
		count("noise", noise != nil, kind, noise)
		plant := func(what string, paths []value.Path, change func(value.Value) value.Value) {
			if os.Getenv("CANTOR_MEASURE") == "" { // one of each kind is enough for a test
				paths = paths[i%max(len(paths), 1):][:min(len(paths), 1)]
			}
			for _, path := range paths {
				planted := answer.Clone()
				planted.Put(path, change(answer.At(path)))
				after := r.plan(planted, false)
				found := len(pathsOf(after, plan.Kind.Updates)) > len(pathsOf(e, plan.Kind.Updates)) || len(pathsOf(after, isUnclaimed)) > len(noise)
				count(what, !found, kind, path)
			}
		}
		plant("missed change", r.plantable(answer, true), altered)
		plant("missed removal", r.plantable(answer, true), func(value.Value) value.Value { return value.Value{} })
		plant("missed change of what is undeclared", r.plantable(answer, false), altered)
		r.fake.Close()
	}
	for what, most := range map[string]float64{
		"refused by validation": 1, "false drift": 3, "noise": 10, "missed change": 3, "missed removal": 3, "missed change of what is undeclared": 3,
	} {
		s := shares[what]
		percent := 100 * float64(s.hits) / float64(s.of)
		if t.Logf("%s: %d of %d (%.1f%%)", what, s.hits, s.of, percent); percent > most {
			t.Errorf("%s: want at most %g%%", what, most)
		}
	}
}

// waitingCodes and waitingWords are the recorded refusals that pass with time. They are model-labelled, from their messages.
var (
	waitingCodes = []string{
		"ManagedEnvironmentNotProvisioned", "PrincipalNotFound", "ReferencedResourceNotProvisioned", "StorageProvisioningStateNotSucceeded",
		"AnotherOperationInProgress", "ServerAdvancedThreatProtectionInProgress", "ServerSecurityAlertPolicyInProgress",
	}
	waitingWords = []string{"is busy processing", "another operation is in progress"}
)

func classOf(answer value.Value) armclient.Class {
	text := answer.Get("response").JSON()
	mentions := func(word string) bool { return strings.Contains(text, word) }
	switch status := answer.Get("status").Num(); {
	case status < 300 && status != 202 && !answer.Get("headers", "azure-asyncoperation").Defined():
		return armclient.Done
	case status < 300:
		return armclient.Poll
	case status == 404 && answer.Get("method").Str() != http.MethodPut:
		return armclient.Absent
	case status == 429, status >= 500, slices.ContainsFunc(waitingCodes, mentions), slices.ContainsFunc(waitingWords, mentions):
		return armclient.Wait
	}
	return armclient.Final
}

// TestRecordedAnswers gives every recorded answer a class, and replays it to the client.
func TestRecordedAnswers(t *testing.T) {
	counts := map[armclient.Class]int{}
	replayed := map[string]bool{}
	for _, answer := range recordedLines(t, "answers.jsonl") {
		method := answer.Get("method").Str()
		request := httptest.NewRequestWithContext(t.Context(), method, answer.Get("url").Str(), nil)
		resp := &http.Response{
			Request: request, StatusCode: int(answer.Get("status").Num()), Header: http.Header{},
			Body: io.NopCloser(strings.NewReader(answer.Get("response").JSON())),
		}
		for _, f := range answer.Get("headers").Fields() {
			resp.Header.Set(f.Key, f.Value.Str())
		}
		want := classOf(answer)
		if counts[want]++; armclient.Classify(resp) != want {
			t.Errorf("got the class %s, want %s: %s", armclient.Classify(resp), want, answer.JSON())
		}
		// The pauses of those that wait are what takes time, so one of each code does.
		kind := fmt.Sprint(resp.StatusCode, armexpr.Get(answer.Get("response"), "error", "code").Str())
		if want != armclient.Wait || !replayed[kind] {
			replayed[kind] = true
			replayAnswer(t, answer, request.URL.Path, want)
		}
	}
	t.Log(counts)
}

// replayAnswer checks what the client makes of an answer that it gets once.
func replayAnswer(t *testing.T, answer value.Value, id string, class armclient.Class) {
	method := answer.Get("method").Str()
	if method == http.MethodHead || answer.Get("status").Num() == http.StatusMethodNotAllowed {
		return // the script answers.txtar has both
	}
	var sent, polls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == path.Dir(id):
			fmt.Fprint(w, `{"value": []}`)
		case r.Method != method || r.URL.Path != id:
			polls.Add(1)
			fmt.Fprint(w, `{"status": "Succeeded"}`)
		case sent.Add(1) > 1:
			fmt.Fprint(w, `{}`)
		default:
			for _, f := range answer.Get("headers").Without("retry-after").Fields() {
				w.Header().Set(f.Key, regexp.MustCompile(`^https://management.azure.com(:443)?`).ReplaceAllString(f.Value.Str(), "http://"+r.Host))
			}
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(int(answer.Get("status").Num()))
			if body := answer.Get("response"); !body.Nullish() {
				fmt.Fprint(w, body.JSON())
			}
		}
	}))
	defer server.Close()
	client, err := armclient.New(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	var exists bool
	switch method {
	case http.MethodGet:
		var live value.Value
		live, err = client.Get(t.Context(), id, "1")
		exists = live.Defined()
	case http.MethodPut:
		err = client.Put(t.Context(), id, "1", value.Record())
	default:
		exists, err = client.Delete(t.Context(), id, "1")
	}
	body := cmp.Or(answer.Get("response", "error"), answer.Get("response"))
	asExpected := map[armclient.Class]bool{
		armclient.Done:   err == nil && polls.Load() == 0,
		armclient.Poll:   err == nil && polls.Load() == 1,
		armclient.Absent: err == nil && !exists,
		armclient.Wait:   err == nil && sent.Load() == 2,
		armclient.Final:  err != nil && sent.Load() == 1 && strings.Contains(err.Error(), armexpr.Get(body, "message").Str()),
	}
	if !asExpected[class] {
		t.Errorf("the client does not treat it as %s (%v): %s", class, err, answer.JSON())
	}
}
