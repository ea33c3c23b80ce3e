// Package phrase words counts and lists for messages.
package phrase

import (
	"fmt"
	"strings"
)

// Count returns "1 field" or "2 fields".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Few lists the first names and counts the rest.
func Few(names []string) string {
	const shown = 5
	// "and 1 more" would take as much room as the name that it hides.
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
