package stack

import (
	"strings"
	"testing"
	"testing/synctest"
)

func TestWaitingForAnOperationEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pause poller
		var err error
		for looks := 0; err == nil && looks < 100_000; looks++ {
			err = pause.wait(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), "still running after 12h") {
			t.Fatalf("got %v", err)
		}
	})
}
