package drift

import (
	"encoding/base64"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/jsonata"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// scalars judges two scalars that are not equal data.
func (c comparer) scalars(n plan.Node) plan.Verdict {
	declared, live, name := n.Declared.Text(), n.Live.Text(), n.Path.Last()
	switch {
	case declared == live, sameNumber(n):
		return plan.Same
	case masked(declared, live):
		return plan.Unknowable
	case n.Live.Kind() == value.KindBool || n.Declared.Kind() == value.KindBool:
		return same(strings.EqualFold(declared, live))
	case isTag(n.Path) || isEnvironment(n.Path) && c.Type.Secret(n.Path) || c.exact:
		// The user's own text, which no service rewrites.
		return plan.Differs
	case len(live) >= 3 && strings.Trim(live, "*") == "", live == "HIDDEN_DUE_TO_SECURITY_REASONS", live == "" && c.Type.Secret(n.Path):
		return plan.Unknowable
	case strings.EqualFold(declared, live):
		return same(c.foldsCase(n))
	case strings.TrimSpace(declared) == strings.TrimSpace(live), namesARN(declared, live), namesARN(live, declared),
		sameEncoded(declared, live), sameSecret(declared, live), c.qualified(n, declared, live),
		sameAddress(declared, live), sameInstant(n.Declared, n.Live), c.sameYAML(n), c.sameByName(n, name, declared, live),
		sameInOtherNotation(name, declared, live):
		return plan.Same
	case isAlias(name, declared) && !isAlias(name, live):
		return plan.Unknowable
	}
	return plan.Differs
}

// sameByName applies the rules that hold for properties with certain names.
func (c comparer) sameByName(n plan.Node, name, declared, live string) bool {
	switch {
	case strings.HasSuffix(name, "Version"):
		return c.sameVersion(name, declared, live)
	case name == "IpProtocol" || name == "Protocol":
		return protocol(declared) == protocol(live)
	case name == "PublicKeyMaterial":
		// The service puts the name of the key pair in place of the comment.
		a, b := strings.Fields(declared), strings.Fields(live)
		return len(a) > 1 && len(b) > 1 && a[1] == b[1]
	case hasAnySuffix(name, "LogGroupArn", "LogsGroupArn", "LogGroup", "DestinationArn", "LogDestination", "ResourceArn", "LogDestinationConfigs"):
		return strings.Contains(declared, ":log-group:") && strings.TrimSuffix(declared, ":*") == strings.TrimSuffix(live, ":*")
	case isHostName(name) && strings.Contains(declared, "."):
		return hostName(declared) == hostName(live)
	case hasAnySuffix(name, "Path", "Prefix", "Location", "Uri", "URI", "Url", "URL", "Subdirectory", "Directory"):
		return strings.Contains(declared, "://") && strings.TrimSuffix(declared, "/") == strings.TrimSuffix(live, "/") ||
			strings.HasSuffix(name, "irectory") && strings.Trim(declared, "/") == strings.Trim(live, "/")
	case name == "HostedZoneId":
		return strings.TrimPrefix(declared, "/hostedzone/") == strings.TrimPrefix(live, "/hostedzone/")
	case name == "Expires":
		// AppSync rounds it down to the hour.
		return n.Live.Num() == float64(int64(n.Declared.Num())/3600*3600)
	case hasAnySuffix(name, "ScheduleExpression", "Schedule") && strings.HasPrefix(declared, "rate("):
		return rate(declared) > 0 && rate(declared) == rate(live)
	case strings.HasSuffix(c.Type.Name, "ParameterGroup") && len(n.Path) > 1:
		return sameSwitch(declared, live)
	}
	return false
}

// sameEncoded compares a text with its base64 form, and two PEM blocks whatever their line breaks.
func sameEncoded(a, b string) bool {
	if strings.Contains(a, "-----BEGIN ") {
		return strings.Join(strings.Fields(a), "") == strings.Join(strings.Fields(b), "")
	}
	return base64.StdEncoding.EncodeToString([]byte(a)) == b || base64.StdEncoding.EncodeToString([]byte(b)) == a
}

// sameSecret accepts the full ARN of a secret, which ends in six characters of Secrets Manager's own, for its name or partial ARN.
func sameSecret(declared, live string) bool {
	at := len(live) - len("-abcdef")
	return strings.Contains(live, ":secretsmanager:") && live[at] == '-' && (live[:at] == declared || namesARN(declared, live[:at]))
}

// qualified reports whether one side is the other under a scheme, a parent or a
// revision. That is accepted only of what cannot change in place.
func (c comparer) qualified(n plan.Node, declared, live string) bool {
	if declared == "" || !c.Type.Flags(n.Path).Has(schema.CreateOnly) {
		return false
	}
	return live == "" || strings.HasPrefix(live, declared+":") || slices.ContainsFunc([]string{"/", ":", "|"}, func(separator string) bool {
		return strings.HasSuffix(live, separator+declared) || strings.HasSuffix(declared, separator+live)
	})
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// sameNumber compares numbers of which one may be written as text. Two texts
// are the same number only where the schema asks for one: 1.10 is no version 1.1.
func sameNumber(n plan.Node) bool {
	if n.Declared.Kind() == value.KindString && n.Live.Kind() == value.KindString &&
		(n.Type == nil || n.Type.Kind != schema.Number && n.Type.Kind != schema.Integer) {
		return n.Declared.Str()+".0" == n.Live.Str() && !isTag(n.Path) && !isEnvironment(n.Path)
	}
	a, errA := strconv.ParseFloat(n.Declared.Text(), 64)
	b, errB := strconv.ParseFloat(n.Live.Text(), 64)
	// Some services keep fractions in 32 bits.
	return errA == nil && errB == nil && (a == b || a != float64(int64(a)) && float32(a) == float32(b))
}

// sameSwitch compares the ways in which a database parameter is on or off.
func sameSwitch(a, b string) bool {
	state := map[string]int{"on": 1, "true": 1, "1": 1, "off": 2, "false": 2, "0": 2}
	return state[strings.ToLower(a)] != 0 && state[strings.ToLower(a)] == state[strings.ToLower(b)]
}

// foldsCase reports whether letter case has no meaning in the value at n. Services
// fold names and keywords to one case; free text and paths they leave alone.
func (c comparer) foldsCase(n plan.Node) bool {
	name, live := n.Path.Last(), n.Live.Text()
	switch {
	case n.Type != nil && len(n.Type.Enum) > 0, c.Type.Flags(n.Path).Has(schema.CreateOnly):
		return true
	case hasAnySuffix(name, "Type", "Types", "Protocol", "Mode", "Engine", "Window", "Status", "State", "Format", "Method", "Methods", "Headers", "DayOfWeek", "Strategy", "ThumbprintList"),
		hasAnySuffix(name, "Level", "Tier", "Unit", "Algorithm", "Platform", "Architecture", "Direction", "Frequency", "Day", "Days", "Encoding", "Compression"),
		hasAnySuffix(name, "Thumbprint", "Fingerprint", "CountryCode", "HeaderName"):
		return true
	case live != strings.ToLower(live):
		return strings.HasSuffix(n.Path.Pattern(), "Rules.*.Name")
	case isHostName(name) && strings.Contains(live, "."), name == "Name" && len(n.Path) > 2,
		hasAnySuffix(name, "Email", "EmailAddress"), strings.HasPrefix(live, "arn:") && lowersARNs(live):
		return true
	}
	_, service, _ := strings.Cut(c.Type.Name, "::")
	service, _, _ = strings.Cut(service, "::")
	return hasAnySuffix(name, "Name", "Names", "Identifier", "Id", "Ids", "Family") && slices.Contains([]string{
		"RDS", "DocDB", "Neptune", "Redshift", "RedshiftServerless", "ElastiCache", "MemoryDB", "DAX", "DMS", "Glue", "Athena", "LakeFormation", "Cassandra",
	}, service)
}

// lowersARNs reports whether arn is of a service that writes names into its ARNs in lower case.
func lowersARNs(arn string) bool {
	return slices.ContainsFunc([]string{":sagemaker:", ":rds:", ":elasticache:", ":memorydb:", ":redshift:", ":imagebuilder:"}, func(service string) bool {
		return strings.Contains(arn, service)
	})
}

func isHostName(name string) bool {
	return hasAnySuffix(name, "Domain", "DomainName", "DomainNames", "DNSName", "DnsName", "HostName", "Hostname", "Aliases", "ZoneName", "AlternativeNames") || name == "Name"
}

func hostName(text string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(text, "."), `\052`, "*"))
}

