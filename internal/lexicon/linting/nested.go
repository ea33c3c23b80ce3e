package linting

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lexicon"
)

// Within runs check on a template that is nested in the output. Its findings are those of p.
func (p *Pass) Within(nested *lexicon.Output, check func(*Pass)) {
	inner := *p
	inner.Output = nested
	inner.byType = map[string][]*lexicon.Resource{}
	for _, r := range nested.Resources {
		inner.byType[strings.ToLower(r.Type)] = append(inner.byType[strings.ToLower(r.Type)], r)
	}
	check(&inner)
	p.findings = inner.findings
}
