package live

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// Only one Service may have a node port or a cluster IP. So one that is renamed, or that
// hands its port to another, has to let go first, although an apply deletes last.

// addressesOf returns what a Service has, or asks for, to itself.
func addressesOf(service value.Value) (addresses []string) {
	spec := service.Get("spec")
	for _, port := range spec.Get("ports").Items() {
		if number := port.Get("nodePort"); number.Num() > 0 {
			addresses = append(addresses, "port "+number.Text())
		}
	}
	if number := spec.Get("healthCheckNodePort"); number.Num() > 0 {
		addresses = append(addresses, "port "+number.Text())
	}
	for _, ip := range append(spec.Get("clusterIPs").Strings(), spec.Get("clusterIP").Str()) {
		if ip != "" && ip != "None" {
			addresses = append(addresses, "address "+ip)
		}
	}
	return addresses
}

func dropAddresses(service value.Value) {
	spec := service.Get("spec")
	for _, port := range spec.Get("ports").Items() {
		port.Object().Delete("nodePort")
	}
	for _, key := range []string{"healthCheckNodePort", "clusterIP", "clusterIPs"} {
		spec.Object().Delete(key)
	}
}

// settleAddresses has each Service that wants another's address wait until that one has let go of it.
func (s *session) settleAddresses(ctx context.Context) {
	changing := filter(s.targets, func(t *target) bool { return t.key.GroupKind == object.Service && t.entry.Changes(false) })
	leaving := filter(s.candidates, func(c *candidate) bool {
		return c.key.GroupKind == object.Service && c.entry.Action == plan.Delete && c.entry.Blocked == ""
	})
	for _, t := range changing {
		for _, address := range addressesOf(t.desired) {
			for _, c := range leaving {
				if slices.Contains(addressesOf(c.live), address) && !slices.Contains(t.usurps, c) {
					s.usurp(ctx, t, c, address)
				}
			}
			for _, other := range changing {
				letsGo := slices.Contains(addressesOf(other.live), address) && !slices.Contains(addressesOf(other.desired), address)
				if letsGo && other != t && !s.reaches(other, t) {
					t.follows = append(t.follows, other)
					t.inheritsAddress = true
					t.forgetRejection()
				}
			}
		}
	}
}

func (s *session) usurp(ctx context.Context, t *target, c *candidate, address string) {
	t.forgetRejection()
	if s.Applying && !s.Prune {
		reject(t.entry, "will fail: ", fmt.Sprintf("%s has %s, and only --prune deletes it", c.key, address))
		return
	}
	t.usurps = append(t.usurps, c)
	t.entry.Notes = append(t.entry.Notes, fmt.Sprintf("%s is deleted first, because it has %s", c.key, address))
	// The old one must not go for the sake of a successor that cannot be.
	if t.entry.Action == plan.Create {
		if err := s.rehearseCreate(ctx, t); err != nil && s.cure(t, err) == nil {
			s.heedRefusal(t, t.entry, err)
		}
	}
}

// forgetRejection takes back a dry run's refusal of an address that will be free in time.
func (t *target) forgetRejection() {
	rejected := t.entry.Rejected
	if strings.Contains(rejected, "already allocated") {
		t.entry.Rejected = ""
		t.entry.Notes = slices.DeleteFunc(t.entry.Notes, func(note string) bool { return strings.HasSuffix(note, rejected) })
	}
}
