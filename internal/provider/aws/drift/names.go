package drift

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/plan"
)

// foldsCase reports whether letter case has no meaning in the value at n. Services
// fold names and keywords to one case; free text and paths they leave alone.
func (c comparer) foldsCase(n plan.Node) bool {
	name := n.Path.Last()
	live := n.Live.Text()
	switch {
	case n.Type != nil && len(n.Type.Enum) > 0, c.Type.Flags(n.Path).Has(schema.CreateOnly):
		return true
	case hasAnySuffix(name, keywordSuffixes...) && !strings.ContainsAny(live, `${}"`): // a log's Format is a text with variables
		return true
	case live != strings.ToLower(live): // it was not folded
		return false
	case c.isHostName(name) && strings.Contains(live, "."), hasAnySuffix(name, "Email", "EmailAddress"), isReference(name) && lowersARNs(live):
		return true
	case name == "Name" && containsAny(n.Path.Pattern(), "FieldToMatch", "Header"):
		return true // a firewall returns the name of a header or an argument in lower case
	}
	_, service, _ := strings.Cut(c.Type.Name, "::")
	service, _, _ = strings.Cut(service, "::")
	isName := hasAnySuffix(name, "Name", "Names", "Identifier", "Id", "Ids", "Family")
	return isName && slices.Contains(lowerCaseServices, service)
}

// keywordSuffixes end the names of properties that hold a keyword or hex digits, whether or not the schema lists them.
var keywordSuffixes = []string{
	"Type", "Types", "Protocol", "Mode", "Engine", "Window", "Status", "State", "Format", "Method", "Methods",
	"Headers", "DayOfWeek", "Strategy", "Level", "Tier", "Unit", "Algorithm", "Platform", "Architecture",
	"Direction", "Frequency", "Day", "Days", "Encoding", "Compression",
	"ThumbprintList", "Thumbprint", "Fingerprint", "CountryCode", "HeaderName",
}

// lowerCaseServices store the names that they are given in lower case.
var lowerCaseServices = []string{
	"RDS", "DocDB", "Neptune", "Redshift", "RedshiftServerless", "ElastiCache", "MemoryDB", "DAX", "DMS",
	"Glue", "Athena", "LakeFormation", "Cassandra",
}

// lowersARNs reports whether arn is of a service that writes names into its ARNs in lower case.
func lowersARNs(arn string) bool {
	services := []string{":sagemaker:", ":rds:", ":elasticache:", ":memorydb:", ":redshift:", ":imagebuilder:"}
	return slices.ContainsFunc(services, func(service string) bool { return strings.Contains(arn, service) })
}

// isReference reports whether a property names another resource, which it may do by name or by ARN.
func isReference(name string) bool {
	return hasAnySuffix(strings.TrimSuffix(name, "s"), "Arn", "ARN", "Name", "Id", "ID", "Identifier", "Role", "Key", "Cluster", "Definition",
		"Function", "Topic", "Queue", "Profile", "Group", "Principal", "Resource", "Secret", "Target", "Service", "Bucket", "User", "Policy", "Policie",
		"Stream", "Table", "Environment", "Certificate", "Destination", "Source", "Provider", "Layer", "Template", "Endpoint")
}

// sameReference reports whether two texts name one resource.
func sameReference(declared, live string) bool {
	isLatest := strings.Contains(declared, ":function:") && strings.TrimSuffix(declared, ":$LATEST") == strings.TrimSuffix(live, ":$LATEST")
	return isLatest || eitherNamesARN(declared, live) || sameSecret(declared, live)
}

func (c comparer) isHostName(name string) bool {
	isRecord := name == "Name" && strings.HasPrefix(c.Type.Name, "AWS::Route53")
	return isRecord || hasAnySuffix(name,
		"Domain", "DomainName", "DomainNames", "DNSName", "DnsName", "HostName", "Hostname", "Aliases", "ZoneName", "AlternativeNames")
}

func hostName(text string) string {
	// Route 53 adds the final dot, and returns * in octal.
	return strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(text, "."), `\052`, "*"))
}

// namesARN reports whether name is the last part of arn, or all of its resource.
func namesARN(name, arn string) bool {
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) < 6 || parts[0] != "arn" || name == "" || strings.Contains(name, "*") || strings.HasPrefix(name, "arn:") {
		return false
	}
	resource := strings.TrimSuffix(parts[5], ":*")
	namesAccount := resource == "root" && parts[4] == name
	if namesAccount || resource == name || hasAnySuffix(resource, "/"+name, ":"+name) {
		return true
	}
	// A name without a revision stands for the latest.
	at := strings.LastIndexByte(resource, ':')
	_, err := strconv.Atoi(resource[at+1:])
	return at > 0 && err == nil && strings.HasSuffix(resource[:at], "/"+name)
}

func eitherNamesARN(a, b string) bool { return namesARN(a, b) || namesARN(b, a) }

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

// sameSecret accepts the full ARN of a secret, which ends in six characters of Secrets Manager's own, for its name or partial ARN.
func sameSecret(declared, live string) bool {
	at := len(live) - len("-abcdef")
	if !strings.Contains(live, ":secretsmanager:") || live[at] != '-' {
		return false
	}
	return live[:at] == declared || namesARN(declared, live[:at])
}

// qualified reports whether one side is the other under a scheme, a parent or a
// revision. That is accepted only of what cannot change in place.
func (c comparer) qualified(n plan.Node, declared, live string) bool {
	if declared == "" || !c.Type.Flags(n.Path).Has(schema.CreateOnly) {
		return false
	}
	if live == "" || strings.HasPrefix(live, declared+":") || declared == live+"/" {
		return true
	}
	return slices.ContainsFunc([]string{"/", ":", "|"}, func(separator string) bool {
		return strings.HasSuffix(live, separator+declared) || strings.HasSuffix(declared, separator+live)
	})
}
