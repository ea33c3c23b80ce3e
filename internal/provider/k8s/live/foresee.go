package live

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// foresee finds the creates that will be refused, so that nothing is changed in reliance on them.
func (s *session) foresee(ctx context.Context) {
	s.rejectHomeless(ctx)
	s.settleAddresses(ctx)
	// A first deployment has nothing to break, and is spared a request for each object.
	changesExisting := slices.ContainsFunc(s.targets, func(t *target) bool { return t.entry.Exists && t.entry.Changes(false) })
	if !changesExisting && !s.Thorough {
		return
	}
	creates := filter(s.targets, func(t *target) bool {
		return t.entry.Action == plan.Create && t.entry.Rejected == "" && t.read == t.write
	})
	cluster.Each(creates, func(_ int, t *target) {
		if err := s.rehearseCreate(ctx, t); err != nil && s.cure(t, err) == nil {
			s.heedRefusal(t, t.entry, err)
		}
	})
}

func (s *session) rehearseCreate(ctx context.Context, t *target) error {
	body, _ := t.firstBody(nil)
	if len(t.usurps) > 0 || t.inheritsAddress {
		dropAddresses(body)
	}
	_, err := s.client.Apply(ctx, t.write, body, cluster.WriteOptions{Manager: s.manager, DryRun: true})
	return err
}

// rejectHomeless finds the creates whose namespace nothing makes.
func (s *session) rejectHomeless(ctx context.Context) {
	cluster.Each(groupBy(s.targets, func(t *target) string { return t.key.Namespace }), func(_ int, targets []*target) {
		name := targets[0].key.Namespace
		isInhabited := slices.ContainsFunc(targets, func(t *target) bool { return t.live.Defined() })
		if name == "" || isInhabited || !s.lacksNamespace(ctx, name) {
			return
		}
		for _, t := range filter(targets, func(t *target) bool { return t.entry.Action == plan.Create }) {
			reject(t.entry, "will fail: ", "namespace "+name+" neither exists nor is declared")
		}
	})
}

func reject(e *plan.Entry, lead, why string) {
	e.Rejected = why
	e.Notes = append(e.Notes, lead+why)
}

// heedRefusal notes why a dry run failed. The local comparison stands.
func (s *session) heedRefusal(t *target, e *plan.Entry, err error) {
	code := cluster.Status(err).Code
	isAboutUs := code == http.StatusForbidden && strings.Contains(err.Error(), " cannot ")
	// A webhook that cannot be called gives a 500, as does a body that does not fit the schema.
	mayPass := code == 0 || code == http.StatusTooManyRequests || code == http.StatusUnauthorized ||
		(code >= http.StatusInternalServerError && !cluster.IsMisfit(err))
	cure := s.cure(t, err)
	switch {
	case cure != nil:
		e.Notes = append(e.Notes, fmt.Sprintf("not checked by a dry run, which cannot see the change to %s", cure.key))
	case isAboutUs && !s.Applying:
		s.warn("these credentials may not ask for a dry run, so changes by webhooks and immutable fields do not show in the plan")
	case mayPass:
		e.Notes = append(e.Notes, "not checked by a dry run: "+s.explain(t.key.GroupKind, err))
	default:
		reject(e, "the server rejects this in a dry run: ", s.explain(t.key.GroupKind, err))
	}
}

// curesByWording holds, for the words by which admission refuses, the kinds whose change may lift the refusal.
var curesByWording = map[string][]string{
	`namespaces "`:              {"Namespace"},
	"PodSecurity":               {"Namespace"},
	"serviceaccount":            {"ServiceAccount"},
	"PriorityClass":             {"PriorityClass"},
	"RuntimeClass":              {"RuntimeClass"},
	"storageclass":              {"StorageClass"},
	"quota":                     {"ResourceQuota", "LimitRange"},
	"usage per":                 {"LimitRange"},
	"limit to request ratio":    {"LimitRange"},
	"roles.rbac":                {"Role", "ClusterRole"},
	"not currently held":        {"Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"},
	" cannot ":                  {"Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"},
	"ValidatingAdmissionPolicy": {"ConfigMap", "Namespace"}, // its parameters, and the labels that it selects by
}

// cure returns an object whose change, which the apply writes before t, may lift a dry run's refusal of t.
func (s *session) cure(t *target, err error) *target {
	changes := func(other *target) bool { return other != nil && s.isBefore(other, t) && other.entry.Changes(false) }
	if changes(t.crd) {
		return t.crd
	}
	if namespace := s.namespaceTarget(t.key.Namespace); changes(namespace) && namespace.entry.Action == plan.Create {
		return namespace
	}
	// A webhook may look anything up, so it is believed only if what the object names is in place.
	asksWebhook := strings.Contains(err.Error(), "admission webhook")
	var kinds []string
	for wording, cures := range curesByWording {
		if strings.Contains(err.Error(), wording) {
			kinds = append(kinds, cures...)
		}
	}
	for _, other := range s.targets {
		isInReach := other.key.Namespace == t.key.Namespace || other.key.Namespace == ""
		isBlamed := slices.Contains(kinds, other.key.Kind) || (asksWebhook && refersTo(t.desired, other.key))
		if isInReach && isBlamed && changes(other) {
			return other
		}
	}
	return nil
}

// isBefore reports whether an apply writes a in an earlier stage than b. Only then is a's entry settled when b is judged.
func (s *session) isBefore(a, b *target) bool { return a.stage() < b.stage() }

func refersTo(o value.Value, key object.Key) bool {
	return slices.ContainsFunc(relate.References(o), func(ref relate.Reference) bool {
		return ref.Kind == key.Kind && ref.Name.Str() == key.Name
	})
}
