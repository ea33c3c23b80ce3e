package workload

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A node is a value being decoded. Reading goes on after a problem, so that all
// are reported. A node that is missing has been reported once, and reads as zero.
type node struct {
	value.Value
	path   value.Path
	report *Report
}

func (n node) fail(format string, args ...any) {
	n.report.Errors = append(n.report.Errors, Problem{
		Layer:    LayerParse,
		Path:     n.path.String(),
		Message:  fmt.Sprintf(format, args...),
		Position: positionOf(n.Span()),
	})
}

// is reports whether n is of a kind, and that as a problem if it is anything else.
func (n node) is(kind value.Kind, wanted string) bool {
	if n.Defined() && n.Kind() != kind {
		found := entity.Describe(n.Value)
		if n.Kind() == value.KindObject {
			found = "a table"
		}
		n.fail("must be %s, not %s", wanted, found)
	}
	return n.Kind() == kind
}

func (n node) text() string {
	n.is(value.KindString, "a string")
	return n.Str()
}

func (n node) flag() bool { return n.is(value.KindBool, "true or false") && n.True() }

func (n node) whole(wanted string, parse func(digits string) error) {
	if !n.is(value.KindNumber, wanted) {
		return
	}
	written := n.Span().Text()
	// The format refuses 1.0 and 1e3 for an integer, so the spelling decides. In hex, e is a digit.
	fraction := strings.ContainsAny(written, ".eE") && !strings.HasPrefix(written, "0x")
	if fraction || parse(n.Text()) != nil {
		n.fail("must be %s", wanted)
	}
}

func unsigned[T uint16 | uint32 | Millis](n node) (result T) {
	wanted := fmt.Sprintf("a whole number from 0 to %d", ^T(0))
	if _, duration := any(result).(Millis); duration {
		wanted = "a whole number of milliseconds, such as 5000"
	}
	n.whole(wanted, func(digits string) error {
		u, err := strconv.ParseUint(digits, 10, 64)
		result = T(u)
		if uint64(result) != u {
			return strconv.ErrRange
		}
		return err
	})
	return result
}

func (n node) signed() (result int32) {
	n.whole("a whole number that fits 32 bits", func(digits string) error {
		i, err := strconv.ParseInt(digits, 10, 32)
		result = int32(i)
		return err
	})
	return result
}

func optional[T any](n node, read func(node) T) *T {
	if !n.Defined() {
		return nil
	}
	return new(read(n))
}

func list[T any](n node, read func(node) T) []T {
	if !n.is(value.KindArray, "a list") {
		return nil
	}
	items := make([]T, len(n.Items()))
	for i, item := range n.Items() {
		items[i] = read(node{item, n.path.Index(i), n.report})
	}
	return items
}

func (n node) child(key string) node { return node{n.Get(key), n.path.Key(key), n.report} }

func (n node) textMap() map[string]string {
	if !n.is(value.KindObject, "a table of strings") {
		return nil
	}
	texts := make(map[string]string, len(n.Fields()))
	for _, f := range n.Fields() {
		texts[f.Key] = n.child(f.Key).text()
	}
	return texts
}

func (n node) oneOf(choices ...string) string {
	if n.is(value.KindString, "one of "+strings.Join(choices, ", ")) && !slices.Contains(choices, n.Str()) {
		n.unknownChoice(n.Str(), choices)
	}
	return n.Str()
}

func (n node) unknownChoice(name string, choices []string) {
	n.fail("%s", strings.TrimSpace(fmt.Sprintf("unknown choice %q: use one of %s. %s",
		source.Shorten(name, 80), strings.Join(choices, ", "), source.DidYouMean(name, slices.Values(choices)))))
}

// choice reads a bare name among plain, or a table whose one key is among withData.
func (n node) choice(plain []string, withData ...string) (name string, data node) {
	all := slices.Concat(plain, withData)
	name = n.Str()
	if len(n.Fields()) == 1 {
		name = n.Fields()[0].Key
	} else if n.Kind() != value.KindString {
		if n.Defined() {
			n.fail("must be exactly one of %s", strings.Join(all, ", "))
		}
		return "", node{}
	}
	switch data = n.child(name); {
	case !slices.Contains(all, name):
		n.unknownChoice(name, all)
	case slices.Contains(plain, name) && !data.Nullish():
		n.fail("%s takes no settings: write %[1]q", name)
	case slices.Contains(withData, name) && !data.Defined():
		n.fail("%s needs its settings: write { %[1]s = … }", name)
	default:
		return name, data
	}
	return "", node{}
}

// A table is a node whose keys are read one by one. Those never read are unknown.
type table struct {
	node
	known []string
}

func readTable[T any](n node, read func(*table) T) T {
	n.is(value.KindObject, "a table")
	t := &table{node: n}
	result := read(t)
	for _, f := range n.Fields() {
		if !slices.Contains(t.known, f.Key) {
			message := strings.TrimSuffix("unknown key, which is ignored; "+source.DidYouMean(f.Key, slices.Values(t.known)), "; ")
			n.report.Warnings = append(n.report.Warnings, Problem{
				Layer:    LayerParse,
				Path:     n.path.Key(f.Key).String(),
				Message:  message,
				Position: positionOf(f.Span()),
			})
		}
	}
	return result
}

// defaulted returns a field that may be left out, but not be null.
func (t *table) defaulted(key string) node {
	t.known = append(t.known, key)
	return t.child(key)
}

func (t *table) optional(key string) node {
	n := t.defaulted(key)
	if n.Nullish() {
		n.Value = value.Value{}
	}
	return n
}

func (t *table) required(key string) node {
	n := t.defaulted(key)
	if !n.Defined() && t.Kind() == value.KindObject {
		node{t.Value, n.path, n.report}.fail("is required")
	}
	return n
}

// only reads a table that has one string.
func (n node) only(key string) *string {
	return readTable(n, func(t *table) *string { return new(t.required(key).text()) })
}
