package object

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// SameQuantity reports whether a and b are one amount, such as "1000m" and 1.
func SameQuantity(a, b value.Value) bool {
	if a.Text() == b.Text() {
		return a.Text() != ""
	}
	x, okX := parseQuantity(a.Text())
	y, okY := parseQuantity(b.Text())
	return okX && okY && x.Cmp(y) == 0
}

func parseQuantity(text string) (resource.Quantity, bool) {
	// Comparing 1e999999999 would spell the number out.
	const longestExponent = len("e-99")
	if at := strings.IndexAny(text, "eE"); at >= 0 && len(text)-at > longestExponent {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}
