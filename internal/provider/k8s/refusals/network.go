package refusals

import (
	"cmp"
	"net/netip"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// The range of node ports is a setting of the server, which few clusters change.
const (
	firstNodePort = 30000
	lastNodePort  = 32767
)

func (c *checker) service(spec value.Value) {
	kind := cmp.Or(spec.Get("type").Str(), "ClusterIP")
	onNodes := kind == "NodePort" || kind == "LoadBalancer"
	address := spec.Get("clusterIP").Str()
	c.labels(spec.Get("selector"))
	switch {
	case kind == "ExternalName":
		c.require(spec, "externalName")
		if name := strings.TrimSuffix(spec.Get("externalName").Str(), "."); name != "" && !subdomain.allows(name) {
			c.Field(spec, "externalName", "%s", subdomain.rule)
		}
		c.forbid(spec, "clusterIP", "with the type ExternalName")
	case address == "None" && onNodes:
		c.Field(spec, "clusterIP", "cannot be None with the type %s", kind)
	case address == "None":
	case address != "" && !isAddress(address):
		c.Field(spec, "clusterIP", "must be an IP address, or None")
	default:
		c.require(spec, "ports")
	}
	c.servicePorts(spec.Get("ports"), onNodes)
	if !onNodes && spec.Get("externalIPs").Empty() {
		c.forbid(spec, "externalTrafficPolicy", "on a Service that cannot be reached from outside")
	}
	for i, external := range spec.Get("externalIPs").Items() {
		if !isAddress(external.Str()) {
			c.Item(spec.Get("externalIPs"), i, "must be an IP address")
		}
	}
	ranges := spec.Get("loadBalancerSourceRanges")
	for i, block := range ranges.Items() {
		if _, err := netip.ParsePrefix(strings.TrimSpace(block.Str())); err != nil {
			c.Item(ranges, i, mustBeCIDR)
		}
	}
	if kind != "LoadBalancer" {
		const why = "unless the type is LoadBalancer"
		c.forbid(spec, "loadBalancerClass", why)
		c.forbid(spec, "allocateLoadBalancerNodePorts", why)
		if filled(ranges) {
			c.forbid(spec, "loadBalancerSourceRanges", why)
		}
	}
	c.between(spec.Get("sessionAffinityConfig", "clientIP"), "timeoutSeconds", 1, 86400)
}

const mustBeCIDR = "must be a range of addresses, such as 10.0.0.0/16"

func (c *checker) servicePorts(ports value.Value, onNodes bool) {
	c.Unique(ports, "name")
	c.uniquePorts(ports.Items(), "port")
	c.uniquePorts(ports.Items(), "nodePort")
	for _, port := range ports.Items() {
		if len(ports.Items()) > 1 && !given(port.Get("name")) {
			c.missing(port, "name", "is required in a Service with several ports")
		}
		c.text(port, "name", &dnsLabel)
		c.port(port, "port")
		c.optionalPort(port, "targetPort")
		c.oneOf(port, "protocol", "TCP", "UDP", "SCTP")
		switch {
		case port.Get("nodePort").Num() == 0:
		case onNodes:
			c.between(port, "nodePort", firstNodePort, lastNodePort)
		default:
			c.forbid(port, "nodePort", "unless the type is NodePort or LoadBalancer")
		}
	}
}

func hostFormat(host string) *format {
	if strings.Contains(host, "*") {
		return &wildcard
	}
	return &subdomain
}

func (c *checker) ingress(spec value.Value) {
	if spec.Get("rules").Empty() && !spec.Get("defaultBackend").Defined() && !spec.Get("backend").Defined() {
		c.missing(spec, "rules", "is required where there is no defaultBackend")
	}
	c.text(spec, "ingressClassName", &subdomain)
	c.backend(spec.Get("defaultBackend"))
	for _, rule := range spec.Get("rules").Items() {
		host := rule.Get("host").Str()
		if isAddress(host) {
			c.Field(rule, "host", "must be a name, not an IP address")
		} else {
			c.text(rule, "host", hostFormat(host))
		}
		c.require(rule.Get("http"), "paths")
		for _, route := range rule.Get("http", "paths").Items() {
			c.route(route)
		}
	}
	for _, tls := range spec.Get("tls").Items() {
		c.text(tls, "secretName", &subdomain)
		for i, host := range tls.Get("hosts").Items() {
			if f := hostFormat(host.Str()); !f.allows(host.Str()) {
				c.Item(tls.Get("hosts"), i, "%s", f.rule)
			}
		}
	}
}

func (c *checker) route(route value.Value) {
	path := route.Get("path").Str()
	kind := route.Get("pathType").Str()
	matchedByServer := kind == "Exact" || kind == "Prefix"
	switch {
	case path == "" && !matchedByServer:
	case !strings.HasPrefix(path, "/"):
		c.Field(route, "path", `must start with "/"`)
	case matchedByServer && (strings.Contains(path, "//") || strings.Contains(path+"/", "/./") || leadsUp(path)):
		c.Field(route, "path", `must not hold "//", "/./" or "/../"`)
	}
	if kind != "" { // older versions of Ingress have another backend
		c.backend(route.Get("backend"))
	}
}

func (c *checker) backend(backend value.Value) {
	c.exactlyOne(backend, "service", "resource")
	service := backend.Get("service")
	c.text(service, "name", &serviceName)
	c.require(service, "port")
	if port := service.Get("port"); filled(port) {
		c.exactlyOne(port, "name", "number")
		c.port(port, "name")
		c.port(port, "number")
	}
}

func (c *checker) networkPolicy(spec value.Value) {
	c.selector(spec.Get("podSelector"))
	for _, direction := range [][2]string{{"ingress", "from"}, {"egress", "to"}} {
		for _, rule := range spec.Get(direction[0]).Items() {
			for _, peer := range rule.Get(direction[1]).Items() {
				c.peer(peer)
			}
			for _, port := range rule.Get("ports").Items() {
				c.port(port, "port")
				c.port(port, "endPort")
				start, isNumber := port.Get("port").Data.(float64)
				if end := port.Get("endPort"); end.Defined() && (!isNumber || end.Num() < start) {
					c.Field(port, "endPort", "needs a port that is a number, and not above it")
				}
			}
		}
	}
}

func (c *checker) peer(peer value.Value) {
	c.selector(peer.Get("podSelector"))
	c.selector(peer.Get("namespaceSelector"))
	selects := given(peer.Get("podSelector")) || given(peer.Get("namespaceSelector"))
	block := peer.Get("ipBlock")
	switch {
	case !block.Container() && !selects:
		c.In(peer, "needs a podSelector, a namespaceSelector or an ipBlock")
	case !block.Container():
	case selects:
		c.forbid(peer, "ipBlock", "in one peer with a selector")
	default:
		c.addressBlock(block)
	}
}

func (c *checker) addressBlock(block value.Value) {
	outer, err := netip.ParsePrefix(block.Get("cidr").Str())
	if err != nil {
		c.Field(block, "cidr", mustBeCIDR)
		return
	}
	for i, except := range block.Get("except").Items() {
		if inner, err := netip.ParsePrefix(except.Str()); err != nil || inner.Bits() <= outer.Bits() || !outer.Contains(inner.Addr()) {
			c.Item(block.Get("except"), i, "must be a smaller range within cidr")
		}
	}
}