// namesARN reports whether name is the last part of arn, or all of its resource.
func namesARN(name, arn string) bool {
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) < 6 || parts[0] != "arn" || name == "" || strings.Contains(name, "*") || strings.HasPrefix(name, "arn:") {
		return false
	}
	resource := strings.TrimSuffix(parts[5], ":*")
	if resource == name || strings.HasSuffix(resource, "/"+name) || strings.HasSuffix(resource, ":"+name) || resource == "root" && parts[4] == name {
		return true
	}
	// A name without a revision stands for the latest.
	at := strings.LastIndexByte(resource, ':')
	_, err := strconv.Atoi(resource[at+1:])
	return at > 0 && err == nil && strings.HasSuffix(resource[:at], "/"+name)
}

// isAlias reports whether the service returns what text points to, and not text itself.
func isAlias(name, text string) bool {
	switch {
	case strings.HasPrefix(text, "alias/") || strings.Contains(text, ":alias/"):
		return strings.Contains(strings.ToLower(name), "key")
	case strings.HasPrefix(text, "resolve:ssm:"):
		return true
	}
	return strings.HasSuffix(name, "Version") && slices.Contains([]string{"latest", "$latest", "$default", "auto"}, strings.ToLower(text))
}

// sameVersion accepts a version given with fewer parts, and a minor upgrade that the resource allows.
func (c comparer) sameVersion(name, declared, live string) bool {
	a, b := versionParts(strings.TrimSuffix(declared, ".x")), versionParts(live)
	if shorter := min(len(a), len(b)); shorter > 0 && slices.Equal(a[:shorter], b[:shorter]) &&
		(strings.HasPrefix(live, strings.TrimSuffix(declared, ".x")+".") || strings.HasPrefix(declared, live+".")) {
		return true
	}
	// The setting is on unless it is declared off.
	automatic := c.Declared.Get("AutoMinorVersionUpgrade")
	if !automatic.Defined() {
		automatic = c.Live.Get("AutoMinorVersionUpgrade")
	}
	if name != "EngineVersion" || automatic.Text() != "true" || len(a) < 2 || len(a) != len(b) {
		return false
	}
	major := min(len(a)-1, 2)
	if strings.HasPrefix(c.Declared.Get("Engine").Str(), "oracle") || strings.HasPrefix(c.Declared.Get("Engine").Str(), "sqlserver") {
		major = 1
	}
	return slices.Equal(a[:major], b[:major]) && slices.Compare(a, b) < 0
}

