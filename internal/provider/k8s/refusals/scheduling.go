package refusals

import "github.com/cantor-iac/cantor/internal/lang/value"

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

func (c *checker) scheduling(pod value.Value) {
	c.labels(pod.Get("nodeSelector"))
	for _, toleration := range pod.Get("tolerations").Items() {
		c.toleration(toleration)
	}
	for _, spread := range pod.Get("topologySpreadConstraints").Items() {
		c.atLeast(spread, 1, "maxSkew", "minDomains")
		c.require(spread, "topologyKey")
		c.selector(spread.Get("labelSelector"))
		if spread.Get("whenUnsatisfiable").Str() == "ScheduleAnyway" {
			c.forbid(spread, "minDomains", "with ScheduleAnyway")
		}
	}
	for _, affinity := range pod.Get("affinity").Fields() {
		for _, preferred := range affinity.Value.Get(preferredTerms).Items() {
			c.between(preferred, "weight", 1, 100)
			c.nodeTerm(preferred.Get("preference"))
			c.podTerm(preferred.Get("podAffinityTerm"))
		}
		required := affinity.Value.Get(requiredTerms)
		for _, term := range required.Items() {
			c.podTerm(term)
		}
		if required.Object() != nil {
			c.require(required, "nodeSelectorTerms")
		}
		for _, term := range required.Get("nodeSelectorTerms").Items() {
			c.nodeTerm(term)
		}
	}
}

func (c *checker) toleration(toleration value.Value) {
	c.text(toleration, "key", &labelKey)
	c.text(toleration, "value", &labelValue)
	if toleration.Get("operator").Str() == "Exists" {
		c.forbid(toleration, "value", "with the operator Exists")
	} else if !given(toleration.Get("key")) {
		c.missing(toleration, "operator", "must be Exists where there is no key")
	}
	if toleration.Get("effect").Str() != "NoExecute" {
		c.forbid(toleration, "tolerationSeconds", "unless the effect is NoExecute")
	}
}

func (c *checker) nodeTerm(term value.Value) {
	for _, expression := range term.Get("matchExpressions").Items() {
		c.requirement(expression)
	}
}

func (c *checker) podTerm(term value.Value) {
	c.selector(term.Get("labelSelector"))
	c.require(term, "topologyKey")
	c.text(term, "topologyKey", &labelKey)
}
