package edit

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// brackets lays out a container whose items stand between brackets, with commas
// between them: any of TypeScript's or JSON's, and YAML's flow style.
type brackets struct {
	*Container
	comments    []source.Span // at least those within it
	lineComment string        // what starts a comment that runs to the line's end
	// entries returns the text of each element or field of a container.
	entries func(value.Value) []string
}

func (b brackets) file() *source.File { return b.Span.File }

// commaAfter returns the offset of the comma that follows item i, or -1.
func (b brackets) commaAfter(i int) int {
	end := b.Span.End
	if i+1 < len(b.Items) {
		end = b.Items[i+1].Span.Start
	}
	for at := int(end) - 1; at >= int(b.Items[i].Span.End); at-- {
		here := b.file().Span(at, at+1)
		inComment := func(comment source.Span) bool { return comment.Contains(here) }
		if here.Text() == "," && !slices.ContainsFunc(b.comments, inComment) {
			return at
		}
	}
	return -1
}

// remove takes item i out with its comma, and with its line if nothing else is on it.
func (b brackets) remove(i int) Patch {
	file := b.file()
	item := b.Items[i].Span
	from := int(item.Start)
	to := int(item.End)
	comma := b.commaAfter(i)
	indent, beginsLine := indentBefore(item)

	var strayComma Patch
	switch {
	case comma >= 0 && slices.ContainsFunc(b.comments, file.Span(to, comma).Contains):
		strayComma = Patch{{Span: file.Span(comma, comma+1)}}
	case comma >= 0:
		to = comma + 1
	case i > 0 && beginsLine:
		before := b.commaAfter(i - 1)
		strayComma = Patch{{Span: file.Span(before, before+1)}}
	case i > 0:
		from = b.commaAfter(i - 1)
	}

	rest := restOfLine(file, to)
	if beginsLine && strings.TrimSpace(rest) == "" {
		from -= len(indent)
		to = nextLine(file, to)
	} else if comma >= 0 || i == 0 {
		to += len(rest) - len(strings.TrimLeft(rest, " "))
	}
	patch := append(Patch{{Span: file.Span(from, to)}}, strayComma...)
	for i := range patch {
		patch[i].item = item
	}
	return patch
}

// insert adds an entry before item i.
func (b brackets) insert(i int, path value.Path, v value.Value) Patch {
	file := b.file()
	last := len(b.Items) - 1
	separator := ", "
	onOwnLines := false
	if last >= 0 {
		var indent string
		if indent, onOwnLines = indentBefore(b.Items[min(i, last)].Span); onOwnLines {
			separator = "," + newlineOf(file) + indent
		}
	}

	offset := int(b.Span.End) - 1
	var before, after string
	var missingComma Patch
	switch {
	case b.call:
		before = "{ "
		after = " }"
	case last < 0 && !b.List:
		before = " "
		after = " "
	case last < 0:
	case i <= last:
		offset = int(b.Items[i].Span.Start)
		after = separator
	default:
		offset = int(b.Items[last].Span.End)
		before = separator
		comma := b.commaAfter(last)
		end := max(offset, comma+1)
		// A comment at the end of the last line stays with that line.
		if rest := restOfLine(file, end); onOwnLines && strings.HasPrefix(strings.TrimSpace(rest), b.lineComment) {
			if comma < 0 {
				missingComma = Patch{{Span: file.Span(offset, offset), Text: ","}}
			}
			offset = end + len(rest)
			before = strings.TrimPrefix(separator, ",")
			after = ","
		}
	}
	entry := add(file.Span(offset, offset), path, v, func(all value.Value) string {
		return before + strings.Join(b.entries(all), separator) + after
	})
	patch := append(Patch{entry}, missingComma...)
	if last >= 0 && i > last {
		entry.addition.writeAlone = func(all value.Value) string { return strings.Join(b.entries(all), separator) }
		for i := range patch {
			patch[i].follows = b.Items[last].Span
		}
	}
	return patch
}

// around returns those of containers that hold at, in their order.
func around(containers []*Container, at source.Span) []*Container {
	var found []*Container
	for _, c := range containers {
		if c.Span.Contains(at) {
			found = append(found, c)
		}
	}
	return found
}
