package drift

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// sameInOtherNotation reports whether the two sides of n are two ways to write what its name says it is.
func sameInOtherNotation(n plan.Node) bool {
	name := n.Path.Last()
	declared := n.Declared.Text()
	live := n.Live.Text()
	listsNetworks := containsAny(name, "Subnet", "SecurityGroup", "ZoneIdentifier") || isOptionSetting(n.Path)
	rangeOfOne := live == declared+"-"+declared || declared == live+"-"+live
	switch {
	case hasAnySuffix(name, "Price", "Cost", "Amount", "Threshold"):
		a, errA := strconv.ParseFloat(declared, 64)
		b, errB := strconv.ParseFloat(live, 64)
		return errA == nil && errB == nil && a == b
	case strings.Contains(name, "Port") && rangeOfOne:
		return true
	case hasAnySuffix(name, "Image", "ImageUri", "ImageIdentifier"):
		return strings.TrimSuffix(declared, ":latest") == strings.TrimSuffix(live, ":latest")
	case listsNetworks && networkIDs(declared) != nil:
		return slices.Equal(networkIDs(declared), networkIDs(live))
	case containsAny(name, "Cidr", "CIDR"): // EC2 clears the host's bits
		return network(declared) == network(live)
	case containsAny(name, "Ip", "IP", "Address"): // these may be a host's within its network, as a BGP peer's is
		return address(declared) == address(live)
	case containsAny(name, "Duration", "Timeout", "Period", "Interval") && isoDuration(declared) > 0:
		return isoDuration(declared) == isoDuration(live)
	}
	isInstant := containsAny(name, "Time", "Date", "Expir") || hasAnySuffix(name, "At", "Start", "End", "Until", "From")
	return isInstant && sameInstant(n.Declared, n.Live)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// isoDuration returns the length of PT1H30M, or 0.
func isoDuration(text string) time.Duration {
	clock, ok := strings.CutPrefix(text, "PT")
	if !ok {
		return 0
	}
	d, _ := time.ParseDuration(strings.ToLower(clock))
	return d
}

// networkIDs returns the subnets or security groups that text lists with commas, sorted, or nil.
func networkIDs(text string) []string {
	ids := strings.Split(strings.ReplaceAll(text, " ", ""), ",")
	if slices.ContainsFunc(ids, func(id string) bool {
		return !strings.HasPrefix(id, "subnet-") && !strings.HasPrefix(id, "sg-")
	}) {
		return nil
	}
	slices.Sort(ids)
	return ids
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
	return address(text)
}

// address is [network] that keeps the host's bits.
func address(text string) string {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.String()
	}
	if host, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(host, host.BitLen()).String()
	}
	return text
}

var instantLayouts = []string{
	time.RFC3339Nano, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00",
	time.DateTime, time.DateOnly, time.TimeOnly, "15:04",
}

func sameInstant(a, b value.Value) bool {
	instant := func(v value.Value) time.Time {
		for _, layout := range instantLayouts {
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
	return time.Duration(n) * map[string]time.Duration{
		"minute": time.Minute,
		"hour":   time.Hour,
		"day":    24 * time.Hour,
	}[strings.TrimSuffix(unit, "s")]
}
