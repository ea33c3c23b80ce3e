// Package lookup answers the questions of a workload's semantic rules from the
// real services: a registry, the cluster, Cloudflare and Tailscale.
package lookup

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/cantor-iac/cantor/internal/input/workloads"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/support/bounded"
	"github.com/cantor-iac/cantor/workload"
)

// timeout bounds one question.
const timeout = 30 * time.Second

type lookups struct {
	*workloads.Cluster
	zones, tags func() ([]string, error)
}

// New returns the lookups of a project's selected environment.
func New(ctx context.Context, c *lexicon.Context) workload.Lookups {
	settings := settings{c.Profile("workload"), c.Config.Get("workload")}
	return &lookups{
		Cluster: workloads.NewCluster(c, c.Setting("k8s", "namespace")),
		zones:   sync.OnceValues(func() ([]string, error) { return settings.zones(ctx) }),
		tags:    sync.OnceValues(func() ([]string, error) { return settings.tags(ctx) }),
	}
}

func (l *lookups) Zones(context.Context) ([]string, error)         { return l.zones() }
func (l *lookups) TailscaleTags(context.Context) ([]string, error) { return l.tags() }

// ImageExists asks the registry for the manifest, with the credentials of docker login. Only a 404 is a no.
func (*lookups) ImageExists(ctx context.Context, image workload.Image) (bool, error) {
	reference, err := name.ParseReference(image.String())
	if malformed := image.Pinned() && len(image.Digest) != len(workload.UnpinnedDigest) || image.Repository != strings.ToLower(image.Repository); malformed {
		return false, nil // no registry can hold it
	}
	if err != nil {
		return false, err
	}
	_, err = bounded.Call(ctx, timeout, func(ctx context.Context) (any, error) {
		return remote.Head(reference, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	})
	if refusal, ok := errors.AsType[*transport.Error](err); ok && refusal.StatusCode == http.StatusNotFound &&
		refusal.Request != nil && strings.Contains(refusal.Request.URL.Path, "/manifests/") {
		return false, nil
	}
	return err == nil, err
}
