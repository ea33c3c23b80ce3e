package drift

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// sameInOtherNotation reports whether two texts for the property called name are two ways to write one value.
func sameInOtherNotation(name, declared, live string) bool {
	switch {
	case hasAnySuffix(name, "Price", "Cost", "Amount"):
		a, errA := strconv.ParseFloat(declared, 64)
		b, errB := strconv.ParseFloat(live, 64)
		return errA == nil && errB == nil && a == b
	case strings.Contains(name, "Port") && (live == declared+"-"+declared || declared == live+"-"+live):
		return true
	case isoDuration(declared) > 0:
		return isoDuration(declared) == isoDuration(live)
	case strings.Contains(declared, ":function:"):
		return strings.TrimSuffix(declared, ":$LATEST") == strings.TrimSuffix(live, ":$LATEST")
	case hasAnySuffix(name, "Image", "ImageUri", "ImageIdentifier"):
		return strings.TrimSuffix(declared, ":latest") == strings.TrimSuffix(live, ":latest")
	case networkIDs(declared) != nil:
		return slices.Equal(networkIDs(declared), networkIDs(live))
	}
	return strings.ReplaceAll(declared, "\r\n", "\n") == strings.ReplaceAll(live, "\r\n", "\n")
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
	if slices.ContainsFunc(ids, func(id string) bool { return !strings.HasPrefix(id, "subnet-") && !strings.HasPrefix(id, "sg-") }) {
		return nil
	}
	slices.Sort(ids)
	return ids
}
