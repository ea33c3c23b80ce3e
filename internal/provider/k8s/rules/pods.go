package rules

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

func privileged(p *linting.Pass, w pod, c value.Value) {
	if v := c.Get("securityContext", "privileged"); v.True() {
		p.Report(w.Resource, v, "container %s is privileged, so it is root on the node", c.Get("name")).
			Fix("add only the capabilities that it needs").Set(v, false)
	}
}

func unpinned(p *linting.Pass, w pod, c value.Value) {
	if image := c.Get("image"); linting.Unpinned(image.Str()) {
		p.Report(w.Resource, image, "image %s is not pinned, so latest is pulled and may change", image).
			Fix("give it a version tag or a digest")
	}
}

func plainSecret(p *linting.Pass, w pod, c value.Value) {
	for _, variable := range c.Get("env").Items() {
		if v := variable.Get("value"); secret.Likely(variable.Get("name").Str(), v.Text()) && !secret.IsPlain(v) {
			p.Report(w.Resource, v, "variable %s holds a secret as a plain value", variable.Get("name")).
				Fix("read it from a Secret, with valueFrom.secretKeyRef")
			p.Conceal(v)
		}
	}
}

func secretInConfigMap(p *linting.Pass) {
	for _, r := range of(p, "ConfigMap") {
		for _, f := range r.Body.Get("data").Fields() {
			if secret.Likely(f.Key, f.Value.Text()) && !secret.IsPlain(f.Value) {
				p.Report(r, f.Value, "key %s holds a secret, which whoever reads ConfigMaps can see", f.Key).Fix("move it to a Secret")
				p.Conceal(f.Value)
			}
		}
	}
}

func hostNamespaces(p *linting.Pass, w pod) {
	for _, key := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		if v := w.Spec.Get(key); v.True() {
			p.Report(w.Resource, v, "%s removes the isolation between the pod and its node", key).Set(v, false)
		}
	}
}

// nodeFolders hold the node's credentials, its configuration or its runtime's socket.
var nodeFolders = []string{"/", "/etc", "/root", "/run", "/var/run", "/etc/kubernetes", "/var/lib/kubelet"}

func hostPaths(p *linting.Pass, w pod) {
	for _, volume := range w.Spec.Get("volumes").Items() {
		v := volume.Get("hostPath", "path")
		if dir := path.Clean(v.Str()); strings.HasSuffix(dir, ".sock") || slices.Contains(nodeFolders, dir) {
			p.Report(w.Resource, v, "hostPath %s gives the pod control of its node", v)
		}
	}
}

func capabilities(p *linting.Pass, w pod, c value.Value) {
	for _, v := range c.Get("securityContext", "capabilities", "add").Items() {
		if linting.Is(v, "ALL", "SYS_ADMIN", "CAP_SYS_ADMIN", "SYS_MODULE", "CAP_SYS_MODULE") {
			p.Report(w.Resource, v, "container %s adds the capability %s, which lets it escape to the node", c.Get("name"), v)
		}
	}
}

// nobody is the ID of the user that has no rights, on most images.
const nobody = 65534

func root(p *linting.Pass, w pod, c value.Value) {
	if user := linting.Or(c.Get("securityContext", "runAsUser"), w.Spec.Get("securityContext", "runAsUser")); linting.Is(user, "0") {
		p.Report(w.Resource, user, "container %s runs as root", c.Get("name")).Fix("give runAsUser another ID").Set(user, nobody)
	}
}

func memoryLimit(p *linting.Pass, w pod, c value.Value) {
	held := slices.ContainsFunc(w.Holds, func(h plan.Hold) bool { return strings.Contains(h.Path.String(), "resources") })
	limited := c.Get("resources", "limits", "memory").Defined() || w.Spec.Get("resources", "limits", "memory").Defined()
	isInit := !has(w.Spec.Get("containers"), "name", c.Get("name"))
	if !held && !limited && !isInit {
		p.Report(w.Resource, linting.Or(c.Get("resources"), c), "container %s has no memory limit, so a leak can starve its node",
			c.Get("name")).
			Fix("set resources.limits.memory").
			Set(c, linting.Or(c.Get("resources", "requests", "memory"), value.String("512Mi")).Any(), "resources", "limits", "memory")
	}
}

func requestsOverLimits(p *linting.Pass, w pod, c value.Value) {
	for _, f := range c.Get("resources", "requests").Fields() {
		most := c.Get("resources", "limits", f.Key)
		request, badRequest := resource.ParseQuantity(f.Value.Text())
		limit, badLimit := resource.ParseQuantity(most.Text())
		if badRequest == nil && badLimit == nil && request.Cmp(limit) > 0 {
			p.Report(w.Resource, f.Value, "container %s requests %s of %s, above its limit of %s", c.Get("name"), f.Value, f.Key, most).
				Set(most, f.Value.Any())
		}
	}
}

func ownSelector(p *linting.Pass, w pod) {
	selector := w.Body.Get("spec", "selector")
	if !relate.Selects(selector, w.Labels) && !w.Held("spec.template.metadata.labels") {
		p.Report(w.Resource, linting.Or(selector.Get("matchLabels"), selector),
			"the selector does not match the labels of the pod template, so the API server rejects it")
	}
}

func mountsAndProbes(p *linting.Pass, w pod, c value.Value) {
	for _, mount := range c.Get("volumeMounts").Items() {
		name := mount.Get("name")
		claimed := slices.ContainsFunc(w.Body.Get("spec", "volumeClaimTemplates").Items(), func(claim value.Value) bool {
			return value.Equal(claim.Get("metadata", "name"), name)
		})
		if !claimed && !has(w.Spec.Get("volumes"), "name", name) && !w.Held("spec.template.spec.volumes") {
			p.Report(w.Resource, name, "container %s mounts the volume %s, which the pod does not have", c.Get("name"), name)
		}
	}
	for _, probe := range []string{"startupProbe", "readinessProbe", "livenessProbe"} {
		port := linting.Or(c.Get(probe, "httpGet", "port"), c.Get(probe, "tcpSocket", "port"))
		if strings.Trim(port.Str(), "0123456789") != "" && !has(c.Get("ports"), "name", port) {
			p.Report(w.Resource, port, "%s uses the port %s, which container %s does not have", probe, port, c.Get("name"))
		}
	}
}
