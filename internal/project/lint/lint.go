// Package lint checks what a project builds: against each lexicon's rules, and
// against the project's own policies.
//
// The rules are the providers', written to the contract in package linting. This
// package reads the settings that give them their severities, honours the
// comments that disable them, and runs the policies, which are TypeScript.
package lint

import "github.com/cantor-iac/cantor/internal/lexicon/linting"

// The parts of the contract that a [Result] holds.
type (
	// A Rule looks for one kind of mistake.
	Rule = linting.Rule
	// A Finding is one thing that a rule or a policy objects to.
	Finding = linting.Finding
)
