package k8s_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func matcher(ts *testscript.TestScript, method, pattern string) func(*http.Request) bool {
	address, err := regexp.Compile(pattern)
	ts.Check(err)
	return func(r *http.Request) bool { return r.Method == method && address.MatchString(r.URL.String()) }
}

func refuse(w http.ResponseWriter, code int) {
	w.WriteHeader(code)
	_, _ = fmt.Fprintf(w, `{"kind":"Status","code":%d,"message":%q}`, code, http.StatusText(code))
}

// fault makes the proxy misbehave:
//
//	fault CODE METHOD pattern [times]   refuse requests
//	fault lose-reply METHOD pattern     carry one out, and cut the connection
//	fault expire-pages                  list two objects to a page, with tokens that have expired
//	fault ignore-selectors | plain-discovery | stale-group NAME | none
func (s *stage) fault(ts *testscript.TestScript, args []string) {
	var handle func(w http.ResponseWriter, r *http.Request, next http.Handler)
	var seen atomic.Int32
	switch args[0] {
	case "none":
		s.undo[0]()
		s.undo = nil
		return
	case "ignore-selectors":
		handle = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "labelSelector=", "ignored=", 1)
			next.ServeHTTP(w, r)
		}
	case "plain-discovery":
		handle = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.Header.Set("Accept", "application/json")
			next.ServeHTTP(w, r)
		}
	case "expire-pages":
		handle = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.URL.Query().Has("continue") {
				refuse(w, http.StatusGone)
				return
			}
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=1000", "limit=2", 1)
			next.ServeHTTP(w, r)
		}
	case "stale-group":
		handle = func(w http.ResponseWriter, r *http.Request, next http.Handler) { markStale(w, r, next, args[1]) }
	case "lose-reply":
		matches := matcher(ts, args[1], args[2])
		handle = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if matches(r) && seen.Add(1) == 1 {
				next.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			}
			next.ServeHTTP(w, r)
		}
	default:
		code, err := strconv.Atoi(args[0])
		ts.Check(err)
		times, err := strconv.Atoi(append(args, "1000000")[3])
		ts.Check(err)
		matches := matcher(ts, args[1], args[2])
		handle = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if matches(r) && int(seen.Add(1)) <= times {
				refuse(w, code)
			} else {
				next.ServeHTTP(w, r)
			}
		}
	}
	s.undo = append(s.undo, s.proxy.Intercept(handle))
}

func markStale(w http.ResponseWriter, r *http.Request, next http.Handler, name string) {
	if r.URL.Path != "/apis" {
		next.ServeHTTP(w, r)
		return
	}
	recorded := httptest.NewRecorder()
	next.ServeHTTP(recorded, r)
	index, _ := value.DecodeJSON(recorded.Body.Bytes())
	for _, group := range index.Get("items").Items() {
		if version := group.Get("versions").Items()[0].Object(); group.Get("metadata", "name").Str() == name {
			version.Set("freshness", value.String("Stale"))
			version.Delete("resources")
		}
	}
	_, _ = io.WriteString(w, index.JSON())
}

// before METHOD pattern args… runs kubectl once, just before the first matching request goes through.
func (s *stage) before(ts *testscript.TestScript, args []string) {
	matches := matcher(ts, args[0], args[1])
	run := sync.OnceValue(func() error {
		cmd := exec.Command(s.program, append(kubectlFlags(s.server), args[2:]...)...)
		cmd.Dir = s.dir
		return cmd.Run()
	})
	s.proxy.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if matches(r) && run() != nil {
			refuse(w, http.StatusTeapot)
			return
		}
		next.ServeHTTP(w, r)
	})
}

const webhookManifest = `apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
- name: %[1]s.example.test
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: %[2]q, caBundle: %[3]s}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
  rules: [{apiGroups: ["", apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [secrets, deployments]}]
`

// webhook NAMESPACE installs [admit] for a namespace, and waits until the server calls it.
func (s *stage) webhook(ts *testscript.TestScript, args []string) {
	server := httptest.NewTLSServer(http.HandlerFunc(admit))
	ts.Defer(server.Close)
	authority := value.Of(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	ts.Check(os.WriteFile(ts.MkAbs("webhook.yaml"), fmt.Appendf(nil, webhookManifest, args[0], server.URL, authority.Str()), 0o600))
	s.kubectl(ts, []string{"apply", "-f", "webhook.yaml"})
	s.await(ts, []string{"sidecar", "create", "deployment", "probe", "--image", "probe", "-n", args[0], "--dry-run=server", "-o", "json"})
}

// admit refuses Secrets, quoting their data. It gives Deployments a sidecar and their image a mirror, and sorts their variables.
func admit(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	review, _ := value.DecodeJSON(body)
	object := review.Get("request", "object")
	response := map[string]any{"uid": review.Get("request", "uid"), "allowed": true}
	if containers := object.Get("spec", "template", "spec", "containers").Items(); containers == nil {
		response["allowed"], response["status"] = false, map[string]any{"message": "weak: " + object.Get("data").JSON()}
	} else {
		const at = "/spec/template/spec/containers/"
		image := "mirror.test/" + strings.TrimPrefix(containers[0].Get("image").Str(), "mirror.test/")
		patch := []any{map[string]any{"op": "replace", "path": at + "0/image", "value": image}}
		if env := slices.Clone(containers[0].Get("env").Items()); env != nil {
			slices.SortFunc(env, func(a, b value.Value) int { return strings.Compare(a.Get("name").Str(), b.Get("name").Str()) })
			patch = append(patch, map[string]any{"op": "replace", "path": at + "0/env", "value": value.List(env...)})
		}
		if len(containers) == 1 {
			patch = append(patch, map[string]any{"op": "add", "path": at + "-", "value": map[string]any{"name": "sidecar", "image": "sidecar"}})
		}
		response["patchType"], response["patch"] = "JSONPatch", []byte(value.Of(patch).JSON())
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
}
