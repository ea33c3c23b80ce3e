package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Severity says whether a diagnostic stops the command.
type Severity uint8

// Severities, gravest first.
const (
	Error Severity = iota
	Warning
	Info
)

func (s Severity) String() string { return [...]string{"error", "warning", "info"}[s] }

// A Diagnostic is one problem, at the place that caused it.
type Diagnostic struct {
	Severity Severity
	Span     Span
	Message  string
	Hint     string // what to write instead
	Notes    []Note
	Rule     string // under which lint lists a warning as a finding, if any
}

// A Note names another place that has a part in a problem.
type Note struct {
	Span    Span
	Message string
}

// Errorf returns an error at span.
func Errorf(span Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Span: span, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a warning at span.
func Warningf(span Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Warning, Span: span, Message: fmt.Sprintf(format, args...)}
}

// WithHint sets what to write instead, and returns d.
func (d *Diagnostic) WithHint(hint string) *Diagnostic {
	d.Hint = hint
	return d
}

// WithNote adds a related place, and returns d.
func (d *Diagnostic) WithNote(span Span, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, Note{span, fmt.Sprintf(format, args...)})
	return d
}

func (d *Diagnostic) Error() string {
	if d.Span.IsZero() {
		return d.Message
	}
	return d.Span.String() + ": " + d.Message
}

// Format returns d in full: position, message, source line, caret, hint and notes.
func (d *Diagnostic) Format() string {
	var b strings.Builder
	writeAt(&b, d.Span, d.Severity.String(), d.Message)
	if d.Hint != "" {
		fmt.Fprintf(&b, "  %s\n", Printable(d.Hint))
	}
	for _, n := range d.Notes {
		writeAt(&b, n.Span, "note", n.Message)
	}
	return b.String()
}

func writeAt(b *strings.Builder, span Span, label, message string) {
	lines := strings.Split(message, "\n")
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	message = strings.Join(lines, "\n  ")
	if span.IsZero() {
		fmt.Fprintf(b, "%s: %s\n", label, message)
		return
	}
	number := strconv.Itoa(span.Position().Line)
	excerpt := span.Excerpt()
	fmt.Fprintf(b, "%s: %s: %s\n", span, label, message)
	fmt.Fprintf(b, "  %s | %s\n  %*s | %s\n", number, excerpt.Line(), len(number), "", excerpt.Caret())
}

// Diagnostics is a list of problems. It is an error when one of them is.
type Diagnostics []*Diagnostic

// Add appends err, whatever its form. A nil error adds nothing.
func (ds *Diagnostics) Add(err error) {
	if err == nil {
		return
	}
	if list, ok := errors.AsType[Diagnostics](err); ok {
		*ds = append(*ds, list...)
	} else if d, ok := errors.AsType[*Diagnostic](err); ok {
		*ds = append(*ds, d)
	} else {
		*ds = append(*ds, &Diagnostic{Message: err.Error()})
	}
}

// Errorf adds an error at span and returns it, for a hint or a note.
func (ds *Diagnostics) Errorf(span Span, format string, args ...any) *Diagnostic {
	d := Errorf(span, format, args...)
	*ds = append(*ds, d)
	return d
}

// Warningf adds a warning at span and returns it, for a hint or a note.
func (ds *Diagnostics) Warningf(span Span, format string, args ...any) *Diagnostic {
	d := Warningf(span, format, args...)
	*ds = append(*ds, d)
	return d
}

// Err returns ds if it holds an error, and nil if it holds at most warnings.
func (ds Diagnostics) Err() error {
	if slices.ContainsFunc(ds, func(d *Diagnostic) bool { return d.Severity == Error }) {
		return ds
	}
	return nil
}

func (ds Diagnostics) Error() string {
	var lines []string
	for _, d := range ds {
		if d.Severity == Error {
			lines = append(lines, d.Error())
		}
	}
	return strings.Join(lines, "\n")
}

// Sorted returns ds in the order of the source, without repeats, so that
// parallel work reports predictably.
func (ds Diagnostics) Sorted() Diagnostics {
	name := func(d *Diagnostic) string {
		if d.Span.IsZero() {
			return ""
		}
		return d.Span.File.Name
	}
	compare := func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Message, b.Message))
	}
	sorted := slices.Clone(ds)
	slices.SortStableFunc(sorted, compare)
	return slices.CompactFunc(sorted, func(a, b *Diagnostic) bool { return compare(a, b) == 0 })
}
