package live

import (
	"fmt"
	"net/http"

	"github.com/cantor-iac/cantor/internal/lexicon/k8s/cluster"
)

// explainRead words a failed read alike for all objects of a kind, so that a report can say it once.
func (s *session) explainRead(r *cluster.Resource, err error) string {
	if cluster.Status(err).Code == http.StatusForbidden {
		return fmt.Sprintf("reading %s is forbidden for context %s", r.Plural, s.client.Context)
	}
	return s.explain(r.GroupKind, err)
}
