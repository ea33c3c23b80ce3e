package deploy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// The digest says whether source has changed since the last apply. To say which of its fields
// have, an apply also records a print of each: a short hash of its path, and one of its value.

const (
	halfPrint = 3 // characters
	// undisclosed stands for the value of a secret, and for one that was read from another resource.
	undisclosed = "..."
	// complete ends the prints, unless some found no room.
	complete = "."
)

// eachPrint calls found for each scalar at or below node, and for each list without keys, whose print is that of its length.
func eachPrint(path value.Path, node value.Value, found func(depth int, place, content string)) {
	walk(path, node, func(path value.Path, v value.Value) {
		text := fold(v.Text())
		switch {
		case len(v.Items()) > 0 && elementKeys(v) == nil:
			text = strconv.Itoa(len(v.Items()))
		case v.Container() || v.Nullish():
			return
		case v.Kind() == value.KindString && !isID(v.Str()):
			text = v.Str()
		}
		content := token(text)[:halfPrint]
		if v.Str() == source.Masked || armexpr.Is(v.Str()) {
			content = undisclosed
		}
		found(len(path), token(fold(path.String()))[:halfPrint], content)
	})
}

// printsOf returns the prints of a body without its secrets, outermost first.
func printsOf(body value.Value) string {
	var byDepth [][]string
	eachPrint(nil, body, func(depth int, place, content string) {
		for len(byDepth) <= depth {
			byDepth = append(byDepth, nil)
		}
		byDepth[depth] = append(byDepth[depth], place+content)
	})
	for _, level := range byDepth {
		slices.Sort(level)
	}
	return strings.Join(slices.Concat(byDepth...), "") + complete
}

// A likeness is how a value compares with what was last applied in its place.
type likeness uint8

const (
	asApplied likeness = iota
	otherwise
	neverApplied
	untold
)

func likenessOf(last string, path value.Path, node value.Value) likeness {
	applied := map[string][]string{}
	for _, one := range chunks(last, 2*halfPrint) {
		if len(one) == 2*halfPrint {
			applied[one[:halfPrint]] = append(applied[one[:halfPrint]], one[halfPrint:])
		}
	}
	isComplete := len(last)%(2*halfPrint) == len(complete)
	var same, other, added, doubtful int
	eachPrint(path, node, func(_ int, place, content string) {
		switch was := applied[place]; {
		case was == nil && isComplete:
			added++
		case was == nil, content == undisclosed, slices.Contains(was, undisclosed):
			doubtful++
		case slices.Contains(was, content):
			same++
		default:
			other++
		}
	})
	switch {
	case added > 0 && same+other+doubtful == 0:
		return neverApplied
	case other+added > 0:
		return otherwise
	case doubtful > 0 || same == 0:
		return untold
	}
	return asApplied
}

// causeOf says which side of f has moved, where source as a whole is not as it was last applied.
func (c *comparison) causeOf(f *plan.Field) plan.Cause {
	switch {
	case c.lastPrints == "":
		return plan.CauseUnknown
	case !f.Declared.Defined():
		return plan.CauseLive // it is somebody's addition
	}
	switch likenessOf(c.lastPrints, f.Path, c.public.At(f.Path)) {
	case asApplied:
		return plan.CauseLive
	case neverApplied:
		return plan.CauseSource
	case otherwise:
		if likenessOf(c.lastPrints, f.Path, f.Live) == asApplied || c.isSubsetOfApplied(f) {
			return plan.CauseSource
		}
	case untold:
	}
	return plan.CauseUnknown
}

// isSubsetOfApplied is for a live list that the service has filled in: all that was applied in it must still be there.
func (c *comparison) isSubsetOfApplied(f *plan.Field) bool {
	if !f.Live.Container() {
		return false
	}
	same := true
	eachPrint(f.Path, f.Live, func(_ int, place, content string) {
		wasApplied := slices.ContainsFunc(chunks(c.lastPrints, 2*halfPrint), func(one string) bool { return strings.HasPrefix(one, place) })
		same = same && (!wasApplied || slices.Contains(chunks(c.lastPrints, 2*halfPrint), place+content))
	})
	return same
}
