package workloads

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/workload"
)

// A manifest is one object of a workload.
type manifest struct {
	class  string
	member string // the end of its entity's name
	props  value.Value
}

func (u *unit) name() value.Value { return u.computed(value.String(u.Name), "name") }

func (u *unit) selector() value.Value { return object(nameLabel, u.name()) }

// labels returns the labels of an object. The workload's own go on what runs it, and on its pods.
func (u *unit) labels(own bool) *value.Object {
	labels := &value.Object{}
	if own {
		labels = u.textMap(u.Labels, "labels")
	}
	labels.Set(nameLabel, u.name())
	labels.Set(identityLabel, u.computed(value.String(u.Expose.Mesh.Identity), "expose", "mesh", "identity"))
	return labels
}

func (u *unit) manifest(class string, name, spec value.Value) manifest {
	runs := runsPods(class)
	metadata := object("name", name, "namespace", only(Namespace(u.Spec) != "", u.computed(value.String(u.Namespace), "namespace")),
		"labels", value.Value{Data: u.labels(runs)},
		"annotations", only(runs && len(u.Annotations) > 0, value.Value{Data: u.textMap(u.Annotations, "annotations")}))
	return manifest{class, class, object("metadata", metadata, "spec", spec)}
}

// runners returns what runs the pod, after the claims that it needs.
func (p *pod) runners(volumeSize value.Value) []manifest {
	claimSpec := object("accessModes", []any{"ReadWriteOnce"}, "resources", object("requests", object("storage", volumeSize)))
	archetype := p.EffectiveArchetype()
	policy := p.RestartPolicy
	var manifests []manifest
	var templates []value.Value
	for _, volume := range p.claims {
		if archetype == workload.Appliance {
			templates = append(templates, object("metadata", object("name", volume), "spec", claimSpec))
			continue
		}
		name := value.String(p.Name + "-" + volume.Str()).From(volume.Origin)
		claim := p.manifest("PersistentVolumeClaim", name, claimSpec)
		claim.member = camel("-"+volume.Str()) + "Claim"
		manifests = append(manifests, claim)
		p.volumes = append(p.volumes, object("name", volume, "persistentVolumeClaim", object("claimName", name)))
	}
	template := p.template()
	replicas := number(p.unit, p.Replicas, "replicas")
	p.lacks(policy.When == workload.RestartOnFailure, at("restart_policy", "on_failure", "backoff"), "the kubelet spaces out restarts in its own way")
	if archetype == workload.Job {
		p.lacks(policy.When == workload.RestartAlways, at("restart_policy"), "a Job is restarted only after a failure")
		restart := "OnFailure"
		limit := only(policy.When == workload.RestartOnFailure, number(p.unit, policy.MaxAttempts, "restart_policy", "on_failure", "max_attempts"))
		if policy.When == workload.RestartNever {
			restart = "Never"
			limit = value.Number(0)
		}
		template.Get("spec").Object().Set("restartPolicy", p.computed(value.String(restart), "restart_policy"))
		return append(manifests, p.manifest("Job", p.name(), object("parallelism", replicas, "backoffLimit", limit, "template", template)))
	}
	p.lacks(policy.When != workload.RestartAlways, at("restart_policy"), "a "+string(archetype)+" is always restarted")
	selector := object("matchLabels", p.selector())
	if archetype == workload.Appliance {
		return append(manifests, p.manifest("StatefulSet", p.name(),
			object("serviceName", p.serviceName(), "replicas", replicas, "selector", selector, "template", template, "volumeClaimTemplates", templates)))
	}
	return append(manifests, p.manifest("Deployment", p.name(), object("replicas", replicas, "selector", selector, "template", template)))
}

func (u *unit) serviceName() value.Value {
	return u.computed(value.String(ServiceName(u.Expose.Mesh.Identity)), "expose", "mesh", "identity")
}

