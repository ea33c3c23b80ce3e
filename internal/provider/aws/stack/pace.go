package stack

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/time/rate"

	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// AWS publishes no rate for these reads, so a pacer finds it: it starts fast,
// falls below what got through in the last second when throttled, and
// speeds up a little with each success.
const (
	firstRate = 200 // requests a second
	leastRate = 4
	slowDown  = 0.9
	speedUp   = 0.25

	maxThrottled = 10 // attempts of one request
	maxFaults    = 3
	// patience is how long a service may throttle everything before requests stop waiting for it.
	patience = 15 * time.Second
)

// A pacer spaces and retries the requests to one service.
type pacer struct {
	queue   sync.Mutex
	limiter *rate.Limiter

	mu        sync.Mutex
	recent    []time.Time // the answers of the last second
	slowed    time.Time   // when the rate was last cut
	throttled time.Time   // since when no request has got through; zero if the last did
}

func newPacer() *pacer { return &pacer{limiter: rate.NewLimiter(firstRate, parallelism/4)} }

// call makes one request of the SDK at p's pace.
func call[In, Out, Options any](ctx context.Context, p *pacer, request func(context.Context, In, ...func(Options)) (Out, error), in In) (out Out, err error) {
	for attempt, faults := 1, 0; ; attempt++ {
		if err := p.turn(ctx); err != nil {
			return out, err
		}
		sent := time.Now()
		out, err = request(ctx, in)
		switch {
		case isThrottle(err):
			if p.refused(sent); attempt >= maxThrottled || p.exhausted() {
				return out, err
			}
		case isFault(err):
			if faults++; faults >= maxFaults {
				return out, err
			}
		default:
			p.answered()
			return out, err
		}
		backoff := min(25*time.Millisecond<<attempt, 2*time.Second)
		if err := bounded.Sleep(ctx, backoff/2+rand.N(backoff/2)); err != nil {
			return out, err
		}
	}
}

// turn waits until a request may go. One waits at the limiter at a time, so that a new rate takes effect at once.
func (p *pacer) turn(ctx context.Context) error {
	p.queue.Lock()
	defer p.queue.Unlock()
	if p.exhausted() {
		return ctx.Err()
	}
	return p.limiter.Wait(ctx)
}

// refused slows down, once for all the requests that were sent at the old rate.
func (p *pacer) refused(sent time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if p.throttled.IsZero() {
		p.throttled = now
	}
	if sent.After(p.slowed) {
		p.forget(now)
		achieved := rate.Limit(len(p.recent))
		if p.slowed = now; achieved > 0 {
			achieved /= rate.Limit(max(now.Sub(p.recent[0]).Seconds(), 0.25))
		}
		p.limiter.SetLimit(max(min(p.limiter.Limit(), achieved)*slowDown, p.limiter.Limit()/2, leastRate))
	}
}

func (p *pacer) answered() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.forget(time.Now())
	p.throttled = time.Time{}
	p.recent = append(p.recent, time.Now())
	step := rate.Limit(speedUp)
	if p.slowed.IsZero() {
		step = 2
	}
	p.limiter.SetLimit(p.limiter.Limit() + step)
}

func (p *pacer) forget(now time.Time) {
	for len(p.recent) > 0 && now.Sub(p.recent[0]) > time.Second {
		p.recent = p.recent[1:]
	}
}

func (p *pacer) exhausted() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.throttled.IsZero() && time.Since(p.throttled) > patience
}

// isThrottle goes by the code, because throttling arrives as HTTP 400. Cloud
// Control also passes on, under other codes, the throttling of the service behind it.
func isThrottle(err error) bool {
	if err == nil {
		return false
	}
	_, listed := retry.DefaultThrottleErrorCodes[code(err)]
	return listed || status(err) == http.StatusTooManyRequests || strings.Contains(err.Error(), "Rate exceeded")
}

// isFault reports whether err may pass by itself.
func isFault(err error) bool {
	switch code(err) {
	case "NetworkFailureException", "ServiceInternalErrorException", "HandlerInternalFailureException":
		return true
	}
	return err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, errFinal) &&
		retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool()
}

// errFinal marks an error after which a request must not be repeated.
var errFinal = errors.New("the request is not repeated")

func status(err error) int {
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return response.HTTPStatusCode()
	}
	return 0
}

// operationTimeout is how long a change set or an operation on a stack is waited for.
const operationTimeout = 12 * time.Hour

// A poller waits between looks at something slow: briefly at first, and then longer.
type poller struct{ pause, waited time.Duration }

func (p *poller) wait(ctx context.Context) error {
	p.pause = min(max(p.pause*3/2, 50*time.Millisecond), 4*time.Second)
	if p.waited += p.pause; p.waited > operationTimeout {
		return fmt.Errorf("the operation is still running after %s", operationTimeout)
	}
	return bounded.Sleep(ctx, p.pause)
}

// eachPage is [bounded.Pages] with the SDK's tokens.
func eachPage(read func(token *string) (next *string, err error)) error {
	return bounded.Pages(func(token string) (string, error) {
		var given *string
		if token != "" {
			given = &token
		}
		next, err := read(given)
		return aws.ToString(next), err
	})
}
