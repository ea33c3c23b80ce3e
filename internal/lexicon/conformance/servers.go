package conformance

import (
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// givesUpOnSilence reads from a target that stops halfway through every answer, and writes to one that never answers.
func givesUpOnSilence(t *trial) {
	t.deploy(alpha)
	t.declare(Thing{Name: "alpha", Text: "edited"})
	t.env = []string{bounded.Variable + "=200ms"}
	remove := t.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) { stall(w, r, next, inTheBody) })
	entry := t.entry(t.cantor(3, "plan", "--detailed-exitcode"), "alpha")
	t.want(entry, "unobservedReason", "read-failed")
	t.wantText(entry.Get("unobservedDetail").Str(), "timed out after 200ms ("+bounded.Variable)
	remove()

	t.env = []string{bounded.Variable + "=1s"}
	remove = t.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if t.Writes(r, peek(r)) {
			stall(w, r, next, beforeTheWork)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	// On a slow machine it may be a read that times out.
	t.wantText(t.wantOutcome(t.cantor(1, "apply", "--yes"), "alpha", "").JSON(), "timed out after 1s")
	remove()
	t.wantLive("alpha", "one")
}

// missesNothingOnLaterPages lets every page token expire.
func missesNothingOnLaterPages(t *trial) {
	t.deploy(alpha, beta, gamma)
	t.declare(alpha)
	var expired atomic.Int32
	remove := t.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if isLaterPage(r, peek(r)) {
			expired.Add(1)
			t.Refuse(w, r, ExpiredPage, "the page token has expired")
		} else {
			next.ServeHTTP(w, r)
		}
	})
	// A target may start again, and read the list in one piece.
	if p := t.cantor(anyStatus, "plan", "--detailed-exitcode"); t.status != 3 {
		t.want(t.entry(p, "beta"), "action", "delete")
		t.want(t.entry(p, "gamma"), "action", "delete")
	}
	if remove(); expired.Load() == 0 {
		t.Fatal("no listing had a second page")
	}
	t.cantor(0, "apply", "--yes", "--prune")
	t.wantDeleted("beta", "gamma")
}

func (t *trial) wantText(text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%s does not say %q", text, part)
	}
}
