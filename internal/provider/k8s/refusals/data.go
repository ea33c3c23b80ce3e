package refusals

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// data checks the keys and the size of a ConfigMap or a Secret. encoded is the field whose values are base64.
func (c *checker) data(o value.Value, encoded string) {
	size := 0
	for _, part := range []string{"data", "binaryData", "stringData"} {
		entries := o.Get(part)
		for _, f := range entries.Fields() {
			if !dataKey.allows(f.Key) {
				c.Key(entries, f, "%s", dataKey.rule)
			}
			if part == "binaryData" && o.Get("data", f.Key).Defined() {
				c.Key(entries, f, "is also a key of data")
			}
			text := f.Value.Str()
			valid := true
			if part == encoded {
				text, valid = decodeBase64(text)
			}
			if !valid {
				c.Field(entries, f.Key, "must be base64")
			}
			size += len(text)
		}
	}
	if size > 1<<20 {
		c.In(o, "its data must be at most 1 MiB in all")
	}
}

// secretKeys are the keys that each type of Secret must have.
var secretKeys = map[string][]string{
	"kubernetes.io/tls":              {"tls.crt", "tls.key"},
	"kubernetes.io/dockerconfigjson": {".dockerconfigjson"},
	"kubernetes.io/dockercfg":        {".dockercfg"},
	"kubernetes.io/ssh-auth":         {"ssh-privatekey"},
}

func (c *checker) secret(o value.Value) {
	c.data(o, "data")
	holds := func(key string) bool { return o.Get("data", key).Defined() || o.Get("stringData", key).Defined() }
	kind := o.Get("type").Str()
	for _, key := range secretKeys[kind] {
		if !holds(key) {
			c.missing(o, "type", "%s needs the key %s", kind, key)
		}
	}
	switch kind {
	case "kubernetes.io/basic-auth":
		if !holds("username") && !holds("password") {
			c.missing(o, "type", "%s needs the key username or password", kind)
		}
	case "kubernetes.io/service-account-token":
		if !given(o.Get("metadata", "annotations", "kubernetes.io/service-account.name")) {
			c.missing(o, "type", "%s needs the annotation kubernetes.io/service-account.name", kind)
		}
	case "kubernetes.io/dockerconfigjson":
		const key = ".dockerconfigjson"
		if text, ok := o.Get("stringData", key).Data.(string); ok && !json.Valid([]byte(text)) {
			c.Field(o.Get("stringData"), key, "must be JSON")
		} else if text, ok := decodeBase64(o.Get("data", key).Str()); ok && text != "" && !json.Valid([]byte(text)) {
			c.Field(o.Get("data"), key, "must be JSON, in base64")
		}
	}
}

func (c *checker) accessModes(spec value.Value) {
	c.require(spec, "accessModes")
	if modes := spec.Get("accessModes").Strings(); len(modes) > 1 && slices.Contains(modes, "ReadWriteOncePod") {
		c.Field(spec, "accessModes", "cannot hold another mode beside ReadWriteOncePod")
	}
}

func (c *checker) claim(spec value.Value) {
	c.accessModes(spec)
	c.text(spec, "storageClassName", &subdomain)
	c.selector(spec.Get("selector"))
	requests := spec.Get("resources", "requests")
	if !given(requests.Get("storage")) {
		c.missing(spec, "resources", "needs requests.storage")
	} else if q := quantityOf(requests.Get("storage")); q != nil && q.Sign() <= 0 {
		c.Field(requests, "storage", "must be above 0")
	}
}

func (c *checker) limitRange(spec value.Value) {
	rising := []string{"min", "defaultRequest", "default", "max"}
	c.Unique(spec.Get("limits"), "type")
	for _, limit := range spec.Get("limits").Items() {
		for i, key := range rising {
			for _, f := range limit.Get(key).Fields() {
				later := rising[i+1:]
				if at := slices.IndexFunc(later, func(other string) bool { return exceeds(f.Value, limit.Get(other, f.Key)) }); at >= 0 {
					c.Field(limit.Get(key), f.Key, "is above that of %s", later[at])
				}
			}
		}
	}
}

func (c *checker) role(o value.Value, namespaced bool) {
	for _, rule := range o.Get("rules").Items() {
		c.require(rule, "verbs")
		switch {
		case rule.Get("nonResourceURLs").Empty():
			c.require(rule, "resources")
			if rule.Get("apiGroups").Empty() {
				c.missing(rule, "apiGroups", `is required: the core group is [""]`)
			}
		case namespaced:
			c.forbid(rule, "nonResourceURLs", "in a Role, only in a ClusterRole")
		default:
			c.Exclusive(rule, filled, "resources", "nonResourceURLs")
		}
	}
}

const rbacGroup = "rbac.authorization.k8s.io"

func (c *checker) binding(o value.Value, namespaced bool) {
	role := o.Get("roleRef")
	c.oneOf(role, "apiGroup", rbacGroup)
	if namespaced {
		c.oneOf(role, "kind", "Role", "ClusterRole")
	} else {
		c.oneOf(role, "kind", "ClusterRole")
	}
	for _, subject := range o.Get("subjects").Items() {
		c.oneOf(subject, "kind", "ServiceAccount", "User", "Group")
		if subject.Get("kind").Str() != "ServiceAccount" {
			c.oneOf(subject, "apiGroup", rbacGroup)
			continue
		}
		c.text(subject, "name", &subdomain)
		c.forbid(subject, "apiGroup", "for a ServiceAccount")
		if !namespaced {
			c.require(subject, "namespace")
		}
	}
}

func (c *checker) definition(o value.Value) {
	spec := o.Get("spec")
	if o.Get("apiVersion").Str() != "apiextensions.k8s.io/v1" {
		return
	}
	group := spec.Get("group").Str()
	if o.Get("metadata", "name").Str() != spec.Get("names", "plural").Str()+"."+group {
		c.missing(o.Get("metadata"), "name", "must be spec.names.plural, a dot, and spec.group")
	}
	if group != "" && !strings.Contains(group, ".") {
		c.Field(spec, "group", "must be a domain with at least one dot")
	}
	c.oneOf(spec, "scope", "Namespaced", "Cluster")
	c.Unique(spec.Get("versions"), "name")
	stored := 0
	for _, version := range spec.Get("versions").Items() {
		c.require(version, "schema")
		if version.Get("storage").True() {
			stored++
		}
	}
	if stored != 1 {
		c.missing(spec, "versions", "must have exactly one with storage: true")
	}
}
