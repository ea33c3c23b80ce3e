package live

import (
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// explainRead words a failed read alike for all objects of a kind, so that a report can say it once.
func (s *session) explainRead(r *cluster.Resource, err error) string {
	if cluster.IsForbidden(err) {
		return fmt.Sprintf("reading %s is forbidden for context %s", r.Plural, s.client.Context)
	}
	return s.explain(r.GroupKind, err)
}

// warn shows a warning once.
func (s *session) warn(message string) {
	if _, repeated := s.warned.LoadOrStore(message, true); !repeated && s.Warn != nil {
		s.Warn("%s", s.Secrets.Redact(message))
	}
}

// explain returns the text of an error about an object of the given kind, without secrets.
func (s *session) explain(kind object.GroupKind, err error) string {
	message := err.Error()
	if kind == object.Secret {
		// A value of the wrong type is quoted in Go's syntax, and may be too short to be recognized.
		message, _, _ = strings.Cut(message, ", got ")
	}
	return s.Secrets.Redact(message)
}
