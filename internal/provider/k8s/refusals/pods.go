package refusals

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// pod checks a pod's spec. claims are a StatefulSet's templates, which add volumes to it.
func (c *checker) pod(spec, claims value.Value) {
	containers := spec.Get("containers")
	inits := spec.Get("initContainers")
	if containers.Defined() && containers.Empty() {
		c.Field(spec, "containers", "must hold at least one container")
	}
	c.Unique(containers, "name")
	c.Unique(inits, "name")
	for _, container := range containers.Items() {
		c.container(container, spec, claims)
	}
	for _, container := range inits.Items() {
		c.container(container, spec, claims)
		c.initContainer(container, containers)
	}
	c.hostPorts(containers)
	c.Unique(spec.Get("volumes"), "name")
	for _, volume := range spec.Get("volumes").Items() {
		c.volume(volume)
	}
	c.text(spec, "serviceAccountName", &subdomain)
	c.text(spec, "priorityClassName", &subdomain)
	c.text(spec, "hostname", &dnsLabel)
	c.text(spec, "subdomain", &dnsLabel)
	c.oneOf(spec, "restartPolicy", "Always", "OnFailure", "Never")
	c.atLeast(spec, 1, "activeDeadlineSeconds")
	if spec.Get("dnsPolicy").Str() == "None" && spec.Get("dnsConfig", "nameservers").Empty() && !c.partial {
		c.Field(spec, "dnsPolicy", "None needs dnsConfig.nameservers")
	}
	if spec.Get("hostPID").True() && spec.Get("shareProcessNamespace").True() {
		c.forbid(spec, "shareProcessNamespace", "together with hostPID")
	}
	for _, alias := range spec.Get("hostAliases").Items() {
		if !isAddress(alias.Get("ip").Str()) {
			c.Field(alias, "ip", "must be an IP address")
		}
	}
	c.security(spec.Get("securityContext"))
	c.scheduling(spec)
}

func (c *checker) container(container, pod, claims value.Value) {
	c.text(container, "name", &dnsLabel)
	c.require(container, "image")
	c.ports(container.Get("ports"), pod.Get("hostNetwork").True())
	c.environment(container)
	c.resources(container.Get("resources"))
	c.mounts(container, pod.Get("volumes"), claims)
	for _, key := range probeKeys {
		if probe := container.Get(key); probe.Container() {
			c.probe(probe, key == "readinessProbe")
		}
	}
	for _, hook := range container.Get("lifecycle").Fields() {
		c.exactlyOne(hook.Value, "exec", "httpGet", "tcpSocket", "sleep")
		c.handler(hook.Value)
	}
	security := container.Get("securityContext")
	c.security(security)
	if security.Get("allowPrivilegeEscalation").Data == false {
		isAdmin := slices.Contains(security.Get("capabilities", "add").Strings(), "CAP_SYS_ADMIN")
		if isAdmin || security.Get("privileged").True() {
			c.Field(security, "allowPrivilegeEscalation", "cannot be false in a container that is privileged or adds CAP_SYS_ADMIN")
		}
	}
}

var probeKeys = []string{"livenessProbe", "readinessProbe", "startupProbe"}

func (c *checker) initContainer(container, others value.Value) {
	if has(others, "name", container.Get("name")) {
		c.Field(container, "name", "is also that of a container")
	}
	if container.Get("restartPolicy").Str() == "Always" {
		return // a sidecar
	}
	const why = "on an init container, unless its restartPolicy is Always"
	c.forbid(container, "lifecycle", why)
	for _, key := range probeKeys {
		c.forbid(container, key, why)
	}
}

func protocolOf(port value.Value) string { return cmp.Or(port.Get("protocol").Str(), "TCP") }

// uniquePorts reports a number that is used twice with one protocol. Server-side apply keys the list by those two.
func (c *checker) uniquePorts(ports []value.Value, key string) {
	for i, port := range ports {
		same := func(earlier value.Value) bool {
			sameAddress := earlier.Get("hostIP").Str() == port.Get("hostIP").Str() || key != "hostPort"
			return earlier.Get(key).Num() == port.Get(key).Num() && protocolOf(earlier) == protocolOf(port) && sameAddress
		}
		const farthest = 256 // keeps a list of thousands from taking their square
		if port.Get(key).Num() != 0 && slices.ContainsFunc(ports[max(0, i-farthest):i], same) {
			c.Field(port, key, "repeats that of an earlier port with the same protocol")
		}
	}
}

