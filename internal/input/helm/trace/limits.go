package trace

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// The limits on one run of all of a chart's templates.
const (
	// MaxTime is for what steps do not measure, such as making keys.
	MaxTime = time.Minute

	maxSteps = 10_000_000
	maxDepth = 500
	// maxSize bounds one string or container, and maxBytes all that is made or printed, kept or not.
	maxSize  = 16 << 20
	maxBytes = 256 << 20
	// slotSize is what an element of a container is taken to cost.
	slotSize = 16
)

// A LimitError reports templates that passed a limit. They must not be given to Helm's engine.
type LimitError struct {
	Span    source.Span
	Message string
}

func (e *LimitError) Error() string { return e.Message }

func (m *machine) exceed(format string, args ...any) {
	err := &LimitError{Message: fmt.Sprintf(format, args...)}
	// A string that tpl runs has no place of its own.
	for f := m.frame; f != nil && err.Span.IsZero(); f = f.caller {
		if f.node != nil {
			err.Span = f.source(f.node).place()
		}
	}
	panic(err)
}

func (m *machine) spend(steps int) {
	const checkEvery = 1024
	before := m.steps
	if m.steps += steps; m.steps > maxSteps {
		m.exceed("the templates take more than the limit of %d million steps", maxSteps/1_000_000)
	}
	if before/checkEvery != m.steps/checkEvery {
		m.checkTime()
	}
}

func (m *machine) checkTime() {
	if err := m.ctx.Err(); err != nil {
		panic(err)
	}
	if time.Since(m.started) > MaxTime {
		m.exceed("the templates take longer than the limit of %d s", int(MaxTime.Seconds()))
	}
}

// produce counts bytes that were made.
func (m *machine) produce(size int) {
	m.expect(float64(size))
	if m.bytes += size; m.bytes > maxBytes {
		m.exceed("the templates make more than the limit of %d MiB in all", maxBytes>>20)
	}
}

// expect refuses one datum of a size. It is a float, so that no product overflows.
func (m *machine) expect(size float64) {
	if size > maxSize {
		m.exceed("a template makes a text or a list that is larger than the limit of %d MiB", maxSize>>20)
	}
}

// sizeOf returns the size of data without that of its parts.
func sizeOf(data any) int {
	switch v := reflect.ValueOf(data); v.Kind() {
	case reflect.String:
		return v.Len()
	case reflect.Slice, reflect.Map:
		return v.Len() * min(int(v.Type().Elem().Size()), slotSize)
	}
	return 0
}

// weigh refuses data that is too large to be written out. A container may hold another many times, or itself.
func (m *machine) weigh(data any) {
	total := 0
	var walk func(data any, depth int)
	walk = func(data any, depth int) {
		if depth > value.MaxDepth {
			m.exceed("a template's data nests deeper than the limit of %d levels", value.MaxDepth)
		}
		total += sizeOf(data)
		m.expect(float64(total))
		switch container := data.(type) {
		case []any:
			for _, element := range container {
				walk(element, depth+1)
			}
		case map[string]any:
			for _, entry := range container {
				walk(entry, depth+1)
			}
		case interface{ AsMap() map[string]any }:
			walk(container.AsMap(), depth)
		}
	}
	walk(data, 0)
	m.spend(total / 256)
}

// foresee refuses a call whose small arguments ask for a huge result, before that is made.
func (m *machine) foresee(name string, arguments []datum) {
	number := func(i int) float64 {
		if i < len(arguments) {
			switch v := reflect.ValueOf(arguments[i].data); {
			case v.CanInt():
				return float64(v.Int())
			case v.CanFloat():
				return v.Float()
			}
		}
		return 0
	}
	text := func(i int) string {
		if i >= len(arguments) {
			return ""
		}
		s, _ := arguments[i].data.(string)
		return s
	}
	distance := func(from, to, step float64) float64 { return max(to-from, from-to) / max(step, -step, 1) * slotSize }
	switch plainName(name) {
	case "repeat":
		m.expect(number(0) * float64(len(text(1))))
	case "indent", "nindent":
		m.expect(number(0) * float64(1+strings.Count(text(1), "\n")))
	case "until":
		m.expect(distance(0, number(0), 1))
	case "untilStep":
		m.expect(distance(number(0), number(1), number(2)))
	case "seq":
		if len(arguments) == 3 {
			m.expect(distance(number(0), number(2), number(1)))
		} else {
			m.expect(distance(number(1), number(0), 1))
		}
	case "randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes":
		m.expect(number(0) * slotSize)
	case "replace":
		m.expect(float64(strings.Count(text(2), text(0))) * float64(len(text(1))))
	case "regexReplaceAll", "regexReplaceAllLiteral":
		// At worst every character is a match. Few are, so this is allowed more.
		m.expect(float64(len(text(1))) * float64(len(text(2))) / slotSize)
	case "wrapWith":
		m.expect(float64(len(text(2))) / max(number(0), 1) * float64(len(text(1))))
	case "join":
		m.expect(float64(len(text(0))) * float64(sizeOf(arguments[len(arguments)-1].data)) / slotSize)
	}
}
