package azure

import (
	embedded "embed"
	"io/fs"
)

//go:embed lib
var library embedded.FS

// Library returns the built-in composites.
func (*Lexicon) Library() fs.FS {
	root, _ := fs.Sub(library, "lib") // it fails only for a malformed name
	return root
}