func (c *checker) ports(ports value.Value, hostNetwork bool) {
	c.Unique(ports, "name")
	c.uniquePorts(ports.Items(), "containerPort")
	for _, port := range ports.Items() {
		c.text(port, "name", &portName)
		c.port(port, "containerPort")
		c.optionalPort(port, "hostPort")
		c.oneOf(port, "protocol", "TCP", "UDP", "SCTP")
		if host := port.Get("hostPort").Num(); hostNetwork && host != 0 && host != port.Get("containerPort").Num() {
			c.Field(port, "hostPort", "must equal containerPort on the host's network")
		}
	}
}

func (c *checker) hostPorts(containers value.Value) {
	var onHost []value.Value
	for _, container := range containers.Items() {
		for _, port := range container.Get("ports").Items() {
			if port.Get("hostPort").Defined() {
				onHost = append(onHost, port)
			}
		}
	}
	c.uniquePorts(onHost, "hostPort")
}

var variableFields = []string{
	"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.host", "spec.serviceAccountName",
	"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
}

func (c *checker) environment(container value.Value) {
	c.Unique(container.Get("env"), "name") // the server allows it, but server-side apply does not
	for _, variable := range container.Get("env").Items() {
		c.require(variable, "name")
		c.text(variable, "name", &variableName)
		from := variable.Get("valueFrom")
		if !from.Container() {
			continue
		}
		c.Exclusive(variable, given, "value", "valueFrom")
		c.exactlyOne(from, "fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef")
		for _, key := range []string{"configMapKeyRef", "secretKeyRef"} {
			c.require(from.Get(key), "name")
			c.text(from.Get(key), "name", &subdomain)
			c.text(from.Get(key), "key", &dataKey)
		}
		field := from.Get("fieldRef", "fieldPath").Str()
		if !strings.HasPrefix(field, "metadata.labels['") && !strings.HasPrefix(field, "metadata.annotations['") {
			c.oneOf(from.Get("fieldRef"), "fieldPath", variableFields...)
		}
		if reference := from.Get("resourceFieldRef"); !strings.Contains(reference.Get("resource").Str(), ".hugepages-") {
			c.oneOf(reference, "resource",
				"limits.cpu", "limits.memory", "limits.ephemeral-storage", "requests.cpu", "requests.memory", "requests.ephemeral-storage")
		}
	}
	for _, from := range container.Get("envFrom").Items() {
		c.exactlyOne(from, "configMapRef", "secretRef")
		for _, key := range []string{"configMapRef", "secretRef"} {
			c.require(from.Get(key), "name")
			c.text(from.Get(key), "name", &subdomain)
		}
	}
}

func (c *checker) resources(resources value.Value) {
	requests := resources.Get("requests")
	limits := resources.Get("limits")
	c.amounts(requests)
	c.amounts(limits)
	for _, request := range requests.Fields() {
		limit := limits.Get(request.Key)
		// Only the standard resources can be overcommitted.
		exact := isExtended(request.Key) || strings.HasPrefix(request.Key, "hugepages-")
		switch {
		case exceeds(request.Value, limit):
			c.Field(requests, request.Key, "is above its limit")
		case exact && exceeds(limit, request.Value), exact && !limit.Defined() && !c.partial:
			c.Field(requests, request.Key, "needs a limit of the same amount")
		}
	}
}

func isExtended(resource string) bool {
	return strings.Contains(resource, "/") && !strings.Contains(resource, "kubernetes.io/")
}

func (c *checker) amounts(amounts value.Value) {
	for _, f := range amounts.Fields() {
		standard := f.Key == "cpu" || f.Key == "memory" || f.Key == "ephemeral-storage" || strings.HasPrefix(f.Key, "hugepages-")
		switch q := quantityOf(f.Value); {
		case !standard && !strings.Contains(f.Key, "/"):
			c.Key(amounts, f, "is no resource of a container: those are cpu, memory, ephemeral-storage, and names with a domain")
		case q == nil:
		case q.Sign() < 0:
			c.Field(amounts, f.Key, "must not be negative")
		case isExtended(f.Key) && math.Mod(q.AsApproximateFloat64(), 1) != 0:
			c.Field(amounts, f.Key, "must be a whole number")
		}
	}
}

