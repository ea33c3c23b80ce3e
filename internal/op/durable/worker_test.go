package durable

import (
	"errors"
	"slices"
	"testing"

	"go.temporal.io/api/serviceerror"
)

func TestOnlySlowCallsAreMadeAgain(t *testing.T) {
	slow := serviceerror.NewDeadlineExceeded("context deadline exceeded")
	denied := serviceerror.NewPermissionDenied("no", "")
	for name, answers := range map[string][]error{
		"late answer":  {slow, slow, nil},
		"late refusal": {slow, denied},
		"no answer":    slices.Repeat([]error{slow}, slowAttempts),
	} {
		calls := 0
		err := retryIfSlow(func() error {
			calls++
			return answers[calls-1]
		})
		if calls != len(answers) || !errors.Is(err, answers[calls-1]) {
			t.Errorf("%s: %v after %d calls, want %d", name, err, calls, len(answers))
		}
	}
}
