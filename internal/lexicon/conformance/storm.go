package conformance

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// A Refusal is an answer that each target words in its own way.
type Refusal uint8

// Refusals.
const (
	Throttled Refusal = iota
	ExpiredCredentials
	ExpiredPage
	Invalid // its message quotes the request
)

// A storm is the faults of one schedule. What it does to the nth request follows from its seed alone.
type storm struct {
	target Target
	seed   uint64
	rate   float64 // of requests that meet a fault
	// expiry is the request from which credentials are refused. 0 is never.
	expiry int
	// stallAt is the request that gets no whole answer until the command gives it up. 0 is none.
	stallAt int
	// pageRate is the share of page tokens that have expired.
	pageRate float64
	// event runs once: at the request eventAt, else before the first write of the thing eventOn, else before the first write.
	event   func()
	eventAt int
	eventOn string

	mu       sync.Mutex
	requests int
	met      map[string]int // how often each fault happened
	subjects []string       // the things that were written, on a [Piecemeal] target
	inFlight sync.RWMutex
}

func (s *storm) handle(w http.ResponseWriter, r *http.Request, next http.Handler) {
	s.inFlight.RLock()
	defer s.inFlight.RUnlock()
	body := peek(r)
	s.mu.Lock()
	s.requests++
	n := s.requests
	subject := ""
	if piecemeal, ok := s.target.(Piecemeal); ok {
		subject = piecemeal.Subject(r)
	}
	if subject != "" {
		s.subjects = append(s.subjects, subject)
	}
	isDue := n == s.eventAt
	if s.eventAt == 0 {
		isDue = s.target.Writes(r, body) && cmp.Or(s.eventOn, subject) == subject
	}
	if s.event != nil && isDue {
		s.event()
		s.event = nil
	}
	s.mu.Unlock()

	random := rand.New(rand.NewPCG(s.seed, uint64(n)))
	switch fault := random.IntN(8); {
	case s.expiry > 0 && n >= s.expiry:
		s.count("expired-credentials")
		s.target.Refuse(w, r, ExpiredCredentials, "the credentials have expired")
	case n == s.stallAt:
		s.count("stall")
		stall(w, r, next, moment(random.IntN(3)))
	case isLaterPage(r, body) && random.Float64() < s.pageRate:
		s.count("expired-page")
		s.target.Refuse(w, r, ExpiredPage, "the page token has expired")
	case random.Float64() >= s.rate:
		next.ServeHTTP(w, r)
	case fault == 0:
		s.count("throttled")
		s.target.Refuse(w, r, Throttled, "too many requests")
	case fault == 1:
		s.count("invalid")
		s.target.Refuse(w, r, Invalid, "this is not valid: "+body)
	case fault == 2:
		s.count("5xx")
		w.WriteHeader([]int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable}[random.IntN(3)])
	case fault == 3: // a gateway gives up on a request that goes through all the same
		s.count("5xx")
		next.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusGatewayTimeout)
	case fault == 4: // the connection is cut before the request arrives
		s.count("cut")
		panic(http.ErrAbortHandler)
	default: // the request is carried out, and its reply is lost, or all but its first half
		s.count("lost-reply")
		carryOut(w, r, next, fault == 5)
		panic(http.ErrAbortHandler)
	}
}

func (s *storm) count(fault string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.met[fault]++
}

func isLaterPage(r *http.Request, body string) bool {
	return strings.Contains(strings.ToLower(r.URL.RawQuery), "skiptoken") || r.URL.Query().Has("continue") || strings.Contains(body, "NextToken=")
}

// carryOut passes a request on, and sends none of its reply, or half.
func carryOut(w http.ResponseWriter, r *http.Request, next http.Handler, half bool) {
	reply := httptest.NewRecorder()
	if next.ServeHTTP(reply, r); half && reply.Body.Len() > 0 {
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
		_ = http.NewResponseController(w).Flush()
	}
}

// A moment is when a server falls silent.
type moment uint8

const (
	beforeTheWork moment = iota
	afterTheWork
	inTheBody
)

// stall keeps the connection open until the command closes it.
func stall(w http.ResponseWriter, r *http.Request, next http.Handler, when moment) {
	if peek(r); when != beforeTheWork { // a server notices the closing only once it has read the body
		carryOut(w, r, next, when == inTheBody)
	}
	<-r.Context().Done()
	panic(http.ErrAbortHandler)
}

// weather runs work in a storm, and returns when the last request has ended.
func (t *trial) weather(s *storm, work func()) {
	s.met = map[string]int{}
	if s.stallAt > 0 {
		t.env = []string{bounded.Variable + "=1s"}
	}
	remove := t.Intercept(s.handle)
	defer func() {
		remove()
		s.inFlight.Lock()
		defer s.inFlight.Unlock()
		t.env = nil
		t.Logf("faults in %d requests: %v", s.requests, s.met)
	}()
	work()
}
