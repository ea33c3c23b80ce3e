package testenv

import (
	"net/http"
	"sync"
)

// An Interceptor handles a request in place of next, or on its way there.
type Interceptor = func(w http.ResponseWriter, r *http.Request, next http.Handler)

// A Gate stands before a test's server, so that the test can make things go wrong. The zero Gate lets all through.
type Gate struct {
	mu           sync.Mutex
	interceptors []Interceptor
}

// Intercept puts handle before the server, until the function that it returns is
// called. That also removes whatever was put there later.
func (g *Gate) Intercept(handle Interceptor) (remove func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	earlier := g.interceptors
	g.interceptors = append(earlier[:len(earlier):len(earlier)], handle)
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.interceptors = earlier
	}
}

// Before returns server behind the gate.
func (g *Gate) Before(server http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		handler := server
		for _, handle := range g.interceptors {
			next := handler
			handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, next) })
		}
		g.mu.Unlock()
		handler.ServeHTTP(w, r)
	})
}
