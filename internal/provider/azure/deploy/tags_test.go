package deploy

import (
	"maps"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

func TestJudge(t *testing.T) {
	const id = "/subscriptions/s/resourceGroups/Prod/providers/Microsoft.Network/virtualNetworks/net"
	type object = map[string]any
	const unlisted = plan.Action("")
	ours := object{"chant-managed-by": "chant", "chant-stack": "shop", "chant-env": "prod"}

	for _, c := range []struct {
		name      string
		tags      object // laid over our own
		managedBy string
		want      plan.Action
	}{
		{name: "ours", want: plan.Delete},
		{name: "bound to its own ID, in any case", tags: object{tagID: digest(strings.ToLower(id))}, want: plan.Delete},
		{name: "no environment named", tags: object{"chant-env": ""}, want: plan.Delete},
		{name: "the older marker", tags: object{"chant-managed-by": "", tagLegacy: "chant"}, want: plan.Delete},
		{name: "a copy of our tags", tags: object{tagID: digest("another")}, want: plan.Adopt},
		{name: "made by a service", managedBy: "/subscriptions/s/cluster", want: plan.Adopt},
		{name: "no stack named", tags: object{"chant-stack": ""}, want: plan.Adopt},
		{name: "another stack", tags: object{"chant-stack": "blog"}, want: unlisted},
		{name: "another environment", tags: object{"chant-env": "dev"}, want: unlisted},
		{name: "another tool", tags: object{"chant-managed-by": "", tagLegacy: "terraform"}, want: unlisted},
	} {
		tags := maps.Clone(ours)
		maps.Copy(tags, c.tags)
		s := &session{owner: plan.Owner{Stack: "shop", Env: "prod"}}
		got, listed := s.judge(id, value.Of(object{"tags": tags, "managedBy": c.managedBy}))
		if !listed {
			got = unlisted
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