func versionParts(version string) []int {
	var parts []int
	for part := range strings.FieldsFuncSeq(version, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return parts
}

func protocol(text string) string {
	text = strings.ToLower(text)
	if name, ok := map[string]string{"1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6", "all": "-1"}[text]; ok {
		return name
	}
	return text
}

// network returns a CIDR block in its one canonical form, and any other text as it is.
func network(text string) string {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.Masked().String()
	}
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()).String()
	}
	return text
}

func sameAddress(a, b string) bool { return network(a) == network(b) }

func sameInstant(a, b value.Value) bool {
	instant := func(v value.Value) time.Time {
		for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", time.DateTime, time.DateOnly, time.TimeOnly, "15:04"} {
			if t, err := time.Parse(layout, v.Str()); err == nil {
				return t
			}
		}
		if seconds, err := strconv.ParseInt(v.Text(), 10, 64); err == nil && seconds > 1e9 {
			return time.Unix(seconds, 0)
		}
		return time.Time{}
	}
	return !instant(a).IsZero() && instant(a).Equal(instant(b))
}

// rate returns the period of rate(5 minutes), or 0.
func rate(expression string) time.Duration {
	count, unit, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(expression, "rate("), ")"), " ")
	n, _ := strconv.Atoi(count)
	return time.Duration(n) * map[string]time.Duration{"minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}[strings.TrimSuffix(unit, "s")]
}

