package refusals

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // the verdict on a time zone must not depend on the machine

	"github.com/robfig/cron/v3"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

func (c *checker) template(spec value.Value) {
	c.labelsAndAnnotations(spec.Get("template", "metadata"))
	c.require(spec.Get("template"), "spec")
	c.pod(spec.Get("template", "spec"), spec.Get("volumeClaimTemplates"))
}

func (c *checker) workload(kind string, spec value.Value) {
	c.atLeast(spec, 0, "replicas", "minReadySeconds", "revisionHistoryLimit")
	c.template(spec)
	selector := spec.Get("selector")
	c.selector(selector)
	switch {
	case selector.Get("matchLabels").Empty() && selector.Get("matchExpressions").Empty():
		c.missing(spec, "selector", "must not be empty")
	case !relate.Selects(selector, spec.Get("template", "metadata", "labels")):
		key := "matchLabels"
		if !selector.Get(key).Defined() {
			key = "matchExpressions"
		}
		c.missing(selector, key, "does not match the labels of the pod template")
	}
	pod := spec.Get("template", "spec")
	if policy := pod.Get("restartPolicy").Str(); policy == "Never" || policy == "OnFailure" {
		c.Field(pod, "restartPolicy", "must be Always in a %s", kind)
	}
	if pod.Get("activeDeadlineSeconds").Defined() {
		c.Field(pod, "activeDeadlineSeconds", "cannot be set in a %s", kind)
	}
	switch kind {
	case "Deployment":
		c.rollout(spec.Get("strategy"), true)
		const usualDeadline = 600
		deadline := cmp.Or(spec.Get("progressDeadlineSeconds").Num(), usualDeadline)
		if spec.Get("minReadySeconds").Num() >= deadline {
			c.Field(spec, "minReadySeconds", "must be below progressDeadlineSeconds")
		}
	case "DaemonSet":
		c.daemonRollout(spec.Get("updateStrategy"))
	case "StatefulSet":
		c.text(spec, "serviceName", &dnsLabel)
		c.rollout(spec.Get("updateStrategy"), false)
		c.atLeast(spec.Get("updateStrategy", "rollingUpdate"), 0, "partition")
		for _, claim := range spec.Get("volumeClaimTemplates").Items() {
			c.claim(claim.Get("spec"))
		}
	}
}

func isZero(v value.Value) bool { return v.Data == 0.0 || v.Data == "0%" }

func (c *checker) rollout(strategy value.Value, surges bool) {
	rolling := strategy.Get("rollingUpdate")
	if !rolling.Container() {
		return
	}
	if kind := strategy.Get("type").Str(); kind != "" && kind != "RollingUpdate" {
		c.forbid(strategy, "rollingUpdate", "with the type "+kind)
		return
	}
	c.share(rolling, "maxUnavailable", 100)
	c.share(rolling, "maxSurge", math.MaxInt32)
	if surges && isZero(rolling.Get("maxSurge")) && isZero(rolling.Get("maxUnavailable")) {
		c.Field(rolling, "maxUnavailable", "cannot be 0 when maxSurge is 0")
	}
}

// daemonRollout differs in its defaults, 0 and 1, and in that exactly one of the two must be 0.
func (c *checker) daemonRollout(strategy value.Value) {
	rolling := strategy.Get("rollingUpdate")
	if !rolling.Container() || strategy.Get("type").Str() == "OnDelete" {
		return
	}
	c.share(rolling, "maxUnavailable", 100)
	c.share(rolling, "maxSurge", 100)
	surges := given(rolling.Get("maxSurge")) && !isZero(rolling.Get("maxSurge"))
	if surges != isZero(rolling.Get("maxUnavailable")) {
		c.In(rolling, "needs exactly one of maxSurge and maxUnavailable to be 0")
	}
}

// share checks a count of pods, or a percentage of them.
func (c *checker) share(holder value.Value, key string, mostPercent int) {
	c.atLeast(holder, 0, key)
	text, isText := holder.Get(key).Data.(string)
	if !isText {
		return
	}
	digits, isPercent := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseUint(digits, 10, 31)
	switch {
	case !isPercent || err != nil:
		c.Field(holder, key, `must be a number without quotes, or a percentage such as "25%%"`)
	case int(percent) > mostPercent:
		c.Field(holder, key, "must be at most %d%%", mostPercent)
	}
}

