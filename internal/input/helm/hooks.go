package helm

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

const hookAnnotation = "helm.sh/hook"

// The events at which Helm runs a hook.
var (
	deployEvents = []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade"}
	otherEvents  = []string{"pre-delete", "post-delete", "pre-rollback", "post-rollback", "test", "test-success"}
)

func isHook(body value.Value) bool {
	return body.Get("metadata", "annotations", hookAnnotation).Defined()
}

// hookEvents returns when an object runs, if it is a hook. Helm leaves out an object that names an event that is not known.
func hookEvents(body value.Value) (events []string, known bool) {
	if !isHook(body) {
		return nil, true
	}
	for event := range strings.SplitSeq(body.Get("metadata", "annotations", hookAnnotation).Str(), ",") {
		event = strings.ToLower(strings.TrimSpace(event))
		if !slices.Contains(deployEvents, event) && !slices.Contains(otherEvents, event) {
			return nil, false
		}
		events = append(events, event)
	}
	return events, true
}
