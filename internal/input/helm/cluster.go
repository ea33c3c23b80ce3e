package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/deployer"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// offlineVersion is the version of Kubernetes that a chart sees when no cluster is asked.
const offlineVersion = "v1.34.0"

// The topics of questions.
const (
	// aboutCluster is answered with the version, the apis and the context's namespace.
	aboutCluster = "cluster"
	// aboutRevision has namespace/release as its subject.
	aboutRevision = "revision"
)

// askCluster settles what the chart is told about its surroundings.
func (r *release) askCluster(c *input.Context, problems *source.Diagnostics) error {
	facts, err := c.Know(input.Question{Source: Name, Topic: aboutCluster})
	switch {
	case errors.Is(err, input.ErrUnanswered):
		return err
	case facts.Get("failure").Defined():
		// The plan would go on, and compare objects that were made for another cluster.
		return errors.New(facts.Get("failure").Str())
	case err != nil && !errors.Is(err, input.ErrOffline):
		problems.Warningf(r.Span, "the cluster did not say what it serves, so the release %s is rendered for Kubernetes %s", r.name, offlineVersion)
	}
	version, err := common.ParseKubeVersion(cmp.Or(facts.Get("version").Str(), offlineVersion))
	if err != nil {
		return fmt.Errorf("the cluster's version: %w", err)
	}
	r.capabilities = common.DefaultCapabilities.Copy()
	r.capabilities.KubeVersion = *version
	if apis := facts.Get("apis"); apis.Defined() {
		r.capabilities.APIVersions = apis.Strings()
	}
	r.namespace = cmp.Or(r.Args.Get("namespace").Str(), c.Setting(manifests.Lexicon, "namespace"), facts.Get("namespace").Str(), "default")
	return nil
}

// askRevision gives a chart that prints its revision the deployed one, which is then no difference.
func (r *release) askRevision(c *input.Context) error {
	r.revision = 1
	if !mentions(r.chart.root, ".Release.Revision") {
		return nil
	}
	revision, err := c.Know(input.Question{Source: Name, Topic: aboutRevision, Subject: r.namespace + "/" + r.name})
	if errors.Is(err, input.ErrUnanswered) {
		return err
	}
	r.revision = max(int(revision.Num()), 1)
	return nil
}

func mentions(c *chart.Chart, text string) bool {
	return slices.ContainsFunc(c.Templates, func(t *common.File) bool { return bytes.Contains(t.Data, []byte(text)) }) ||
		slices.ContainsFunc(c.Dependencies(), func(subchart *chart.Chart) bool { return mentions(subchart, text) })
}

// serveDefinitions adds the kinds of the chart's own CRDs to the cluster's, since Helm installs those before it renders.
// It reports whether any is new.
func (r *release) serveDefinitions(definitions []*rendered) (added bool) {
	// A render that has failed may still be reading the old ones.
	r.capabilities = r.capabilities.Copy()
	for _, d := range definitions {
		if object.KindOf(d.body) != object.CRD {
			continue
		}
		spec := d.body.Get("spec")
		for _, version := range spec.Get("versions").Items() {
			api := spec.Get("group").Str() + "/" + version.Get("name").Str()
			kind := api + "/" + spec.Get("names", "kind").Str()
			if version.Get("served").True() && !r.capabilities.APIVersions.Has(kind) {
				r.capabilities.APIVersions = append(slices.Clip(r.capabilities.APIVersions), api, kind)
				added = true
			}
		}
	}
	return added
}

// Answer implements [input.Answerer].
func (Source) Answer(ctx context.Context, c *lexicon.Context, questions []input.Question) []input.Answer {
	answers := make([]input.Answer, len(questions))
	client, err := cluster.Connect(c.Setting(manifests.Lexicon, "context"))
	for i, q := range questions {
		switch {
		case err != nil:
			answers[i].Failure = err.Error()
		case q.Topic == aboutCluster:
			answers[i] = describeCluster(ctx, client, c.Contacts)
		default:
			namespace, name, _ := strings.Cut(q.Subject, "/")
			// Where the release cannot be read, the revision is 1, as it is offline.
			if found, _ := deployer.Histories(ctx, client, namespace, name); len(found) > 0 {
				answers[i].Value = value.Number(found[0].Revision())
			}
		}
	}
	return answers
}

func describeCluster(ctx context.Context, client *cluster.Client, contacts *lexicon.Contacts) input.Answer {
	var version value.Value
	var versionErr error
	api, err := client.Discover(ctx, func(ctx context.Context) {
		version, versionErr = client.Do(ctx, cluster.Request{Path: "/version"})
	})
	client.Leave(contacts, api, err)
	if err != nil {
		return input.Answer{Failure: err.Error()}
	}
	if versionErr != nil {
		return input.Answer{Value: value.Of(map[string]any{"failure": "a chart needs the cluster's version: " + versionErr.Error()})}
	}
	var apis []string
	for r := range api.All() {
		apis = append(apis, r.APIVersion, r.APIVersion+"/"+r.Kind)
	}
	for unread := range api.Unread {
		apis = append(apis, unread)
	}
	slices.Sort(apis)
	return input.Answer{Value: value.Of(map[string]any{"version": version.Get("gitVersion"), "apis": slices.Compact(apis), "namespace": client.Namespace})}
}
