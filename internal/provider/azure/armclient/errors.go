package armclient

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An Error is a refusal by ARM, or the failure of an operation.
type Error struct {
	Status        int
	Code, Message string
	// fromARM is unset for an answer that may be a proxy's.
	fromARM bool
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
	return e.Code == "SubscriptionNotFound" || e.Code == "InvalidSubscriptionId"
}

// IsAbsent reports whether ARM itself says that a resource does not exist. A bare 404 may come from a proxy.
func IsAbsent(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.fromARM && notFound(e)
}

// notFound reports whether err is a 404 for a resource, and not for its type or subscription.
func notFound(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == http.StatusNotFound && !e.UnknownType() && !e.UnknownSubscription()
}

// errorOf keeps only the code and the messages of a response, whose body may hold secrets.
func errorOf(resp *http.Response) *Error {
	var body value.Value
	_ = runtime.UnmarshalAsJSON(resp, &body) // a gateway's page has a status only
	state := cmp.Or(body.Get("status").Str(), body.Get("properties", "provisioningState").Str())
	if body.Get("error").Defined() {
		body = body.Get("error")
	}
	e := &Error{Status: resp.StatusCode, Code: cmp.Or(body.Get("code").Str(), state, "Error"), Message: body.Get("message").Str()}
	e.fromARM = body.Get("code").Defined() ||
		resp.Header.Get("x-ms-request-id") != "" || resp.Header.Get("x-ms-correlation-request-id") != ""
	for _, detail := range body.Get("details").Items() {
		e.Message += " " + detail.Get("message").Str()
	}
	if e.Message == "" && state != "" {
		e.Message = "the operation ended without success"
	}
	e.Message = cmp.Or(e.Message, http.StatusText(e.Status))
	return e
}

func simplify(err error) error {
	if e, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return errorOf(e.RawResponse)
	}
	return err
}

// A CredentialError reports that no token could be had.
type CredentialError struct{ Err error }

func (e *CredentialError) Error() string { return "sign in to Azure: " + e.Err.Error() }

func (e *CredentialError) Unwrap() error { return e.Err }

// NonRetriable tells the pipeline not to try again.
func (*CredentialError) NonRetriable() {}
