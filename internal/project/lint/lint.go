// Package lint checks what a project builds: against each lexicon's rules, and
// against the project's own policies. Rules read built values, and find their way
// back to the source through origins.
package lint

import (
	"fmt"

	"github.com/cantor-iac/cantor/internal/lang/source"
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

	// declared is where the entity is, so that a comment there can disable the finding too.
	declared source.Span
}

// Text returns the finding as one line, without its position and severity.
func (f Finding) Text() string {
	if !f.Policy && f.Entity == "" {
		return f.Message
	} else if !f.Policy {
		return fmt.Sprintf("%s: %s", f.Entity, f.Message)
	}
	text := fmt.Sprintf("[policy:%s] ", f.Rule)
	if f.Entity != "" {
		text += "[" + f.Entity + "] "
	}
	if text += f.Message; f.Lexicon != "" {
		text += " (" + f.Lexicon + ")"
	}
	return text
}
