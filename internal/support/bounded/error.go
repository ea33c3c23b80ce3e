package bounded

import (
	"errors"
	"fmt"
)

// An Error is a limit that a server has passed.
type Error struct{ message string }

func (e *Error) Error() string { return e.message }

// RetryableError tells the AWS SDK not to try again.
func (*Error) RetryableError() bool { return false }

// Passed returns the limit that err is about, or nil.
func Passed(err error) *Error {
	e, _ := errors.AsType[*Error](err)
	return e
}

// A finalError is any limit but time: asking again would give the same.
type finalError struct{ error }

func final(format string, args ...any) error {
	return finalError{&Error{fmt.Sprintf(format, args...)}}
}

func (e finalError) Unwrap() error { return e.error }

// NonRetriable tells the Azure SDK not to try again.
func (finalError) NonRetriable() {}