func (c *checker) job(spec value.Value) {
	c.template(spec)
	c.atLeast(spec, 0, "parallelism", "completions", "backoffLimit", "ttlSecondsAfterFinished", "activeDeadlineSeconds")
	pod := spec.Get("template", "spec")
	policy := pod.Get("restartPolicy").Str()
	if policy == "" || policy == "Always" {
		c.missing(pod, "restartPolicy", "must be Never or OnFailure in a Job")
	}
	if policy == "OnFailure" {
		c.forbid(spec, "podFailurePolicy", "with the restartPolicy OnFailure")
	}
	// With neither, both are 1.
	if spec.Get("completionMode").Str() == "Indexed" && spec.Get("parallelism").Defined() && !spec.Get("completions").Defined() {
		c.missing(spec, "completions", "is required in an Indexed Job")
	}
	if filled(spec.Get("selector", "matchLabels")) && !spec.Get("manualSelector").True() {
		c.forbid(spec, "selector", "without manualSelector: a Job's is generated")
	}
}

func (c *checker) cronJob(spec value.Value) {
	c.job(spec.Get("jobTemplate", "spec"))
	c.atLeast(spec, 0, "startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit")
	if schedule, ok := spec.Get("schedule").Data.(string); ok {
		if strings.Contains(schedule, "TZ") {
			c.Field(spec, "schedule", "cannot name a time zone: set timeZone")
		} else if _, err := cron.ParseStandard(schedule); err != nil { // the server's own parser
			c.Field(spec, "schedule", "must be five fields within their ranges (minute, hour, day, month, weekday), or a word such as @daily")
		}
	}
	if zone, ok := spec.Get("timeZone").Data.(string); ok {
		if _, err := time.LoadLocation(zone); err != nil || zone == "" || strings.EqualFold(zone, "Local") {
			c.Field(spec, "timeZone", "must be a zone of the tz database, such as Europe/Paris")
		}
	}
}

var metricSources = map[string]string{
	"Resource": "resource", "ContainerResource": "containerResource", "Pods": "pods", "Object": "object", "External": "external",
}

func (c *checker) autoscaler(spec value.Value) {
	c.atLeast(spec, 1, "minReplicas", "maxReplicas", "targetCPUUtilizationPercentage")
	if most := spec.Get("maxReplicas").Num(); most >= 1 && spec.Get("minReplicas").Num() > most {
		c.Field(spec, "minReplicas", "is above maxReplicas")
	}
	for _, metric := range spec.Get("metrics").Items() {
		c.oneOf(metric, "type", "Resource", "ContainerResource", "Pods", "Object", "External")
		key, known := metricSources[metric.Get("type").Str()]
		if !known {
			continue
		}
		c.require(metric, key)
		target := metric.Get(key, "target")
		c.oneOf(target, "type", "Utilization", "Value", "AverageValue")
		c.atLeast(target, 1, "averageUtilization")
		switch key {
		case "resource", "containerResource":
			c.exactlyOne(target, "averageUtilization", "averageValue")
		case "external":
			c.exactlyOne(target, "value", "averageValue")
		case "pods":
			c.require(target, "averageValue")
		}
	}
	for _, direction := range spec.Get("behavior").Fields() {
		c.between(direction.Value, "stabilizationWindowSeconds", 0, 3600)
		for _, policy := range direction.Value.Get("policies").Items() {
			c.oneOf(policy, "type", "Pods", "Percent")
			c.between(policy, "periodSeconds", 1, 1800)
			c.atLeast(policy, 1, "value")
		}
	}
}

func (c *checker) disruptionBudget(spec value.Value) {
	c.Exclusive(spec, given, "minAvailable", "maxUnavailable")
	c.share(spec, "minAvailable", 100)
	c.share(spec, "maxUnavailable", 100)
	c.selector(spec.Get("selector"))
}
