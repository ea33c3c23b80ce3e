package drift

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// scalars judges two scalars that are not equal data. An equivalence holds only where the schema or the
// property's name says what the value is: two texts that look like addresses may be somebody's own words.
func (c comparer) scalars(n plan.Node) plan.Verdict {
	declared := n.Declared.Text()
	live := n.Live.Text()
	name := n.Path.Last()
	isDatabaseParameter := strings.HasSuffix(c.Type.Name, "ParameterGroup") && len(n.Path) > 1 && !isTag(n.Path)
	switch {
	case declared == live, isDatabaseParameter && sameSwitch(declared, live):
		return plan.Same
	case masked(declared, live), isWithheld(live) && c.mayWithhold(n.Path):
		return plan.Unknowable
	case c.isFreeText(n):
		return plan.Differs
	// Cost Explorer returns the amounts of an expression with a decimal point.
	case sameNumber(n), strings.HasPrefix(c.Type.Name, "AWS::CE::") && declared+".0" == live:
		return plan.Same
	case n.Live.Kind() == value.KindBool || n.Declared.Kind() == value.KindBool:
		return same(strings.EqualFold(declared, live))
	case c.exact:
		return plan.Differs
	case isWithheld(live), live == "" && c.Type.Secret(n.Path):
		return plan.Unknowable
	case strings.EqualFold(declared, live):
		return same(c.foldsCase(n) || sameInOtherNotation(n))
	case c.qualified(n, declared, live), c.sameYAML(n), c.sameByName(n, name, declared, live), sameInOtherNotation(n),
		isReference(name) && sameReference(declared, live), isVerbatim(name) && sameVerbatim(declared, live):
		return plan.Same
	case isAlias(name, declared) && !isAlias(name, live):
		return plan.Unknowable
	}
	return plan.Differs
}

// isProse reports whether a property holds words for people to read.
func isProse(name string) bool {
	return hasAnySuffix(name, "Description", "description", "Comment", "Comments", "DisplayName", "Title", "Subject", "Message", "Summary", "Notes")
}

// isFreeText reports whether n is the user's own text, which no service rewrites and which may look like anything.
func (c comparer) isFreeText(n plan.Node) bool {
	if isNumeric(n.Type) || (n.Type != nil && len(n.Type.Enum) > 0) {
		return false
	}
	name := n.Path.Last()
	isVariable := isEnvironment(n.Path) && c.Type.Secret(n.Path)
	// The value of a service's own setting is no free text, and neither is a policy.
	isSetting := strings.HasSuffix(c.Type.Name, "ParameterGroup") || isOptionSetting(n.Path) || strings.Contains(name, "Policy")
	isOpaque := hasAnySuffix(name, "Value", "Text") && n.Live.Kind() == value.KindString && !c.exact && !isSetting
	return isTag(n.Path) || isVariable || isProse(name) || isOpaque
}

// isOptionSetting reports whether path leads into Elastic Beanstalk's settings.
func isOptionSetting(path value.Path) bool { return len(path) > 0 && path[0].Key == "OptionSettings" }

// mayWithhold reports whether a service may return stars for the free text at path: a secret, or the value of a pair such as a header.
func (c comparer) mayWithhold(path value.Path) bool {
	isPairValue := len(path) > 1 && path.Last() == "Value" && !isTag(path)
	return !isEnvironment(path) && (isPairValue || c.Type.Secret(path))
}

// isVerbatim reports whether a property holds a file's content: code, a document, a certificate or a key.
func isVerbatim(name string) bool {
	return hasAnySuffix(name, "Data", "Content", "Body", "Base64", "Document", "Policy", "BuildSpec", "Definition", "DefinitionString", "Schema",
		"Template", "Code", "Script", "Sql", "Query", "QueryString", "Certificate", "Certificates", "Chain", "Pem", "Bundle",
		"PublicKey", "PrivateKey", "EncodedKey", "SigningKey")
}

// sameVerbatim lets a file's content differ in its line ends, the space around it, and its encoding.
func sameVerbatim(a, b string) bool {
	plain := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
	return plain(a) == plain(b) || sameEncoded(a, b)
}

// isWithheld reports whether text is what a service returns in place of a secret.
func isWithheld(text string) bool {
	stars := len(text) >= 3 && strings.Trim(text, "*") == ""
	return stars || text == "HIDDEN_DUE_TO_SECURITY_REASONS"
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
		a := strings.Fields(declared)
		b := strings.Fields(live)
		return len(a) > 1 && len(b) > 1 && a[1] == b[1]
	case hasAnySuffix(name, "LogGroupArn", "LogsGroupArn", "LogGroup", "DestinationArn", "LogDestination",
		"ResourceArn", "LogDestinationConfigs"):
		// A log group's ARN is written with and without a last :* for its streams.
		return strings.Contains(declared, ":log-group:") && strings.TrimSuffix(declared, ":*") == strings.TrimSuffix(live, ":*")
	case c.isHostName(name) && strings.Contains(declared, "."):
		return hostName(declared) == hostName(live)
	case hasAnySuffix(name, "Path", "Prefix", "Location", "Uri", "URI", "Url", "URL", "Subdirectory", "Directory"):
		sameURL := strings.Contains(declared, "://") && strings.TrimSuffix(declared, "/") == strings.TrimSuffix(live, "/")
		sameFolder := hasAnySuffix(name, "Directory", "directory") && strings.Trim(declared, "/") == strings.Trim(live, "/")
		return sameURL || sameFolder
	case name == "HostedZoneId":
		return strings.TrimPrefix(declared, "/hostedzone/") == strings.TrimPrefix(live, "/hostedzone/")
	case name == "Expires":
		// AppSync rounds it down to the hour.
		return n.Live.Num() == float64(int64(n.Declared.Num())/3600*3600)
	case hasAnySuffix(name, "ScheduleExpression", "Schedule") && strings.HasPrefix(declared, "rate("):
		return rate(declared) > 0 && rate(declared) == rate(live)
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

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// sameNumber compares numbers of which one may be written as text. Two texts
// are the same number only where the schema asks for one: 1.10 is no version 1.1.
func sameNumber(n plan.Node) bool {
	bothText := n.Declared.Kind() == value.KindString && n.Live.Kind() == value.KindString
	if bothText && !isNumeric(n.Type) {
		return false
	}
	a, errA := strconv.ParseFloat(n.Declared.Text(), 64)
	b, errB := strconv.ParseFloat(n.Live.Text(), 64)
	if errA != nil || errB != nil {
		return false
	}
	// Some services keep fractions in 32 bits.
	if fraction := a != float64(int64(a)); fraction {
		return float32(a) == float32(b)
	}
	return a == b
}

func isNumeric(t *schema.Type) bool {
	if t == nil {
		return false
	}
	return t.Kind == schema.Number || t.Kind == schema.Integer
}

// sameSwitch compares the ways in which a database parameter is on or off.
func sameSwitch(a, b string) bool {
	state := map[string]int{"on": 1, "true": 1, "1": 1, "off": 2, "false": 2, "0": 2}
	return state[strings.ToLower(a)] != 0 && state[strings.ToLower(a)] == state[strings.ToLower(b)]
}
