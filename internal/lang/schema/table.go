package schema

import (
	"iter"
	"slices"
	"strings"
)

// A Table is lines of tab-separated columns, sorted bytewise by the first, each
// ending in a newline. It is searched as it lies, so embedding one costs nothing at start-up.
type Table string

// A Row is one line of a table.
type Row string

// NewTable sorts rows and joins them. No column may hold a tab or a newline.
func NewTable(rows [][]string) Table {
	sorted := slices.Clone(rows)
	slices.SortFunc(sorted, slices.Compare)
	var b strings.Builder
	for _, row := range sorted {
		b.WriteString(strings.Join(row, "\t"))
		b.WriteByte('\n')
	}
	return Table(b.String())
}

// Lookup returns the first row whose first column is key.
func (t Table) Lookup(key string) (Row, bool) {
	line, _, _ := strings.Cut(string(t[t.seek(key):]), "\n")
	if row := Row(line); line != "" && row.Key() == key {
		return row, true
	}
	return "", false
}

// seek returns the offset of the first row whose key is not less than key.
func (t Table) seek(key string) int {
	low := 0
	high := len(t)
	for low < high {
		// Halve by bytes, and back up to the start of that line.
		start := low + strings.LastIndexByte(string(t[low:(low+high)/2]), '\n') + 1
		line, _, _ := strings.Cut(string(t[start:]), "\n")
		if Row(line).Key() < key {
			low = min(start+len(line)+1, len(t))
		} else {
			high = start
		}
	}
	return low
}

// Rows yields every row in order.
func (t Table) Rows() iter.Seq[Row] { return t.WithPrefix("") }

// WithPrefix yields the rows whose first column begins with prefix.
func (t Table) WithPrefix(prefix string) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for line := range strings.Lines(string(t[t.seek(prefix):])) {
			row := Row(strings.TrimSuffix(line, "\n"))
			if !strings.HasPrefix(row.Key(), prefix) || !yield(row) {
				return
			}
		}
	}
}

// Keys yields the first column of every row.
func (t Table) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for row := range t.Rows() {
			if !yield(row.Key()) {
				return
			}
		}
	}
}

// Key returns the first column.
func (r Row) Key() string { return r.Column(0) }

// Column returns the column at position i, counted from 0, or "".
func (r Row) Column(i int) string {
	column, rest, _ := strings.Cut(string(r), "\t")
	for ; i > 0; i-- {
		column, rest, _ = strings.Cut(rest, "\t")
	}
	return column
}
