package armfake

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
)

const succeeded = "Succeeded"

// An operation ends on its second poll, so that no test depends on the clock.
type operation struct {
	id      string
	style   Style
	deletes bool
	header  map[string]string
	polls   int
	state   string
	failure *Fault
	finish  func(state string)
}

func (op *operation) running() bool { return op.state == "InProgress" }

func (op *operation) advance() {
	op.polls++
	if op.polls < 2 || !op.running() {
		return
	}
	op.state = succeeded
	if op.failure != nil {
		op.state = "Failed"
	}
	op.finish(op.state)
}

// begin starts an operation, or finishes it at once and returns nil.
func (s *Server) begin(id string, style Style, failure *Fault, finish func(state string)) *operation {
	if failure != nil {
		style = cmp.Or(style, AsyncOperation)
	}
	if style == Immediate {
		finish(succeeded)
		return nil
	}
	op := &operation{
		id:      id,
		style:   style,
		state:   "InProgress",
		failure: failure,
		finish:  finish,
		header:  map[string]string{"Retry-After": "0"},
	}
	if name := map[Style]string{AsyncOperation: "Azure-AsyncOperation", Location: "Location"}[style]; name != "" {
		op.header[name] = s.URL + "/operations/" + strconv.Itoa(len(s.operations)) + "?api-version=2021-04-01"
	}
	s.operations = append(s.operations, op)
	return op
}

func (s *Server) poll(number string) response {
	n, err := strconv.Atoi(number)
	if err != nil || n < 0 || n >= len(s.operations) {
		return notFound("/operations/" + number)
	}
	op := s.operations[n]
	op.advance()
	body := Object{"status": op.state}
	if op.failure != nil && !op.running() {
		body["error"] = Object{"code": op.failure.Code, "message": op.failure.Message}
	}
	switch {
	case op.style == AsyncOperation:
		return response{status: http.StatusOK, body: body, header: map[string]string{"Retry-After": "0"}}
	case op.running():
		return response{status: http.StatusAccepted, header: op.header}
	case op.failure != nil:
		return response{status: http.StatusBadRequest, body: body}
	case op.deletes:
		return response{status: http.StatusNoContent}
	}
	return ok(s.view(op.id))
}

// busy reports whether an operation has locked the top-level resource that id is or lies within.
// Meeting it counts as a poll, so that one whose client has died still ends.
func (s *Server) busy(id string) bool {
	i := slices.IndexFunc(s.operations, func(op *operation) bool { return op.running() && rootOf(op.id) == rootOf(id) })
	if i >= 0 {
		s.operations[i].advance()
	}
	return i >= 0
}

// Settle ends every operation, as time would.
func (s *Server) Settle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, op := range s.operations {
		for op.running() {
			op.advance()
		}
	}
}

func anotherOperation() response {
	return refuse(http.StatusConflict, "AnotherOperationInProgress", "Another operation on this resource is in progress.")
}
