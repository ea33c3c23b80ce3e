package deployer

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A Controller is the object on whose behalf Flux or Argo CD deploys others, and will go on doing so.
type Controller struct{ object.Key }

var (
	kustomization = object.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	helmRelease   = object.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	application   = object.GroupKind{Group: "argoproj.io", Kind: "Application"}
)

// ControllerOf returns the controller that the marks on a live object name. Its name is empty where they name none.
func (d *Deployer) ControllerOf(live value.Value) (c Controller, ok bool) {
	for _, kind := range []object.GroupKind{helmRelease, kustomization} {
		if name := object.Label(live, kind.Group+"/name"); name != "" {
			return Controller{object.Key{GroupKind: kind, Namespace: object.Label(live, kind.Group+"/namespace"), Name: name}}, true
		}
	}
	switch d.Tool {
	case Flux:
		return Controller{object.Key{GroupKind: kustomization}}, true
	case ArgoCD:
		// A tracking ID is application:group/kind:namespace/name.
		tracked, _, _ := strings.Cut(object.Annotation(live, argoTrackingAnnotation), ":")
		name := cmp.Or(tracked, object.Label(live, "argocd.argoproj.io/instance"), object.Label(live, "app.kubernetes.io/instance"))
		// An application outside Argo CD's own namespace goes by namespace_name.
		if namespace, own, isElsewhere := strings.Cut(name, "_"); isElsewhere {
			return Controller{object.Key{GroupKind: application, Namespace: namespace, Name: own}}, true
		}
		return Controller{object.Key{GroupKind: application, Name: name}}, true
	}
	return Controller{}, false
}

// Warning says that c would undo a takeover, and how to stop it. It is empty if c is known to be gone or stopped.
func (c Controller) Warning(ctx context.Context, client *cluster.Client, api *cluster.API) string {
	certainty := "may still manage"
	// Where its kind is not served, the controller may run on another cluster.
	if kind := api.Preferred(c.GroupKind); kind != nil && c.Name != "" {
		all, err := client.List(ctx, kind, cluster.ListOptions{Namespace: c.Namespace})
		isActive := false
		for _, o := range all {
			if object.Meta(o, "name") == c.Name {
				c.Namespace = object.Meta(o, "namespace")
				isActive = !o.Get("spec", "suspend").True()
			}
		}
		if err == nil && !isActive {
			return ""
		}
		if err == nil {
			certainty = "still manages"
		}
	}
	name := cmp.Or(c.Name, "NAME")
	tool := Flux
	stop := fmt.Sprintf("flux suspend %s %s -n %s, and then remove it from its repository", strings.ToLower(c.Kind), name, cmp.Or(c.Namespace, "NAMESPACE"))
	if c.GroupKind == application {
		tool = ArgoCD
		stop = fmt.Sprintf("argocd app delete %s --cascade=false, which leaves its objects in place", name)
	}
	return fmt.Sprintf("%s %s these objects, as its %s, and would take them back; stop it first: %s", tool, certainty, strings.TrimSpace(c.String()), stop)
}
