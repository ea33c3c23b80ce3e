// Package refusals finds what the API server would refuse in an object that fits its schema.
//
// The server's own validation lives in kubernetes/kubernetes, which cannot be imported. These
// rules restate its everyday part, on apimachinery's validators. The package's test sends each
// case to a real server too, and fails where the two disagree, either way.
//
// The checks run on every object of every build, so what is right must cost little: none allocates
// until it has found something, and a plain name passes without a regular expression.
package refusals

import (
	"math"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/mistake"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

type checker struct {
	mistake.Log
	// partial says that a field is held elsewhere, so that what seems to be missing may not be.
	partial bool
}

// Check returns a warning for each mistake in r.
func Check(r *lexicon.Resource) source.Diagnostics {
	c := checker{Log: mistake.Log{Subject: r.Name, Root: r.Body, Span: r.Span}}
	c.partial = slices.ContainsFunc(r.Holds, func(h plan.Hold) bool { return h.Path.Last() != "replicas" })
	kind := object.KindOf(r.Body)
	c.metadata(r.Body.Get("metadata"), kind)
	if builtIn(kind) {
		c.body(kind.Kind, r.Body)
	}
	return c.Found
}

func builtIn(kind object.GroupKind) bool {
	switch kind.Group {
	case "", "apps", "batch", "autoscaling", "policy", rbacGroup:
		return true
	}
	// A longer group, such as gateway.networking.k8s.io, comes from a CRD.
	return strings.HasSuffix(kind.Group, ".k8s.io") && strings.Count(kind.Group, ".") == 2
}

func (c *checker) body(kind string, o value.Value) {
	spec := o.Get("spec")
	switch kind {
	case "Pod":
		c.pod(spec, value.Value{})
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet":
		c.require(o, "spec")
		c.workload(kind, spec)
	case "Job":
		c.job(spec)
	case "CronJob":
		c.cronJob(spec)
	case "HorizontalPodAutoscaler":
		c.autoscaler(spec)
	case "PodDisruptionBudget":
		c.disruptionBudget(spec)
	case "Service":
		c.require(o, "spec")
		c.service(spec)
	case "Ingress":
		c.ingress(spec)
	case "NetworkPolicy":
		c.networkPolicy(spec)
	case "ConfigMap":
		c.data(o, "binaryData")
	case "Secret":
		c.secret(o)
	case "PersistentVolumeClaim":
		c.claim(spec)
	case "PersistentVolume":
		c.accessModes(spec)
		c.require(spec, "capacity")
	case "Role", "ClusterRole":
		c.role(o, kind == "Role")
	case "RoleBinding", "ClusterRoleBinding":
		c.binding(o, kind == "RoleBinding")
	case "LimitRange":
		c.limitRange(spec)
	case "PriorityClass":
		c.between(o, "value", math.MinInt32, 1_000_000_000)
	case "CustomResourceDefinition":
		c.definition(o)
	}
}

// given is false for what the server reads as a field's zero value.
func given(v value.Value) bool { return !v.Nullish() && v.Data != "" }

func filled(v value.Value) bool { return !v.Empty() && v.Data != "" }

// missing reports something that holder lacks, unless it may be held elsewhere.
func (c *checker) missing(holder value.Value, key, format string, args ...any) {
	if !c.partial && holder.Container() {
		c.Field(holder, key, format, args...)
	}
}

func (c *checker) require(holder value.Value, key string) {
	if !filled(holder.Get(key)) {
		c.missing(holder, key, "is required")
	}
}

func (c *checker) exactlyOne(holder value.Value, keys ...string) {
	if holder.Container() && c.Exclusive(holder, given, keys...) == 0 && !c.partial {
		c.In(holder, "needs one of %s", strings.Join(keys, ", "))
	}
}

func (c *checker) forbid(holder value.Value, key, why string) {
	if given(holder.Get(key)) {
		c.Field(holder, key, "cannot be set %s", why)
	}
}

func (c *checker) oneOf(holder value.Value, key string, allowed ...string) {
	if text := holder.Get(key).Str(); text != "" && !slices.Contains(allowed, text) {
		c.Field(holder, key, "must be one of %s", strings.Join(allowed, ", "))
	}
}

func (c *checker) between(holder value.Value, key string, least, most int) {
	if n, ok := holder.Get(key).Data.(float64); ok && (n < float64(least) || n > float64(most)) {
		c.Field(holder, key, "must be between %d and %d", least, most)
	}
}

func (c *checker) atLeast(holder value.Value, least int, keys ...string) {
	for _, key := range keys {
		if n, ok := holder.Get(key).Data.(float64); ok && n < float64(least) {
			c.Field(holder, key, "must be at least %d", least)
		}
	}
}

func has(list value.Value, key string, want value.Value) bool {
	return slices.ContainsFunc(list.Items(), func(item value.Value) bool { return value.Equal(item.Get(key), want) })
}
