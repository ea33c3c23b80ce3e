package live

import (
	"context"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/deployer"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// warnOfMissingReleases tells somebody who watches a chart that Helm has no such release, since a wrong
// name or namespace looks like a first install. It asks the cluster only if a release seems to be missing.
func (s *session) warnOfMissingReleases(ctx context.Context) {
	if s.Owner.Stack != "" || s.Applying {
		return
	}
	for _, release := range groupBy(s.targets, func(t *target) string { return t.Release }) {
		// What has no namespace is found whichever is named. What is followed takes its names from a controller's object.
		telling := filter(release, func(t *target) bool {
			return t.Release != "" && t.key.Namespace != "" && t.Handling.Stage == entity.Applied
		})
		mayExist := slices.ContainsFunc(telling, func(t *target) bool { return t.entry.Action != plan.Create })
		if len(telling) > 0 && !mayExist {
			s.warnIfNotInstalled(ctx, telling[0].Release, telling[0].key.Namespace)
		}
	}
}

func (s *session) warnIfNotInstalled(ctx context.Context, release, namespace string) {
	here, err := deployer.Histories(ctx, s.client, namespace, "")
	var names []string
	for _, h := range here {
		names = append(names, h.Name)
	}
	if err != nil || slices.Contains(names, release) {
		return // records that may not be read say nothing of what Helm has
	}
	warning := fmt.Sprintf("Helm has no release %s in the namespace %s", release, namespace)
	switch elsewhere := s.namespacesOf(ctx, release); {
	case len(elsewhere) > 0:
		warning += "; it has one in " + phrase.Few(elsewhere)
	case len(names) > 0:
		slices.Sort(names)
		warning += "; there it has " + phrase.Few(names)
	}
	s.warn(warning)
}

// namespacesOf returns where Helm has a release of that name, or nothing if the whole cluster may not be searched.
func (s *session) namespacesOf(ctx context.Context, release string) (namespaces []string) {
	histories, _ := deployer.Histories(ctx, s.client, "", release)
	for _, h := range histories {
		for _, revision := range h.Revisions {
			namespaces = append(namespaces, object.Meta(revision, "namespace"))
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}
