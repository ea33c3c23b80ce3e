package armclient

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// An Error is a refusal by ARM, or the failure of an operation.
type Error struct {
	Status        int
	Code, Message string
	// fromARM is unset for an answer that may be a proxy's.
	fromARM      bool
	method, path string // of the request
}

func (e *Error) Error() string {
	if e.Status < http.StatusMultipleChoices {
		return e.Code + ": " + e.Message
	}
	return fmt.Sprintf("%s (%d): %s", e.Code, e.Status, e.Message)
}

// UnknownType reports whether ARM has no such type, or not at that API version.
func (e *Error) UnknownType() bool {
	switch e.Code {
	case "InvalidResourceType", "InvalidResourceNamespace", "NoRegisteredProviderFound", "InvalidApiVersionParameter":
		return true
	}
	return false
}

// UnknownSubscription reports whether the subscription is what ARM cannot find.
func (e *Error) UnknownSubscription() bool {
	// Service Bus gives the same code for a topic's subscription, which lies further down the path.
	hasOwnSubscriptions := strings.LastIndex(strings.ToLower(e.path), "/subscriptions") > 0
	return (e.Code == "SubscriptionNotFound" && !hasOwnSubscriptions) || e.Code == "InvalidSubscriptionId"
}

// CannotBeDeleted reports whether a DELETE was refused because the type has none.
func CannotBeDeleted(err error) bool {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return false
	}
	unsupported := e.Code == "DisallowedResourceOperation" || e.Code == "DeleteNotSupported" || e.Code == "UnsupportedResourceOperation"
	return unsupported || e.Status == http.StatusMethodNotAllowed || e.Status == http.StatusNotImplemented
}

// IsAbsent reports whether ARM itself says that a resource does not exist. A bare 404 may come from a proxy.
func IsAbsent(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.fromARM && notFound(e)
}

// notFound reports whether err says that a resource is not there, and not its type or its subscription.
func notFound(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Class() == Absent
}

func hasStatus(err error, status int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == status
}

// errorOf keeps only the code and the messages of a response, whose body may hold secrets.
// Providers spell the keys in any case, and some wrap one error in another.
func errorOf(resp *http.Response) *Error {
	outer := bodyOf(resp)
	state := cmp.Or(outer.Get("status").Str(), outer.Get("properties", "provisioningState").Str())
	body := outer
	for _, inner := range []value.Value{armexpr.Get(outer, "properties", "error"), armexpr.Get(outer, "error")} {
		if inner.Kind() == value.KindObject {
			body = inner
		}
	}
	code := cmp.Or(armexpr.Get(body, "code").Text(), armexpr.Get(outer, "code").Text())
	e := &Error{
		Status:  resp.StatusCode,
		Code:    cmp.Or(code, state, "Error"),
		Message: cmp.Or(messageOf(body), messageOf(outer), outer.Get("detail").Str(), outer.Get("title").Str(), outer.Str()),
		method:  resp.Request.Method,
		path:    resp.Request.URL.Path,
	}
	e.fromARM = code != "" || outer.Get("traceId").Defined() ||
		resp.Header.Get("x-ms-request-id") != "" || resp.Header.Get("x-ms-correlation-request-id") != ""
	if e.Message == "" && state != "" {
		e.Message = "the operation ended without success"
	}
	e.Message = cmp.Or(e.Message, http.StatusText(e.Status))
	return e
}

// messageOf joins the message of an error with those of its details that add to it.
func messageOf(body value.Value) string {
	message := armexpr.Get(body, "message").Str()
	for _, detail := range armexpr.Get(body, "details").AsList() {
		if more := messageOf(detail); !strings.Contains(message, more) {
			message = strings.TrimSpace(message + " " + more)
		}
	}
	return message
}

// A CredentialError reports that no token could be had.
type CredentialError struct{ Err error }

func (e *CredentialError) Error() string { return "sign in to Azure: " + e.Err.Error() }

func (e *CredentialError) Unwrap() error { return e.Err }

// NonRetriable tells the pipeline not to try again.
func (*CredentialError) NonRetriable() {}
