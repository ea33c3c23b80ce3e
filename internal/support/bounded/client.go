package bounded

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// maxAnswer is the size of the largest answer that is read.
	maxAnswer = 256 << 20
	// maxUnanswered is how many requests in a row may time out before no more are sent.
	// Without it, a server that falls silent would cost the time limit for each resource.
	maxUnanswered = 64
)

// A Sender is an HTTP client, as net/http and the cloud SDKs have it.
type Sender interface {
	Do(*http.Request) (*http.Response, error)
}

// A Client sends requests to one target, and reads their whole answers in time. It is safe for concurrent use.
type Client struct {
	Sender Sender
	Usual  time.Duration // see [Time]

	unanswered atomic.Int32
}

// Do returns a response whose body is in memory, and so of known length.
func (c *Client) Do(r *http.Request) (*http.Response, error) { return c.DoWithin(r, c.Usual) }

// DoWithin is [Client.Do] for a request that has a usual time of its own.
func (c *Client) DoWithin(r *http.Request, usual time.Duration) (*http.Response, error) {
	if c.unanswered.Load() >= maxUnanswered {
		return nil, final("not sent, because the last %d requests timed out (%s sets their limit)", maxUnanswered, Variable)
	}
	response, err := Call(r.Context(), usual, func(ctx context.Context) (*http.Response, error) {
		response, err := c.Sender.Do(r.WithContext(ctx))
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		body, err := readAnswer(response.Body)
		if err != nil {
			return nil, err
		}
		if response.ContentLength < 0 && r.Method != http.MethodHead {
			response.ContentLength = 0
			for _, piece := range body {
				response.ContentLength += int64(len(piece))
			}
		}
		// A poller sends further requests in the image of this one, whose context is about to end.
		response.Body = io.NopCloser(&body)
		response.Request = r
		return response, nil
	})
	if Passed(err) != nil && !errors.As(err, new(finalError)) {
		c.unanswered.Add(1)
	} else if err == nil {
		c.unanswered.Store(0)
	}
	return response, err
}

// readAnswer keeps what it reads in pieces, so that refusing an endless answer takes no more memory than the limit.
func readAnswer(r io.Reader) (pieces net.Buffers, _ error) {
	for total := 0; total <= maxAnswer; {
		piece := make([]byte, min(max(total, 2<<10), 1<<20))
		for n := 0; n < len(piece); {
			more, err := r.Read(piece[n:])
			n = n + more
			total = total + more
			if errors.Is(err, io.EOF) && total <= maxAnswer {
				return append(pieces, piece[:n]), nil
			}
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				return nil, err
			}
		}
		pieces = append(pieces, piece)
	}
	return nil, final("the answer is larger than the limit of %d MiB", maxAnswer>>20)
}
