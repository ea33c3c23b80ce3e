package input

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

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
	// IsPath means that the value may name a file or a folder.
	IsPath bool
}

// TakesPath reports whether the flag of a name, among those of sources, may name a file or a folder.
func TakesPath(sources []Source, name string) bool {
	for _, s := range sources {
		flagged, ok := s.(Flagged)
		if ok && slices.ContainsFunc(flagged.Flags(), func(f Flag) bool { return f.Name == name && f.IsPath }) {
			return true
		}
	}
	return false
}

// Flags are the values that were given to sources' flags, by the flag's name.
type Flags map[string][]string
