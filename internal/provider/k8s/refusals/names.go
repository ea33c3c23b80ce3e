package refusals

import (
	"encoding/base64"
	"net/netip"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A format is one of apimachinery's validators, with words for what it asks.
type format struct {
	validate func(string) []string
	// plainUpTo is the length up to which a plain name is sure to pass.
	plainUpTo int
	rule      string
}

var (
	dnsLabel = format{validation.IsDNS1123Label, 63,
		`must be at most 63 lower-case letters, digits and "-", and start and end with a letter or digit`}
	serviceName = format{validation.IsDNS1035Label, 63,
		`must be at most 63 lower-case letters, digits and "-", start with a letter, and end with a letter or digit`}
	subdomain = format{validation.IsDNS1123Subdomain, 253,
		`must be at most 253 lower-case letters, digits, "-" and ".", and start and end with a letter or digit`}
	wildcard = format{validation.IsWildcardDNS1123Subdomain, 0, `must be a host name, in which only the first label may be "*"`}
	labelKey = format{validation.IsQualifiedName, 63,
		`is no valid key: it must be at most 63 letters, digits, "-", "_" and ".", start and end with a letter or digit, ` +
			`and may follow a prefix such as "example.com/"`}
	labelValue = format{validation.IsValidLabelValue, 63,
		`must be at most 63 letters, digits, "-", "_" and ".", and start and end with a letter or digit`}
	portName = format{validation.IsValidPortName, 15,
		`must be a port's name: at most 15 lower-case letters, digits and single "-", with at least one letter`}
	dataKey      = format{validation.IsConfigMapKey, 253, `is no valid key: it must be letters, digits, "-", "_" and "."`}
	variableName = format{validation.IsRelaxedEnvVarName, 253, `must be printable ASCII without "="`}
)

// isPlain reports whether text is lower-case words of letters and digits, joined by single dashes, and starts with a letter.
func isPlain(text string) bool {
	afterDash := true
	for i := range len(text) {
		switch char := text[i]; {
		case char >= 'a' && char <= 'z', i > 0 && char >= '0' && char <= '9':
			afterDash = false
		case char == '-' && !afterDash:
			afterDash = true
		default:
			return false
		}
	}
	return !afterDash
}

// A memo keeps the answers of a slow function. A build asks about the same few keys and quantities again and again.
type memo[K comparable, V any] struct {
	mu      sync.RWMutex
	answers map[K]V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	const most = 4096
	m.mu.RLock()
	answer, known := m.answers[key]
	m.mu.RUnlock()
	if known {
		return answer
	}
	answer = compute()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil || len(m.answers) == most {
		m.answers = map[K]V{}
	}
	m.answers[key] = answer
	return answer
}

type formatted struct {
	format *format
	text   string
}

var verdicts memo[formatted, bool]

func (f *format) allows(text string) bool {
	if len(text) <= f.plainUpTo && isPlain(text) {
		return true
	}
	return verdicts.get(formatted{f, text}, func() bool { return len(f.validate(text)) == 0 })
}

func (c *checker) text(holder value.Value, key string, f *format) {
	if text := holder.Get(key).Str(); text != "" && !f.allows(text) {
		c.Field(holder, key, "%s", f.rule)
	}
}

// nameFormat returns the rule for the names of a kind, or nil if any path segment will do.
func nameFormat(kind object.GroupKind) *format {
	if !builtIn(kind) {
		if strings.HasSuffix(kind.Group, ".openshift.io") {
			return nil // served by an API server of its own
		}
		return &subdomain
	}
	switch kind.Kind {
	case "Namespace", "StatefulSet":
		return &dnsLabel
	case "Service":
		return &serviceName
	case "Pod", "Deployment", "DaemonSet", "ReplicaSet", "Job", "CronJob", "HorizontalPodAutoscaler", "Ingress", "IngressClass",
		"NetworkPolicy", "ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim", "PersistentVolume", "StorageClass",
		"ResourceQuota", "LimitRange", "PriorityClass":
		return &subdomain
	}
	return nil
}

// longestName holds the kinds whose name becomes part of a label of their pods.
var longestName = map[object.GroupKind]int{{Group: "batch", Kind: "Job"}: 63, {Group: "batch", Kind: "CronJob"}: 52}

func (c *checker) metadata(meta value.Value, kind object.GroupKind) {
	if f := nameFormat(kind); f != nil {
		c.text(meta, "name", f)
	}
	if kind.Group == "batch" {
		if most := longestName[kind]; most > 0 && len(meta.Get("name").Str()) > most {
			c.Field(meta, "name", "must be at most %d characters for a %s", most, kind.Kind)
		}
	}
	c.text(meta, "namespace", &dnsLabel)
	c.labelsAndAnnotations(meta)
}

func (c *checker) labelsAndAnnotations(meta value.Value) {
	c.labels(meta.Get("labels"))
	annotations := meta.Get("annotations")
	size := 0
	for _, f := range annotations.Fields() {
		size += len(f.Key) + len(f.Value.Str())
		if !labelKey.allows(strings.ToLower(f.Key)) {
			c.Key(annotations, f, "%s", labelKey.rule)
		}
	}
	if size > 256<<10 {
		c.Field(meta, "annotations", "must be at most 256 KiB in all")
	}
}

func (c *checker) labels(labels value.Value) {
	for _, f := range labels.Fields() {
		if !labelKey.allows(f.Key) {
			c.Key(labels, f, "%s", labelKey.rule)
		}
		if text := f.Value.Str(); text != "" && !labelValue.allows(text) {
			c.Field(labels, f.Key, "%s", labelValue.rule)
		}
	}
}

func (c *checker) selector(selector value.Value) {
	c.labels(selector.Get("matchLabels"))
	for _, expression := range selector.Get("matchExpressions").Items() {
		c.oneOf(expression, "operator", "In", "NotIn", "Exists", "DoesNotExist")
		c.requirement(expression)
	}
}

func (c *checker) requirement(expression value.Value) {
	c.text(expression, "key", &labelKey)
	switch operator := expression.Get("operator").Str(); operator {
	case "In", "NotIn", "Gt", "Lt":
		c.require(expression, "values")
	case "Exists", "DoesNotExist":
		if filled(expression.Get("values")) {
			c.forbid(expression, "values", "with the operator "+operator)
		}
	}
}

// port checks a number or, where the schema allows one, a name.
func (c *checker) port(holder value.Value, key string) {
	c.between(holder, key, 1, 65535)
	text := holder.Get(key).Str()
	if text != "" && strings.Trim(text, "0123456789") == "" {
		c.Field(holder, key, "is a string, and so taken for a port's name: write the number without quotes")
		return
	}
	c.text(holder, key, &portName)
}

// optionalPort is [checker.port] where 0 stands for none.
func (c *checker) optionalPort(holder value.Value, key string) {
	if holder.Get(key).Data != 0.0 {
		c.port(holder, key)
	}
}

func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

var quantities memo[any, *resource.Quantity]

// quantityOf returns nil for what is no quantity. The result must not be changed.
func quantityOf(v value.Value) *resource.Quantity {
	if v.Nullish() || !v.Scalar() {
		return nil
	}
	return quantities.get(v.Data, func() *resource.Quantity {
		const longest = 64 // parsing takes time in proportion to an exponent's value
		text := strings.TrimSpace(v.Text())
		_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
		if len(text) > longest || len(exponent) > 3 {
			return nil
		}
		q, err := resource.ParseQuantity(text)
		if err != nil {
			return nil
		}
		return &q
	})
}

// exceeds reports whether a and b are quantities, and a is the larger.
func exceeds(a, b value.Value) bool {
	x := quantityOf(a)
	y := quantityOf(b)
	if x == nil || y == nil {
		return false
	}
	// Cmp may convert both in place.
	own := x.DeepCopy()
	return own.Cmp(y.DeepCopy()) > 0
}

// Scalar says what is wrong with a value that its schema gives a format, or "".
func Scalar(v value.Value, t *schema.Type) string {
	if t.Format == schema.FormatQuantity && v.Scalar() && quantityOf(v) == nil {
		return "must be a quantity, such as 250m, 1.5 or 512Mi"
	}
	return ""
}

func decodeBase64(text string) (string, bool) {
	bytes, err := base64.StdEncoding.DecodeString(text)
	return string(bytes), err == nil
}
