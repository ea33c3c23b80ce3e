package input

import "github.com/cantor-iac/cantor/internal/lang/value"

// A Flagged source can be named on the command line, in place of a project's own source.
// Every command that builds gets its flags.
type Flagged interface {
	Flags() []Flag
	// Requested returns the argument of each request that the given flags make: none, if they are not its own.
	Requested(given Flags, c *Context) ([]value.Value, error)
}

// A Flag takes a string, and may be repeated.
type Flag struct {
	Name string
	// Shorthand is left out on a command that has another use for the letter.
	Shorthand string
	// Usage is the help. A word in backquotes names the value.
	Usage string
}

// Flags are the values that were given to sources' flags, by the flag's name.
type Flags map[string][]string
