package input

import "github.com/cantor-iac/cantor/internal/lang/value"

// A Bundler is a source whose input is worth more as it is than as what it builds. Import writes a call of it, and no copy.
type Bundler interface {
	Source
	Callable
	Flagged
	// Bundle returns the flags that name the file or folder at path as this source's input, or nil if it is none.
	Bundle(path string) Flags
	// Calls is [Flagged.Requested] for calls in source, which have no command line to give them a namespace.
	Calls(given Flags, namespace string) ([]value.Value, error)
}
