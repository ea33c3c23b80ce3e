package value

import (
	"strconv"
	"strings"
)

// Follow returns what lies at a path as users write it in an argument: keys and positions, joined by dots.
func (v Value) Follow(path string) Value {
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(v.Items()) {
			v = v.Items()[i]
		} else {
			v = v.Get(key)
		}
	}
	return v
}
