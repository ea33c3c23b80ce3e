package workloads

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/workload"
)

// secretKey is the entry of a Secret that holds a cluster secret, which the format gives no key.
const secretKey = "value"

const sigterm = 15

// A pod gathers what the parts of a workload add to its template.
type pod struct {
	*unit
	env, mounts, volumes []value.Value
	claims               []value.Value // the names of named volumes
}

func (p *pod) addEnv(ctx context.Context, peers workload.Directory, offline bool) {
	for i, v := range p.Env {
		entry := object("name", p.text(v.Name, "env", i, "name"))
		switch path := at("env", i, "value"); {
		case v.Literal != nil:
			entry.Object().Set("value", p.verbatim(*v.Literal, append(path, "literal", "value")...))
		case v.FromSecret != nil:
			entry.Object().Set("valueFrom", object("secretKeyRef", object(
				"name", p.text(v.FromSecret.Secret, append(path, "from_secret", "secret")...), "key", p.text(v.FromSecret.Key, append(path, "from_secret", "key")...))))
		default:
			path = append(path, "from_mesh", "ident")
			address, err := v.FromMesh.Resolve(ctx, peers)
			if errors.Is(err, workload.ErrNotDeployed) && offline {
				p.fail(path, "peer %q is not in this build", v.FromMesh.Identity).WithHint("only plan and apply look for peers in the cluster")
			} else if err != nil {
				p.fail(path, "%v", err)
			}
			entry.Object().Set("value", p.computed(value.String(address), path...))
		}
		p.env = append(p.env, entry)
	}
}

var unfitForName = regexp.MustCompile(`[^a-z0-9]+`)

// secretName returns the Secret that holds a cluster secret. A name that no Secret can have, such as
// team/api/key, keeps its letters and gains a hash, so that it cannot meet team-api/key.
func secretName(name string) string {
	if name == "" || len(validation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	const longest = 200
	words := unfitForName.ReplaceAllString(strings.ToLower(name), "-")
	sum := sha256.Sum256([]byte(name))
	return strings.TrimPrefix(fmt.Sprintf("%s-%x", strings.Trim(words[:min(len(words), longest)], "-"), sum[:4]), "-")
}

func (p *pod) addSecrets() {
	for i, s := range p.Secrets {
		if s.Cluster == nil {
			p.fail(at("secrets", i, "source"), "a local_file secret cannot be read on Kubernetes").WithHint("put it in a Secret, and write source = { cluster = { name = … } }")
			continue
		}
		name := p.text(*s.Cluster, "secrets", i, "source", "cluster", "name")
		if mapped := secretName(*s.Cluster); mapped != *s.Cluster {
			name = p.computed(value.String(mapped), "secrets", i, "source", "cluster", "name")
		}
		if s.EnvVar != nil {
			p.env = append(p.env, object("name", p.text(*s.EnvVar, "secrets", i, "target", "env_var", "name"),
				"valueFrom", object("secretKeyRef", object("name", name, "key", secretKey))))
			continue
		}
		volume := fmt.Sprint("secret-", i)
		item := object("key", secretKey, "path", secretKey, "mode", number(p.unit, s.File.Mode, "secrets", i, "target", "file", "mode"))
		p.volumes = append(p.volumes, object("name", volume, "secret", object("secretName", name, "items", []value.Value{item})))
		p.mounts = append(p.mounts, object("name", volume, "mountPath", p.text(s.File.Path, "secrets", i, "target", "file", "path"), "subPath", secretKey, "readOnly", true))
	}
}

func (p *pod) addVolumes() {
	claimed := map[string]bool{}
	for i, v := range p.Volumes {
		name := value.String(fmt.Sprint("volume-", i))
		switch path := at("volumes", i, "source"); {
		case v.Bind != nil:
			p.volumes = append(p.volumes, object("name", name, "hostPath", object("path", p.text(*v.Bind, append(path, "bind", "host_path")...))))
		case v.TmpfsMB != nil:
			p.volumes = append(p.volumes, object("name", name, "emptyDir", object("medium", "Memory", "sizeLimit", p.quantity(*v.TmpfsMB, "Mi", append(path, "tmpfs", "size_mb")...))))
		default:
			name = p.computed(value.String(strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(*v.Named))), append(path, "named", "name")...)
			if !claimed[name.Str()] {
				claimed[name.Str()] = true
				p.claims = append(p.claims, name)
			}
		}
		p.mounts = append(p.mounts, object("name", name, "mountPath", p.text(v.Target, "volumes", i, "target"),
			"readOnly", only(v.ReadOnly, p.written(value.Bool(true), "volumes", i, "read_only"))))
	}
}

func (u *unit) resources() value.Value {
	r := u.Resources
	size := func(n *uint32, unit, key string) value.Value {
		if n == nil || *n == 0 {
			return value.Value{}
		}
		return u.quantity(*n, unit, "resources", key)
	}
	request := size(r.MemoryRequestMB, "Mi", "memory_request_mb")
	switch mb := u.MemoryRequestMB(); {
	case r.MemoryMB > 0 && mb > r.MemoryMB:
		u.fail(at("resources"), "the memory request of %d MiB is above the ceiling of %d MiB", mb, r.MemoryMB)
	case request.Defined():
	case mb == r.MemoryMB:
		request = size(&mb, "Mi", "memory_mb")
	default:
		request = u.computed(value.String(fmt.Sprint(mb, "Mi")), "annotations", workload.AnnotationMemoryRequest)
	}
	u.lacks(r.PidsMax != nil, at("resources", "pids_max"), "the node's limit applies")
	requests := object("cpu", size(&r.CPUMillis, "m", "cpu_millis"), "memory", request, "ephemeral-storage", size(r.ScratchFloorMB, "Mi", "scratch_floor_mb"))
	limits := object("cpu", size(r.CPULimitMillis, "m", "cpu_limit_millis"), "memory", size(&r.MemoryMB, "Mi", "memory_mb"),
		"ephemeral-storage", size(r.EphemeralStorageMB, "Mi", "ephemeral_storage_mb"))
	return object("requests", only(!requests.Empty(), requests), "limits", only(!limits.Empty(), limits))
}

