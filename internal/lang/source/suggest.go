package source

import (
	"fmt"
	"iter"
	"strings"
)

// Nearest returns the candidate that name most likely misspells, or "".
func Nearest(name string, candidates iter.Seq[string]) string {
	best := ""
	least := min(len(name)/3+1, 4) + 1
	if len(name) <= 2 {
		least = 1
	}
	folded := strings.ToLower(name)
	for c := range candidates {
		if c == name || len(c)-len(name) >= least || len(name)-len(c) >= least {
			continue
		}
		if d := editDistance(folded, strings.ToLower(c)); d < least {
			best = c
			least = d
		}
	}
	return best
}

// DidYouMean returns a hint that names the nearest candidate, or "".
func DidYouMean(name string, candidates iter.Seq[string]) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return fmt.Sprintf(suggestion, nearest)
	}
	return ""
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	older := make([]int, len(b)+1)
	previous := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			row[j] = min(previous[j]+1, row[j-1]+1, previous[j-1]+cost)
			isSwap := i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]
			if isSwap {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}

// Suggested returns the name in a hint that [DidYouMean] has made.
func Suggested(hint string) (name string, ok bool) {
	_, err := fmt.Sscanf(hint, suggestion, &name)
	return name, err == nil
}

const suggestion = "did you mean %q?"
