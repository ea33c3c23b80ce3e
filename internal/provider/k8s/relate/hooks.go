package relate

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// The annotations by which Helm and Argo CD order a release:
// https://helm.sh/docs/topics/charts_hooks/ and https://argo-cd.readthedocs.io/en/stable/user-guide/sync-waves/.
const (
	helmHook   = "helm.sh/hook"
	helmWeight = "helm.sh/hook-weight"
	argoHook   = "argocd.argoproj.io/hook"
	argoWave   = "argocd.argoproj.io/sync-wave"
)

// A Phase is a part of the deployment of a release.
type Phase uint8

// Phases, in their order.
const (
	Skipped Phase = iota // the object has no part in it
	Before
	Main
	After
)

// A Placement is when an object's annotations want it written.
type Placement struct {
	// Install is its phase in the first deployment of its release, and Upgrade in each later one.
	Install, Upgrade Phase
	// Wave orders the objects of a phase.
	Wave int
	// Hook lists the events that it is a hook of, as they are written. It is empty for an ordinary object.
	Hook string
	// Alone means that other hooks of the same wave do not run beside it, as in Helm.
	Alone bool
}

// IsNeverApplied reports whether the object is only for a test, a deletion or a rollback.
func (p Placement) IsNeverApplied() bool { return p.Install == Skipped && p.Upgrade == Skipped }

// phasesByEvent holds the phases, on install and on upgrade, of the events that belong to a deployment.
var phasesByEvent = map[string][2]Phase{
	"pre-install":  {Before, Skipped},
	"post-install": {After, Skipped},
	"pre-upgrade":  {Skipped, Before},
	"post-upgrade": {Skipped, After},
	"crd-install":  {Main, Main}, // Helm 2's way of putting CRDs first
	"presync":      {Before, Before},
	"sync":         {Main, Main},
	"postsync":     {After, After},
}

// PlacementOf reads the annotations of o. Where it has those of both tools, Argo CD's count, as they do there.
func PlacementOf(o value.Value) Placement {
	annotations := o.Get("metadata", "annotations")
	text := func(key string) string { return strings.TrimSpace(annotations.Get(key).Text()) }
	p := Placement{Hook: cmp.Or(text(argoHook), text(helmHook))}
	wave := text(argoWave)
	if p.Hook != "" {
		wave = cmp.Or(wave, text(helmWeight))
	}
	p.Wave, _ = strconv.Atoi(wave) // both tools take what is no number for 0
	if p.Hook == "" {
		p.Install = Main
		p.Upgrade = Main
		return p
	}
	p.Alone = text(argoHook) == ""
	for event := range strings.SplitSeq(p.Hook, ",") {
		phases := phasesByEvent[strings.ToLower(strings.TrimSpace(event))]
		p.Install = earlier(p.Install, phases[0])
		p.Upgrade = earlier(p.Upgrade, phases[1])
	}
	return p
}

func earlier(a, b Phase) Phase {
	if a == Skipped || b == Skipped {
		return max(a, b)
	}
	return min(a, b)
}

// RunsToCompletion reports whether o is work that ends, and not a thing that stays.
func RunsToCompletion(o value.Value) bool {
	switch object.KindOf(o) {
	case object.Job:
		return true
	case object.Pod:
		policy := o.Get("spec", "restartPolicy").Str()
		return policy == "Never" || policy == "OnFailure"
	}
	return false
}
