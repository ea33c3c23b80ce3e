package lint

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// A Linter is a lexicon that has rules.
type Linter interface {
	Rules() []Rule
}

// A Rule looks for one kind of mistake.
type Rule struct {
	ID       string
	Severity source.Severity // unless the config gives another
	Summary  string
	Check    func(*Pass)
}

// A Pass is one rule's look at one lexicon's output.
type Pass struct {
	*lexicon.Output

	rule     *Rule
	secrets  *secret.Set
	byType   map[string][]*lexicon.Resource
	findings []*Finding
}

// Of returns the resources of the given types, in any letter case.
func (p *Pass) Of(types ...string) (resources []*lexicon.Resource) {
	for _, t := range types {
		resources = append(resources, p.byType[strings.ToLower(t)]...)
	}
	return resources
}

// Each returns a check that looks at every resource of the given types.
func Each(check func(*Pass, *lexicon.Resource), types ...string) func(*Pass) {
	return func(p *Pass) {
		for _, r := range p.Of(types...) {
			check(p, r)
		}
	}
}

// Report records a finding about the value at, which is part of r's body. For
// something missing, at is the object that lacks it. r is nil for what belongs
// to no resource, such as a parameter. An argument that is a [value.Value] is
// shown as its text, unless it is a secret.
func (p *Pass) Report(r *lexicon.Resource, at value.Value, format string, args ...any) *Finding {
	shown := slices.Clone(args)
	for i, arg := range args {
		if v, ok := arg.(value.Value); ok {
			shown[i] = p.secrets.Hide(v).Text()
		}
	}
	f := &Finding{Rule: p.rule.ID, Severity: p.rule.Severity, Message: fmt.Sprintf(format, shown...), Lexicon: p.Lexicon, Span: at.Span()}
	if r != nil {
		f.Entity, f.declared, f.Span = r.Name, r.Span, f.Span.OwnOr(r.Span)
	}
	p.findings = append(p.findings, f)
	return f
}

// Conceal records a secret that only a rule knows to be one, so that nothing shows it later.
func (p *Pass) Conceal(v value.Value) { p.secrets.Add(v) }

// Fix says what to write instead.
func (f *Finding) Fix(hint string) { f.Hint = hint }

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

// SensitivePort names a port from first to last that should not face the internet, or returns "".
func SensitivePort(first, last int) string {
	for _, service := range []struct {
		port int
		name string
	}{
		{22, "SSH"}, {3389, "RDP"}, {23, "Telnet"}, {445, "SMB"}, {1433, "SQL Server"}, {1521, "Oracle"}, {2049, "NFS"}, {2375, "Docker"}, {2379, "etcd"},
		{3306, "MySQL"}, {5432, "PostgreSQL"}, {5985, "WinRM"}, {6379, "Redis"}, {9200, "Elasticsearch"}, {11211, "Memcached"}, {27017, "MongoDB"},
	} {
		if first <= service.port && service.port <= last {
			return fmt.Sprintf("port %d (%s)", service.port, service.name)
		}
	}
	return ""
}

// Outside reports whether the address range inner lies in none of outers. It is
// false unless all are written out.
func Outside(inner value.Value, outers []value.Value) bool {
	subnet, err := netip.ParsePrefix(inner.Str())
	return err == nil && len(outers) > 0 && !slices.ContainsFunc(outers, func(outer value.Value) bool {
		network, err := netip.ParsePrefix(outer.Str())
		return err != nil || network.Bits() <= subnet.Bits() && network.Contains(subnet.Addr())
	})
}

// Unpinned reports whether an image has neither a digest nor a tag other than latest.
func Unpinned(image string) bool {
	_, tag, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
	return image != "" && !strings.Contains(image, "@") && (tag == "" || tag == "latest")
}