// eachPort visits the mesh ports that have a number.
func (u *unit) eachPort(visit func(name, port value.Value) value.Value) (items []value.Value) {
	names := workload.PortNames(u.Expose.Mesh.Ports)
	for i, p := range u.Expose.Mesh.Ports {
		path := at("expose", "mesh", "ports", i)
		if p.Number != nil && p.Name != nil {
			items = append(items, visit(u.computed(value.String(names[i]), path...), number(u, *p.Number, append(path, "port")...)))
		} else if p.Number != nil {
			items = append(items, visit(u.computed(value.String(names[i]), path...), number(u, *p.Number, path...)))
		}
	}
	return items
}

func (u *unit) containerPorts() []value.Value {
	return u.eachPort(func(name, port value.Value) value.Value {
		// A container's port has stricter rules for its name than a Service's.
		valid := strings.Trim(name.Str(), "0123456789-") != "" && !strings.Contains(name.Str(), "--")
		return object("name", only(valid, name), "containerPort", port)
	})
}

func (u *unit) service() manifest {
	for i, p := range u.Expose.Mesh.Ports {
		u.lacks(p.Number == nil, at("expose", "mesh", "ports", i), "a port without a number is left out")
		if p.Number != nil && *p.Number == 0 {
			u.fail(at("expose", "mesh", "ports", i), "Kubernetes has no port 0")
		}
	}
	ports := u.eachPort(func(name, port value.Value) value.Value {
		return object("name", name, "port", port, "targetPort", port)
	})
	// Without ports it still gives the workload a host name.
	return u.manifest("Service", u.serviceName(), object("clusterIP", only(len(ports) == 0, value.String("None")), "selector", u.selector(), "ports", ports))
}

func (u *unit) networkPolicy() manifest {
	from := func(labels ...any) value.Value {
		return object("namespaceSelector", object(), "podSelector", object("matchLabels", object(labels...)))
	}
	var peers []value.Value
	tenant := u.text(u.Tenant, "tenant")
	tiered := false
	for i, allow := range u.Expose.Mesh.AllowFrom {
		path := at("expose", "mesh", "allow_from", i)
		if other := allow.CrossTenant; other != nil {
			part := func(text, key string) value.Value { return u.text(text, append(path, "cross_tenant", key)...) }
			peers = append(peers, from(tenantLabel, part(other.Tenant, "tenant"), namespaceLabel, part(other.Namespace, "namespace"), nameLabel, part(other.Name, "name")))
		} else {
			peers = append(peers, from(tenantLabel, tenant, tierLabel, u.text(*allow.Tier, append(path, "tier")...)))
			tiered = true
		}
	}
	if !tiered {
		peers = append(peers, from(tenantLabel, tenant))
	}
	rules := []value.Value{object("from", peers)}
	if public := u.Expose.Public; public != nil {
		// The ingress controller is no workload, so the public port is open to all.
		rules = append(rules, object("ports", []value.Value{object("port", number(u, public.Port, "expose", "public", "port"), "protocol", "TCP")}))
	}
	return u.manifest("NetworkPolicy", u.name(), object("podSelector", object("matchLabels", u.selector()), "policyTypes", []any{"Ingress"}, "ingress", rules))
}

func (u *unit) ingress() []manifest {
	u.lacks(u.Expose.Operator != nil, at("expose", "operator"), "the port is not exposed to the tailnet")
	public := u.Expose.Public
	if public == nil {
		return nil
	}
	host := u.text(public.Hostname, "expose", "public", "hostname")
	backend := object("service", object("name", u.serviceName(), "port", object("number", number(u, public.Port, "expose", "public", "port"))))
	rule := object("host", host, "http", object("paths", []value.Value{object("path", "/", "pathType", "Prefix", "backend", backend)}))
	var tls []value.Value
	if u.lacks(public.UserCert == nil, at("expose", "public", "tls"), "with cf_managed the Ingress has no certificate of its own"); public.UserCert != nil {
		tls = append(tls, object("hosts", []value.Value{host}, "secretName", u.text(*public.UserCert, "expose", "public", "tls", "user_cert_ref", "name")))
	}
	return []manifest{u.manifest("Ingress", u.name(), object("rules", []value.Value{rule}, "tls", tls))}
}

// camel turns order-api into orderApi.
func camel(name string) string {
	words := strings.Split(name, "-")
	for i := 1; i < len(words); i++ {
		if words[i] != "" {
			words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
		}
	}
	return strings.Join(words, "")
}
