package workload

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// ErrNotConfigured is what a lookup returns when it has nobody to ask.
var ErrNotConfigured = errors.New("not configured")

// Lookups answer the questions of the semantic rules. An error means that the
// answer is not known: it is reported as [LayerContext], never as a no or a yes.
type Lookups interface {
	ImageExists(ctx context.Context, image Image) (bool, error)
	SecretExists(ctx context.Context, of *Spec, secret Secret) (bool, error)
	// Deployed reports whether the peer with a mesh identity is running.
	Deployed(ctx context.Context, of *Spec, identity string) (bool, error)
	// Zones returns the DNS zones that hostnames may lie in.
	Zones(ctx context.Context) ([]string, error)
	// TailscaleTags returns the tags in the ACL, each with its prefix tag:.
	TailscaleTags(ctx context.Context) ([]string, error)
	// HasRoom reports whether every replica can reserve memoryMB.
	HasRoom(ctx context.Context, of *Spec, memoryMB uint32) (bool, error)
}

// Validate checks the shape and then, if that passes, the semantic rules. batch
// holds the workloads that are deployed together with d, which it may depend on.
func (d *Document) Validate(ctx context.Context, lookups Lookups, batch ...*Spec) Report {
	c := &checker{Document: d, Report: d.Shape(), layer: LayerSemantic}
	s := d.Container
	if !c.OK() || s == nil {
		return c.Report
	}
	require := func(holds bool, err error) func(path []any, format string, args ...any) {
		return func(path []any, format string, args ...any) {
			if err != nil {
				c.Errors = append(c.Errors, d.problem(LayerContext, path, "could not be checked: %v", err))
			} else {
				c.errorIf(!holds, path, format, args...)
			}
		}
	}
	require(lookups.ImageExists(ctx, s.Image))(field("image"), "the registry has no image %s", s.Image)
	for i, secret := range s.Secrets {
		require(lookups.SecretExists(ctx, s, secret))(field("secrets", i, "source"), "there is no such secret")
	}
	for i, identity := range s.DependsOn {
		if !slices.ContainsFunc(batch, func(peer *Spec) bool { return peer.Expose.Mesh.Identity == identity }) {
			require(lookups.Deployed(ctx, s, identity))(field("depends_on", i), "%q is neither deployed nor in the same batch", identity)
		}
	}
	if public := s.Expose.Public; public != nil {
		zones, err := lookups.Zones(ctx)
		require(slices.ContainsFunc(zones, func(zone string) bool { return InZone(public.Hostname, zone) }), err)(
			field("expose", "public", "hostname"), "%q is in none of the owned zones", public.Hostname)
	}
	if operator := s.Expose.Operator; operator != nil {
		tags, err := lookups.TailscaleTags(ctx)
		require(slices.Contains(tags, operator.TailscaleTag), err)(field("expose", "operator", "tailscale_tag"),
			"%q is not in the Tailscale ACL", operator.TailscaleTag)
	}
	require(lookups.HasRoom(ctx, s, s.MemoryRequestMB()))(field("resources"), "there is no room for %d × %d MiB of requested memory",
		s.Replicas, s.MemoryRequestMB())
	return c.Report
}

// InZone reports whether hostname is zone or lies below it, on a label boundary.
func InZone(hostname, zone string) bool {
	canonical := func(name string) string { return "." + strings.ToLower(strings.TrimSuffix(name, ".")) }
	return zone != "" && strings.HasSuffix(canonical(hostname), canonical(zone))
}
