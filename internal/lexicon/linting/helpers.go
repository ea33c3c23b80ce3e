package linting

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/imageref"
)

// Is reports whether the scalar v is one of texts, in any letter case. Templates
// write true and "true" alike.
func Is(v value.Value, texts ...string) bool {
	return v.Defined() && slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(v.Text(), text) })
}

// Or returns v, or if that is not given the object that lacks it: the place to report.
func Or(v, parent value.Value) value.Value {
	if v.Defined() {
		return v
	}
	return parent
}

// sensitivePorts are those of remote shells, file shares and data stores. The first that a range holds is named.
var sensitivePorts = []struct {
	port    int
	service string
}{
	{22, "SSH"}, {3389, "RDP"}, {23, "Telnet"}, {445, "SMB"},
	{1433, "SQL Server"}, {1521, "Oracle"}, {2049, "NFS"}, {2375, "Docker"},
	{2379, "etcd"}, {3306, "MySQL"}, {5432, "PostgreSQL"}, {5985, "WinRM"},
	{6379, "Redis"}, {9200, "Elasticsearch"}, {11211, "Memcached"}, {27017, "MongoDB"},
}

// SensitivePort names a port from first to last that should not face the internet, or returns "".
func SensitivePort(first, last int) string {
	for _, s := range sensitivePorts {
		if first <= s.port && s.port <= last {
			return fmt.Sprintf("port %d (%s)", s.port, s.service)
		}
	}
	return ""
}

// Outside reports whether the address range inner lies in none of outers. It is
// false unless all are written out.
func Outside(inner value.Value, outers []value.Value) bool {
	subnet, err := netip.ParsePrefix(inner.Str())
	if err != nil || len(outers) == 0 {
		return false
	}
	for _, outer := range outers {
		network, err := netip.ParsePrefix(outer.Str())
		if err != nil {
			return false
		}
		if network.Bits() <= subnet.Bits() && network.Contains(subnet.Addr()) {
			return false
		}
	}
	return true
}

// Unpinned reports whether an image has neither a digest nor a tag other than latest.
func Unpinned(image string) bool {
	parts := imageref.Split(image)
	isLatest := parts.Tag == "" || parts.Tag == "latest"
	return image != "" && parts.Digest == "" && isLatest
}