func (c *checker) mounts(container, volumes, claims value.Value) {
	c.Unique(container.Get("volumeMounts"), "mountPath")
	for _, mount := range container.Get("volumeMounts").Items() {
		name := mount.Get("name")
		claimed := slices.ContainsFunc(claims.Items(), func(claim value.Value) bool { return value.Equal(claim.Get("metadata", "name"), name) })
		if !claimed && !has(volumes, "name", name) {
			c.missing(mount, "name", "is not the name of one of the pod's volumes")
		}
		c.require(mount, "mountPath")
		c.Exclusive(mount, given, "subPath", "subPathExpr")
		c.relativePath(mount, "subPath")
		c.relativePath(mount, "subPathExpr")
		if mount.Get("mountPropagation").Str() == "Bidirectional" && !container.Get("securityContext", "privileged").True() {
			c.missing(mount, "mountPropagation", "can be Bidirectional only in a privileged container")
		}
	}
}

func leadsUp(file string) bool { return slices.Contains(strings.Split(file, "/"), "..") }

func (c *checker) relativePath(holder value.Value, key string) {
	if text := holder.Get(key).Str(); text != "" && (path.IsAbs(text) || leadsUp(text)) {
		c.Field(holder, key, `must be a relative path without ".."`)
	}
}

func (c *checker) probe(probe value.Value, readiness bool) {
	c.exactlyOne(probe, "exec", "httpGet", "tcpSocket", "grpc")
	c.handler(probe)
	c.atLeast(probe, 0, "initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold")
	if readiness {
		c.forbid(probe, "terminationGracePeriodSeconds", "on a readiness probe")
	} else if probe.Get("successThreshold").Num() > 1 {
		c.Field(probe, "successThreshold", "must be 1 for a liveness or a startup probe")
	}
}

func (c *checker) handler(handler value.Value) {
	c.require(handler.Get("exec"), "command")
	c.port(handler.Get("httpGet"), "port")
	c.port(handler.Get("tcpSocket"), "port")
	c.port(handler.Get("grpc"), "port")
	c.oneOf(handler.Get("httpGet"), "scheme", "HTTP", "HTTPS")
}

func (c *checker) security(context value.Value) {
	if !context.Container() {
		return
	}
	c.atLeast(context, 0, "runAsUser", "runAsGroup", "fsGroup")
	for _, key := range []string{"seccompProfile", "appArmorProfile"} {
		if profile := context.Get(key); profile.Get("type").Str() == "Localhost" {
			c.require(profile, "localhostProfile")
		} else {
			c.forbid(profile, "localhostProfile", "unless the type is Localhost")
		}
	}
}

func (c *checker) volume(volume value.Value) {
	c.text(volume, "name", &dnsLabel)
	sources := 0
	for _, f := range volume.Fields() {
		if !f.Value.Container() {
			continue
		}
		sources++
		if sources == 2 {
			c.Field(volume, f.Key, "is a second source: a volume has one")
		}
		c.files(f.Value)
	}
	for _, projection := range volume.Get("projected", "sources").Items() {
		for _, f := range projection.Fields() {
			c.files(f.Value)
		}
		c.atLeast(projection.Get("serviceAccountToken"), 600, "expirationSeconds")
	}
	c.require(volume.Get("configMap"), "name")
	c.require(volume.Get("secret"), "secretName")
	c.require(volume.Get("persistentVolumeClaim"), "claimName")
	if leadsUp(volume.Get("hostPath", "path").Str()) {
		c.Field(volume.Get("hostPath"), "path", `must not hold ".."`)
	}
	if claim := volume.Get("ephemeral", "volumeClaimTemplate", "spec"); claim.Defined() {
		c.claim(claim)
	}
}

func (c *checker) files(source value.Value) {
	c.mode(source, "defaultMode")
	for _, item := range source.Get("items").Items() {
		c.mode(item, "mode")
		c.relativePath(item, "path")
	}
}

func (c *checker) mode(holder value.Value, key string) {
	if n := holder.Get(key).Num(); n < 0 || n > 0o777 {
		c.Field(holder, key, "must be at most 511: write a mode in octal, as 0o644 in TypeScript or 0644 in YAML")
	}
}
