package conformance

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"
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
	// event runs once: at the request eventAt or, if that is 0, just before the first write.
	event   func()
	eventAt int

	mu       sync.Mutex
	requests int
	inFlight sync.RWMutex
}

func (s *storm) handle(w http.ResponseWriter, r *http.Request, next http.Handler) {
	s.inFlight.RLock()
	defer s.inFlight.RUnlock()
	body, _ := io.ReadAll(r.Body) // a killed command may leave it short
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.mu.Lock()
	s.requests++
	n := s.requests
	if s.event != nil && (n == s.eventAt || s.eventAt == 0 && s.target.Writes(r, string(body))) {
		s.event()
		s.event = nil
	}
	s.mu.Unlock()

	random := rand.New(rand.NewPCG(s.seed, uint64(n)))
	isLaterPage := strings.Contains(strings.ToLower(r.URL.RawQuery), "skiptoken") || r.URL.Query().Has("continue") || bytes.Contains(body, []byte("NextToken="))
	switch fault := random.IntN(8); {
	case s.expiry > 0 && n >= s.expiry:
		s.target.Refuse(w, r, ExpiredCredentials, "the credentials have expired")
	case isLaterPage && random.Float64() < s.rate:
		s.target.Refuse(w, r, ExpiredPage, "the page token has expired")
	case random.Float64() >= s.rate:
		next.ServeHTTP(w, r)
	case fault == 0:
		s.target.Refuse(w, r, Throttled, "too many requests")
	case fault == 1:
		s.target.Refuse(w, r, Invalid, "this is not valid: "+string(body))
	case fault == 2:
		w.WriteHeader([]int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable}[random.IntN(3)])
	case fault == 3: // a gateway gives up on a request that goes through all the same
		next.ServeHTTP(httptest.NewRecorder(), r)
		time.Sleep(100 * time.Millisecond)
		w.WriteHeader(http.StatusGatewayTimeout)
	case fault == 4: // the connection is cut before the request arrives
		panic(http.ErrAbortHandler)
	default: // the request is carried out, and its reply is lost, or all but its first half
		reply := httptest.NewRecorder()
		if next.ServeHTTP(reply, r); fault == 5 && reply.Body.Len() > 0 {
			w.WriteHeader(reply.Code)
			_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
			_ = http.NewResponseController(w).Flush()
		}
		panic(http.ErrAbortHandler)
	}
}

// during runs work in the storm, and returns when the last request has ended.
func (s *storm) during(work func()) {
	remove := s.target.Intercept(s.handle)
	defer func() {
		remove()
		s.inFlight.Lock()
		defer s.inFlight.Unlock()
	}()
	work()
}
