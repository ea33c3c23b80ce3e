// Package bounded makes every exchange with a server end, whatever the server
// does: it limits a request's time, an answer's size, a listing's pages and how
// many requests are in flight.
package bounded

import (
	"context"
	"fmt"
	"os"
	"time"
)

// Variable names the environment variable that replaces every usual time of a request.
const Variable = "CANTOR_REQUEST_TIMEOUT"

// CheckVariable refuses a value of [Variable] that is no length of time.
func CheckVariable() error {
	if text := os.Getenv(Variable); text != "" && Time(0) == 0 {
		return fmt.Errorf("%s is %q, but must be a length of time above zero, such as 90s or 5m", Variable, text)
	}
	return nil
}

// Time returns how long a request may take: what the user has set, else usual.
func Time(usual time.Duration) time.Duration {
	if set, err := time.ParseDuration(os.Getenv(Variable)); err == nil && set > 0 {
		return set
	}
	return usual
}

// Context returns a context that ends after [Time], with an [*Error] as its cause.
func Context(ctx context.Context, usual time.Duration) (context.Context, context.CancelFunc) {
	limit := Time(usual)
	return context.WithTimeoutCause(ctx, limit, &Error{fmt.Sprintf("timed out after %s (%s sets this limit)", limit, Variable)})
}

// Call gives request such a context, and returns when that ends even if request
// does not: client libraries wait without one for the programs that fetch credentials.
func Call[T any](ctx context.Context, usual time.Duration, request func(context.Context) (T, error)) (none T, _ error) {
	limited, cancel := Context(ctx, usual)
	defer cancel()
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = request(limited)
		done <- err
	}()
	select {
	case err := <-done:
		if err == nil || limited.Err() == nil {
			return result, err
		}
	case <-limited.Done():
	}
	if err := ctx.Err(); err != nil {
		return none, err
	}
	return none, context.Cause(limited)
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
