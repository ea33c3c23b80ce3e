package armclient

import (
	"net/http"
	"slices"
	"strings"
)

// A Class says what a client does about an answer.
type Class string

// Classes of answer.
const (
	Done     Class = "done"
	Poll     Class = "poll"     // an operation has begun
	Absent   Class = "absent"   // what was asked for, or was to be deleted, is not there
	Wait     Class = "wait"     // the same request may succeed later
	Register Class = "register" // the subscription has yet to register the provider
	Final    Class = "final"
)

// Classify returns the class of an answer.
func Classify(resp *http.Response) Class {
	switch {
	case resp.StatusCode >= http.StatusMultipleChoices:
		return errorOf(resp).Class()
	case resp.StatusCode == http.StatusAccepted, resp.Header.Get(operationHeader) != "":
		return Poll
	}
	return Done
}

// Class returns the class of a refusal.
func (e *Error) Class() Class {
	writes := e.method == http.MethodPut || e.method == http.MethodPatch
	unregistered := e.Code == "MissingSubscriptionRegistration" || e.Code == "SubscriptionNotRegistered"
	switch {
	case unregistered && writes:
		return Register
	case unregistered: // nothing of that provider can exist yet, and a plan registers nothing
		return Absent
	case e.Status == http.StatusNotFound && !writes && !e.UnknownType() && !e.UnknownSubscription():
		return Absent
	case e.Status == http.StatusTooManyRequests, slices.Contains(outageStatuses, e.Status), e.busy(), e.lagging():
		return Wait
	}
	return Final
}

// outageStatuses are those that the pipeline itself tries again.
var outageStatuses = []int{
	http.StatusRequestTimeout,
	http.StatusInternalServerError,
	http.StatusBadGateway,
	http.StatusServiceUnavailable,
	http.StatusGatewayTimeout,
}

// Each provider has its own words for a resource that is at work. Redis and App Service
// give the code Conflict, as for a taken name, and only their messages tell.
var (
	busyCodeEndings = []string{"inprogress", "retryableerror", "notprovisioned", "notsucceeded", "busy", "nicreservedforanothervm"}
	busyPhrases     = []string{"is busy", "in progress", "in-progress", "try again later", "retry later", "retry the request later"}
)

// busy reports whether an operation on the resource, or on one that it uses, has yet to end.
func (e *Error) busy() bool {
	if e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden || e.Status == http.StatusNotFound {
		return false
	}
	code := strings.ToLower(e.Code)
	message := strings.ToLower(e.Message)
	return slices.ContainsFunc(busyCodeEndings, func(ending string) bool { return strings.HasSuffix(code, ending) }) ||
		slices.ContainsFunc(busyPhrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// lagging reports whether the request names a principal or a role that may be too new for the directory's replicas.
func (e *Error) lagging() bool {
	return e.Status == http.StatusBadRequest && (e.Code == "PrincipalNotFound" || e.Code == "RoleDefinitionDoesNotExist")
}
