// Package hold stops the garbage collector before other packages are initialised, which would start it for nothing.
// It comes before them all because it imports nothing that has to be initialised, not even runtime/debug.
package hold

import _ "unsafe" // for go:linkname

// Percent is the pace that the collector had.
var Percent = int(setGCPercent(-1))

//go:linkname setGCPercent runtime/debug.setGCPercent
func setGCPercent(percent int32) int32
