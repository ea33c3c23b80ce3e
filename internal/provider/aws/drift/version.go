package drift

import (
	"slices"
	"strconv"
	"strings"
)

// sameVersion accepts a version given with fewer parts, and a minor upgrade that the resource allows.
func (c comparer) sameVersion(name, declared, live string) bool {
	a := versionParts(strings.TrimSuffix(declared, ".x"))
	b := versionParts(live)
	shorter := min(len(a), len(b))
	oneExtendsOther := strings.HasPrefix(live, strings.TrimSuffix(declared, ".x")+".") || strings.HasPrefix(declared, live+".")
	if shorter > 0 && slices.Equal(a[:shorter], b[:shorter]) && oneExtendsOther {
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
	// A major version has two parts in 8.0.35, and one in 16.3 and for Oracle and SQL Server.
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
