// Package deployer recognizes the tool that deploys a live object, and reads that
// tool's own record of what it last applied: Helm's release, or kubectl's annotation.
// Where a tool keeps none, the fields that it owns are its record.
package deployer

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A Tool is a way of deploying.
type Tool string

// The tools that are recognized.
const (
	Helm    Tool = "Helm" // also where Flux's helm-controller runs it
	Flux    Tool = "Flux"
	ArgoCD  Tool = "Argo CD"
	Kubectl Tool = "kubectl"
)

// The marks that Helm puts on the objects of a release.
const (
	ReleaseNameAnnotation      = "meta.helm.sh/release-name"
	ReleaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

const argoTrackingAnnotation = "argocd.argoproj.io/tracking-id"

// A Deployer is the tool that deploys one object.
type Deployer struct {
	Tool Tool
	// Managers are the field managers as which it has written the object.
	Managers []string
}

// Of returns the deployer of a live object, or nil. Of several tools it is the one
// that would undo the others' work: a kubectl apply to a release's object is an edit by hand.
func Of(live value.Value) *Deployer {
	if object.Annotation(live, ReleaseNameAnnotation) != "" {
		// Programs that embed Helm write under their own names.
		return &Deployer{Helm, append(writersOf(live, ReleaseNameAnnotation), "helm", "helm-controller")}
	}
	known := []Deployer{
		{Flux, []string{"kustomize-controller"}},
		{ArgoCD, []string{"argocd-controller", "argocd-application-controller"}},
		{Helm, []string{"helm", "helm-controller"}}, // a chart's CRDs get no marks
	}
	for _, d := range known {
		if slices.ContainsFunc(entriesOf(live), d.Wrote) {
			return &d
		}
	}
	if object.Annotation(live, argoTrackingAnnotation) != "" {
		return &Deployer{ArgoCD, writersOf(live, argoTrackingAnnotation)}
	}
	if object.Annotation(live, object.LastAppliedAnnotation) != "" {
		return &Deployer{Kubectl, append(writersOf(live, object.LastAppliedAnnotation), "kubectl-client-side-apply", "kubectl")}
	}
	if d := (&Deployer{Kubectl, []string{"kubectl"}}); slices.ContainsFunc(entriesOf(live), d.Applied) {
		return d
	}
	return nil
}

func entriesOf(live value.Value) []value.Value { return live.Get("metadata", "managedFields").Items() }

func writersOf(live value.Value, annotation string) (managers []string) {
	for _, entry := range entriesOf(live) {
		if entry.Get("fieldsV1", "f:metadata", "f:annotations", "f:"+annotation).Defined() {
			managers = append(managers, entry.Get("manager").Str())
		}
	}
	return managers
}

// Wrote reports whether an entry of managedFields is the deployer's. That of kubectl scale, on a subresource, is not.
func (d *Deployer) Wrote(entry value.Value) bool {
	return entry.Get("subresource").Str() == "" && slices.Contains(d.Managers, entry.Get("manager").Str())
}

// Applied is [Deployer.Wrote] for a server-side apply, which owns exactly what it sent. An update also owns the defaults.
func (d *Deployer) Applied(entry value.Value) bool {
	return d.Wrote(entry) && entry.Get("operation").Str() == "Apply"
}

// revisionSuffix is how Flux ends the version of a chart that comes from an OCIRepository, or that follows each commit.
// A label cannot hold the plus, so charts write an underscore.
var revisionSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[_+][0-9a-f]{12}(\.\d+)?$`) })

// AddsRevision reports whether a live label differs from the declared one only by what Flux has added to the chart's version.
func (d *Deployer) AddsRevision(path value.Path, declared, live string) bool {
	suffix, isExtended := strings.CutPrefix(live, declared)
	namesChart := path.Last() == "helm.sh/chart" || path.Last() == "chart"
	return d.Tool == Helm && namesChart && isExtended && revisionSuffix().MatchString(suffix)
}

// Stamps reports whether a path leads to a label or an annotation that the deployer sets on an object, whatever its source says.
func (d *Deployer) Stamps(kind object.GroupKind, path value.Path) bool {
	if len(path) != 3 || path[0].Key != "metadata" {
		return false
	}
	key := path[2].Key
	switch d.Tool {
	case Helm:
		madeNamespace := kind == object.Namespace && key == "name"
		return madeNamespace || slices.Contains([]string{
			ReleaseNameAnnotation, ReleaseNamespaceAnnotation, object.ManagedByLabel,
			"helm.toolkit.fluxcd.io/name", fluxReleaseNamespaceLabel,
		}, key)
	case Flux:
		return key == "kustomize.toolkit.fluxcd.io/name" || key == "kustomize.toolkit.fluxcd.io/namespace"
	case ArgoCD:
		return slices.Contains([]string{
			"app.kubernetes.io/instance", "argocd.argoproj.io/instance", argoTrackingAnnotation, "argocd.argoproj.io/installation-id",
		}, key)
	}
	return strings.HasPrefix(key, "applyset.kubernetes.io/")
}
