package linting

import (
	"fmt"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// A Finding is one thing that a rule or a policy objects to. It holds no secret.
type Finding struct {
	Rule     string
	Severity source.Severity
	Message  string
	Hint     string // what to write instead
	Entity   string
	Lexicon  string
	Span     source.Span
	Policy   bool

	// Declared is where the entity is, so that a comment there can disable the finding too.
	Declared source.Span
	// Remedy is set where one value is known to end the finding.
	Remedy *Remedy

	resource *lexicon.Resource
}

// Fix says what to write instead.
func (f *Finding) Fix(hint string) *Finding {
	f.Hint = hint
	return f
}

// Text returns the finding as one line, without its position and severity.
func (f Finding) Text() string {
	switch {
	case f.Policy:
		return f.policyText()
	case f.Entity == "":
		return f.Message
	}
	return fmt.Sprintf("%s: %s", f.Entity, f.Message)
}

// policyText has chant's form, which scripts may search for.
func (f Finding) policyText() string {
	text := fmt.Sprintf("[policy:%s] ", f.Rule)
	if f.Entity != "" {
		text += "[" + f.Entity + "] "
	}
	text += f.Message
	if f.Lexicon != "" {
		text += " (" + f.Lexicon + ")"
	}
	return text
}
