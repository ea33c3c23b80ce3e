package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// A StatusError is the server's refusal of a request.
type StatusError struct {
	Code    int
	Reason  string // such as AlreadyExists
	Message string // it may quote what was sent
	Causes  []Cause

	retryAfter time.Duration
}

// A Cause is one field's part in a refusal.
type Cause struct{ Reason, Field, Message string }

func (e *StatusError) Error() string { return e.Message }

func newStatusError(code int, status value.Value) *StatusError {
	e := &StatusError{
		Code:    code,
		Reason:  status.Get("reason").Str(),
		Message: cmp.Or(status.Get("message").Str(), fmt.Sprintf("the server answered %d %s", code, http.StatusText(code))),
	}
	for _, c := range status.Get("details", "causes").Items() {
		e.Causes = append(e.Causes, Cause{c.Get("reason").Str(), c.Get("field").Str(), c.Get("message").Str()})
	}
	return e
}

// Status returns the refusal in err, or one with code 0 if there is none.
func Status(err error) *StatusError {
	if e, ok := errors.AsType[*StatusError](err); ok {
		return e
	}
	return &StatusError{}
}

// IsNotFound reports whether the API server itself says that something does not
// exist. A bare 404 may come from a proxy, and proves nothing.
func IsNotFound(err error) bool { return Status(err).Reason == "NotFound" }

// IsForbidden reports whether the server knows who asks, and does not allow the request.
func IsForbidden(err error) bool { return Status(err).Code == http.StatusForbidden }

// IsDenied reports whether credentials are missing, have expired or do not allow the request.
func IsDenied(err error) bool {
	if e, ok := errors.AsType[*transportError](err); ok {
		return strings.HasPrefix(e.cause.Error(), "getting credentials")
	}
	code := Status(err).Code
	return code == http.StatusUnauthorized || code == http.StatusForbidden
}

// IsStale reports whether a write was refused because the object is no longer the one that was read.
func IsStale(err error) bool {
	return Status(err).Code == http.StatusConflict && len(Conflicts(err)) == 0
}

// IsMisfit reports whether an object does not fit its schema, which the server answers with a 500.
func IsMisfit(err error) bool {
	return strings.Contains(Status(err).Message, "failed to create typed patch object")
}

// A Conflict is a field that another manager holds with another value.
type Conflict struct{ Manager, Field string }

// Conflicts returns the contested fields for which an apply was refused.
func Conflicts(err error) (conflicts []Conflict) {
	for _, c := range Status(err).Causes {
		if c.Reason == "FieldManagerConflict" {
			manager := c.Message
			_, _ = fmt.Sscanf(c.Message, "conflict with %q", &manager) // another wording stays whole, as a foreign name
			conflicts = append(conflicts, Conflict{manager, strings.TrimPrefix(c.Field, ".")})
		}
	}
	return conflicts
}

// A transportError is a request that got no usable answer.
type transportError struct {
	server string
	cause  error
}

func (e *transportError) Error() string {
	return fmt.Sprintf("no answer from %s: %v", e.server, e.cause)
}
func (e *transportError) Unwrap() error { return e.cause }

// passing reports whether the same request may succeed a moment later.
func passing(err error) bool {
	if e, ok := errors.AsType[*StatusError](err); ok {
		isServersFault := e.Code >= http.StatusInternalServerError && !IsMisfit(e)
		return isServersFault || e.Code == http.StatusTooManyRequests || e.Code == http.StatusRequestTimeout
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return false
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !IsDenied(err) && bounded.Passed(err) == nil && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded)
}
