package live

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// Declared objects that our markers do not lead to are read in few requests, and with little of what lies beside them.

const (
	// mostGets is how many objects of a kind are read one by one before a list of all is cheaper.
	mostGets = 4
	// mostLabelledGets is the same for a list that their labels narrow.
	mostLabelledGets = 2
	// oursPerStranger is how much of a bulky kind must be declared for a list of all to be worth its size.
	oursPerStranger = 4
	// mostBulkyGets is how many are read one by one to avoid such a list.
	mostBulkyGets = 256
)

// identifyingLabels name an application, and stay the same from one version of it to the next.
var identifyingLabels = []string{"app.kubernetes.io/instance", "app.kubernetes.io/name", "app.kubernetes.io/part-of", "app", "release"}

// fetch reads targets of one kind, whatever their labels.
func (s *session) fetch(ctx context.Context, targets []*target, likelyAbsent bool) {
	groups := groupBy(targets, func(t *target) string { return t.key.Namespace })
	if len(groups) > mostGets && s.fetchFrom(ctx, "", targets, likelyAbsent) == nil {
		return
	}
	cluster.Each(groups, func(_ int, group []*target) {
		// Who may not list them may still get them.
		if s.fetchFrom(ctx, group[0].key.Namespace, group, likelyAbsent) != nil {
			s.getEach(ctx, group)
		}
	})
}

// fetchFrom reads targets that lie in a namespace, or in any. After an error none of them counts as read.
func (s *session) fetchFrom(ctx context.Context, namespace string, targets []*target, likelyAbsent bool) error {
	kind := targets[0].read
	list := func(options cluster.ListOptions) ([]value.Value, error) {
		options.Namespace = namespace
		return s.client.List(ctx, kind, options)
	}
	selector := ""
	if !likelyAbsent && len(targets) > mostLabelledGets {
		selector = sharedSelector(targets)
	}
	if selector != "" {
		labelled, err := list(cluster.ListOptions{Selector: selector})
		if err != nil {
			return err
		}
		targets = match(targets, labelled)
		likelyAbsent = true
	}
	isWorthListing := len(targets) > mostGets
	if isWorthListing && (likelyAbsent || isBulky(kind.GroupKind)) {
		names, err := list(cluster.ListOptions{MetadataOnly: true})
		if err != nil {
			return err
		}
		match(targets, names)
		targets = filter(targets, func(t *target) bool { return t.live.Defined() })
		isCrowded := isBulky(kind.GroupKind) && (len(names)-len(targets))*oursPerStranger > len(targets)
		isWorthListing = len(targets) > mostBulkyGets || (len(targets) > mostGets && !isCrowded)
	}
	if isWorthListing {
		all, err := list(cluster.ListOptions{})
		match(targets, all)
		return err
	}
	s.getEach(ctx, targets)
	// Who may not get them may still list them. Such a list may leave out what it must not show, so it proves no absence.
	denied := filter(targets, func(t *target) bool { return cluster.IsForbidden(t.readErr) })
	if len(denied) > 0 {
		refusal := denied[0].readErr
		visible, _ := list(cluster.ListOptions{})
		for _, t := range match(denied, visible) {
			t.readErr = refusal
		}
	}
	return nil
}

// isBulky reports whether one object of a kind may well be a megabyte.
func isBulky(kind object.GroupKind) bool {
	return kind == object.ConfigMap || kind == object.Secret || kind == object.CRD
}

// sharedSelector returns the identifying labels that all targets declare alike, or "".
func sharedSelector(targets []*target) string {
	var terms []string
	for _, key := range identifyingLabels {
		text := object.Label(targets[0].Body, key)
		isOtherOrSecret := func(t *target) bool {
			label := t.Body.Get("metadata", "labels", key)
			return label.Str() != text || t.secrets.Holds(label)
		}
		fitsQuery := text != "" && validation.IsValidLabelValue(text) == nil
		if fitsQuery && !slices.ContainsFunc(targets, isOtherOrSecret) {
			terms = append(terms, key+"="+text)
		}
	}
	return strings.Join(terms, ",")
}

func (s *session) getEach(ctx context.Context, targets []*target) {
	cluster.Each(targets, func(_ int, t *target) {
		t.live, t.readErr = s.client.Get(ctx, t.read, t.key.Namespace, t.key.Name)
	})
}