// document returns the data in v if it is a JSON object or array written as text, else v.
func document(v value.Value) value.Value {
	text := strings.TrimSpace(v.Str())
	if strings.HasPrefix(text, "%7B") {
		text, _ = url.PathUnescape(text)
	}
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		if parsed, err := value.DecodeJSON([]byte(text)); err == nil {
			return parsed
		}
	}
	return v
}

// sameYAML compares documents that a service takes in YAML and may return reformatted, or as JSON.
func (c comparer) sameYAML(n plan.Node) bool {
	if !hasAnySuffix(n.Path.Last(), "Content", "Data", "Body", "Definition", "DefinitionString", "Document", "ConfigurationValues", "BuildSpec") || n.Path.Last() == "UserData" {
		return false
	}
	for _, side := range []*value.Value{&n.Declared, &n.Live} {
		if !side.Container() {
			documents, err := codec.ParseYAML(&source.File{Text: side.Text()}, codec.YAMLOptions{})
			if err != nil || len(documents) != 1 || documents[0].Kind() != value.KindObject {
				return false
			}
			*side = documents[0]
		}
	}
	c.exact, n.Type, n.Field = true, nil, nil
	return n.Declared.Kind() == n.Live.Kind() && c.rules().Matches(n)
}

// transformed reports whether the schema's own transform turns the declared value
// into the live one. A text that it gives is also tried as a pattern.
func (c comparer) transformed(n plan.Node) bool {
	if len(c.Type.Transforms) == 0 {
		return false
	}
	expression, ok := c.Type.Transforms[n.Path.Pattern()]
	// The transform of a version takes any text that begins with it, and 8.0.3 is not 8.0.35.
	if !ok || n.Path.Last() == "EngineVersion" || template.UnknownIn(n.Declared) != nil {
		return false
	}
	used := false
	lookup := func(path []string) value.Value {
		if path[len(path)-1] == n.Path.Last() {
			used = true
			return n.Declared
		}
		if v := c.Declared.At(n.Path[:len(n.Path)-1]).Get(path...); v.Defined() {
			return v
		}
		return c.Declared.Get(path...)
	}
	results := jsonata.Alternatives(expression, lookup)
	// A transform that ignores the value would accept any change to it.
	return (used || n.Type != nil && len(n.Type.Enum) > 0 || n.Path.Last() == "Domain") && slices.ContainsFunc(results, func(v value.Value) bool {
		if value.Equal(v, n.Live) {
			return true
		}
		if v.Str() == "" || value.Equal(v, n.Declared) || !strings.ContainsAny(v.Str(), "[*^+") {
			return false
		}
		matched, err := regexp.MatchString("^(?:"+v.Str()+")$", n.Live.Str())
		return err == nil && matched
	})
}

// inFormOf returns live in the way that source writes such a value, so that it can be written back.
func inFormOf(declared, live value.Value) value.Value {
	switch kind := declared.Kind(); {
	case live.Nullish() || kind == live.Kind():
	case kind == value.KindString && live.Container() && document(declared).Container():
		return value.String(live.JSON())
	case kind == value.KindString && !live.Container():
		return value.String(live.Text())
	case declared.Container():
		return document(live)
	default:
		if parsed, err := value.DecodeJSON([]byte(live.Str())); err == nil && parsed.Kind() == kind {
			return parsed
		}
	}
	return live
}