func (u *unit) probe() value.Value {
	h := u.Healthcheck
	if h == nil {
		return value.Value{}
	}
	kind := "exec"
	action := object("command", u.arguments(h.Exec, "healthcheck", "probe", "exec", "argv"))
	if get := h.HTTPGet; get != nil {
		kind = "httpGet"
		action = object("path", u.text(get.Path, "healthcheck", "probe", "http_get", "path"), "port", number(u, get.Port, "healthcheck", "probe", "http_get", "port"))
		u.lacks(get.ExpectStatus != nil, at("healthcheck", "probe", "http_get", "expect_status"), "any status from 200 to 399 passes")
	} else if h.TCPPort != nil {
		kind = "tcpSocket"
		action = object("port", number(u, *h.TCPPort, "healthcheck", "probe", "tcp_connect", "port"))
	}
	return object(kind, action,
		"initialDelaySeconds", only(h.InitialDelay > 0, u.seconds(h.InitialDelay, 0, "healthcheck", "initial_delay")),
		"periodSeconds", u.seconds(h.Interval, 1, "healthcheck", "interval"),
		"timeoutSeconds", u.seconds(h.Timeout, 1, "healthcheck", "timeout"),
		"failureThreshold", number(u, max(1, h.FailureThreshold), "healthcheck", "failure_threshold"))
}

// privileged reports whether an annotation asks for something that only the tier infra may have.
func (u *unit) privileged(annotation, setting string) bool {
	wanted := u.Annotations[annotation] == setting
	if wanted && u.Tier != workload.InfraTier {
		u.fail(at("annotations", annotation), "%q is allowed only in the tier infra", setting)
	}
	return wanted
}

func (u *unit) securityContext() value.Value {
	context := &value.Object{}
	user, group, _ := strings.Cut(u.User, ":")
	for _, id := range [][2]string{{"runAsUser", user}, {"runAsGroup", group}} {
		n, err := strconv.ParseUint(id[1], 10, 31)
		if err == nil || id[1] == "root" {
			context.Set(id[0], u.computed(value.Number(float64(n)), "user"))
		}
		u.lacks(err != nil && id[1] != "" && id[1] != "root", at("user"), "it takes numeric IDs, so the image's own user is used")
	}
	if u.privileged(workload.AnnotationSandbox, "nested") {
		context.Set("allowPrivilegeEscalation", value.Bool(true))
		context.Set("capabilities", object("add", []any{"SETUID", "SETGID"}))
	}
	return only(len(context.Fields()) > 0, value.Value{Data: context})
}

func (p *pod) container() value.Value {
	probe := p.probe()
	return object("name", p.computed(value.String(p.Name), "name"), "image", p.image(),
		"command", p.arguments(p.Entrypoint, "entrypoint"), "args", p.arguments(p.Command, "command"),
		"workingDir", only(p.Workdir != "", p.text(p.Workdir, "workdir")),
		"ports", p.containerPorts(), "env", p.env, "resources", p.resources(), "volumeMounts", p.mounts,
		"readinessProbe", probe, "livenessProbe", probe, "securityContext", p.securityContext())
}

func (p *pod) template() value.Value {
	if exec := p.Annotations[workload.AnnotationExec]; exec == "native" || exec == "microvm" {
		p.fail(at("annotations", workload.AnnotationExec), "%s execution cannot run on Kubernetes", exec)
	}
	p.lacks(p.StopPolicy.Signal != sigterm, at("stop_policy", "signal"), "the image's STOPSIGNAL is sent, or SIGTERM")
	spec := object("containers", []value.Value{p.container()}, "volumes", p.volumes,
		"terminationGracePeriodSeconds", p.seconds(p.StopPolicy.GracePeriod, 0, "stop_policy", "grace_period"))
	if p.privileged(workload.AnnotationNetwork, "host") {
		spec.Object().Set("hostNetwork", value.Bool(true))
		spec.Object().Set("dnsPolicy", value.String("ClusterFirstWithHostNet"))
	}
	if marker := p.Annotations[workload.AnnotationTaint]; marker != "" {
		carried := []value.Value{object("key", p.computed(value.String(marker), "annotations", workload.AnnotationTaint), "operator", "Exists")}
		terms := object("nodeSelectorTerms", []value.Value{object("matchExpressions", carried)})
		spec.Object().Set("tolerations", value.List(carried...))
		spec.Object().Set("affinity", object("nodeAffinity", object("requiredDuringSchedulingIgnoredDuringExecution", terms)))
	}
	for _, key := range slices.Sorted(maps.Keys(p.Annotations)) {
		steersPlacement := strings.HasPrefix(key, "yah.node-selector") || strings.HasPrefix(key, "yah.placement.")
		isHonoured := key == workload.AnnotationTaint || key == workload.AnnotationMemoryRequest
		p.lacks(steersPlacement && !isHonoured, at("annotations", key), "the pods may run on any node")
	}
	labels := p.labels(true)
	labels.Set(tenantLabel, p.text(p.Tenant, "tenant"))
	labels.Set(namespaceLabel, p.computed(value.String(p.Namespace), "namespace"))
	labels.Set(tierLabel, p.text(p.Tier, "tier"))
	return object("metadata", object("labels", value.Value{Data: labels}), "spec", spec)
}
