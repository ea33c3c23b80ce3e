// Package armfake is a stateful stand-in for Azure Resource Manager, written
// from the resource provider contract and sharing no logic with the client.
//
// It folds case, pages its listings, replaces the whole body on PUT, adds
// computed properties, runs long operations, and can be told to misbehave.
package armfake

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// The subscriptions that the server knows, and their tenant.
const (
	Subscription      = "00000000-0000-0000-0000-000000000001"
	OtherSubscription = "00000000-0000-0000-0000-000000000003"
	Tenant            = "00000000-0000-0000-0000-000000000002"
)

// An Object is a JSON object.
type Object = map[string]any

// GroupID returns the ID of a resource group.
func GroupID(name string) string { return "/subscriptions/" + Subscription + "/resourceGroups/" + name }

// A Style is a way of answering a PUT or a DELETE.
type Style string

// Styles of operation.
const (
	Immediate         Style = ""
	AsyncOperation    Style = "operation" // the header Azure-AsyncOperation
	Location          Style = "location"  // the header Location
	ProvisioningState Style = "state"     // the resource's own state; a DELETE uses Location
)

// Settings change how the server behaves.
type Settings struct {
	Style    Style
	Latency  time.Duration // added to every request
	PageSize int           // 0 means 100
	// EmptyPages puts a page with no items, but a nextLink, before each other page.
	EmptyPages bool
	// Versions are the API versions in providers' metadata, by type.
	Versions map[string][]string
	// Unregistered are the providers that take no PUT until they are registered.
	Unregistered []string
	// ComputesAll gives each resource all the read-only properties of its schema, for templates that read them.
	ComputesAll bool
}

// A Fault makes matching requests fail.
type Fault struct {
	Method     string // empty matches any
	Suffix     string // of the path, in any case
	Status     int    // 0 accepts the request and fails its operation
	Code       string
	Message    string
	RetryAfter int // seconds; a 429 also refuses every request that comes before they are up
	Times      int // 0 means always
}

// A Request is one that the server received.
type Request struct {
	Method, Path, Version, Body string
	Status                      int
	Authorized                  bool // it had an Authorization header
}

// A Server is a running fake. It is safe for concurrent use.
type Server struct {
	URL  string
	http *httptest.Server
	testenv.Gate

	mu         sync.Mutex
	settings   Settings
	resources  map[string]Object // by ID in lower case
	made       []string          // those IDs, in the order in which a collection lists them
	recorded   map[string]Object // likewise: what a GET is to give, whatever was written
	writes     int               // gives each version of a resource its etag
	frozen     []Object          // the listing, while it lags
	operations []*operation
	faults     []*Fault
	throttled  time.Time
	log        []Request
}

// Start starts a server on loopback.
func Start() *Server {
	s := &Server{resources: map[string]Object{}, recorded: map[string]Object{}}
	s.http = httptest.NewServer(s.Before(s))
	s.URL = s.http.URL
	return s
}

// Close stops the server.
func (s *Server) Close() { s.http.Close() }

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Configure changes the settings.
func (s *Server) Configure(change func(*Settings)) { s.locked(func() { change(&s.settings) }) }

// Inject adds a fault.
func (s *Server) Inject(f Fault) { s.locked(func() { s.faults = append(s.faults, &f) }) }

// Heal removes all faults, and lets the listing catch up.
func (s *Server) Heal() {
	s.locked(func() {
		s.faults = nil
		s.frozen = nil
	})
}

// FreezeListing makes listings show the present state until [Server.Heal], as ARM's cache may.
func (s *Server) FreezeListing() {
	s.locked(func() { s.frozen = append([]Object{}, s.summaries()...) })
}

// Requests returns what the server has received since the last call.
func (s *Server) Requests() (log []Request) {
	s.locked(func() {
		log = s.log
		s.log = nil
	})
	return log
}

// Get returns a copy of a resource with its children and its secrets, or nil.
func (s *Server) Get(id string) (o Object) {
	s.locked(func() { o = s.assemble(id) })
	return o
}

// Put stores a resource as somebody else's PUT would, whether or not its parent exists.
func (s *Server) Put(id string, body Object) { s.locked(func() { s.store(id, clone(body)) }) }

// Replay makes a GET of id give a recorded answer, with the tags that were last written, once id exists. It needs no parent.
func (s *Server) Replay(id string, answer Object) {
	s.locked(func() { s.recorded[strings.ToLower(id)] = clone(answer) })
}

// Delete removes a resource and its children.
func (s *Server) Delete(id string) { s.locked(func() { s.remove(id) }) }

// IDs returns the ID of every resource, sorted.
func (s *Server) IDs() (ids []string) {
	s.locked(func() {
		for _, key := range slices.Sorted(maps.Keys(s.resources)) {
			ids = append(ids, text(s.resources[key]["id"]))
		}
	})
	return ids
}

type response struct {
	status int
	body   any
	header map[string]string
}

func refuse(status int, code, message string) response {
	return response{status: status, body: Object{"error": Object{"code": code, "message": message}}}
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var resp response
	var latency time.Duration
	s.locked(func() {
		resp = s.answer(r, body)
		latency = s.settings.Latency
		s.log = append(s.log, Request{
			r.Method,
			r.URL.Path,
			r.URL.Query().Get("api-version"),
			string(body),
			resp.status,
			r.Header.Get("Authorization") != "",
		})
	})
	time.Sleep(latency)
	w.Header().Set("Content-Type", "application/json")
	for name, v := range resp.header {
		w.Header().Set(name, v)
	}
	w.WriteHeader(resp.status)
	if resp.body != nil {
		_ = json.NewEncoder(w).Encode(resp.body) // the client may have gone
	}
}

func (s *Server) fault(r *http.Request) *Fault {
	for i, f := range s.faults {
		otherMethod := f.Method != "" && f.Method != r.Method
		if otherMethod || !strings.HasSuffix(strings.ToLower(r.URL.Path), strings.ToLower(f.Suffix)) {
			continue
		}
		f.Times--
		if f.Times == 0 {
			s.faults = slices.Delete(s.faults, i, i+1)
		}
		return f
	}
	return nil
}

func (s *Server) answer(r *http.Request, body []byte) response {
	if wait := time.Until(s.throttled); wait > 0 {
		resp := refuse(http.StatusTooManyRequests, "RetriedTooEarly", "The time in Retry-After is not up.")
		resp.header = map[string]string{"Retry-After": strconv.Itoa(int(wait.Seconds()) + 1)}
		return resp
	}
	f := s.fault(r)
	if f == nil || f.Status == 0 {
		return s.route(r, body, f)
	}
	if f.Status == http.StatusTooManyRequests {
		s.throttled = time.Now().Add(time.Duration(f.RetryAfter) * time.Second)
	}
	resp := refuse(f.Status, f.Code, f.Message)
	if f.RetryAfter > 0 || f.Status == http.StatusTooManyRequests {
		resp.header = map[string]string{"Retry-After": strconv.Itoa(f.RetryAfter)}
	}
	return resp
}
