// Package source holds the files that users wrote, positions in them, and
// diagnostics about them.
package source

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// MaxFileSize is the size of the largest file that cantor reads.
const MaxFileSize = 32 << 20

// BOM is the byte order mark that some editors put first. It stays in
// [File.Text], so that offsets are those of the file on disk.
const BOM = "\uFEFF"

// A File is the text of one input.
type File struct {
	Name    string // as shown to the user, with forward slashes
	Path    string // on disk; empty for embedded and in-memory files
	Text    string
	Builtin bool // part of cantor's embedded library
	// Verbatim says that the file is read as one string, whatever its name suggests.
	Verbatim bool

	indexLines sync.Once
	lineStarts []int

	mu     sync.Mutex
	masked map[[2]int32]struct{}
}

// Read loads the UTF-8 file at path, to be shown as name.
func Read(path, name string) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var size int64
	if info, err := f.Stat(); err == nil {
		size = info.Size()
	}
	file, err := readAll(f, name, size)
	if err != nil {
		return nil, err
	}
	file.Path = path
	return file, nil
}

// ReadFrom loads UTF-8 text from a stream, to be shown as name.
func ReadFrom(r io.Reader, name string) (*File, error) { return readAll(r, name, 0) }

var copyBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func readAll(r io.Reader, name string, size int64) (*File, error) {
	var text strings.Builder
	if size <= MaxFileSize {
		text.Grow(int(size))
		buffer := copyBuffers.Get().(*[32 << 10]byte)
		defer copyBuffers.Put(buffer)
		var err error
		if size, err = io.CopyBuffer(&text, io.LimitReader(r, MaxFileSize+1), buffer[:]); err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
	}
	if size > MaxFileSize {
		return nil, fmt.Errorf("%s: file is larger than the limit of %d MiB", name, MaxFileSize>>20)
	}
	f := &File{Name: name, Text: text.String()}
	if !utf8.ValidString(f.Text) || strings.IndexByte(f.Text, 0) >= 0 {
		at := strings.IndexFunc(f.Text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
		return nil, fmt.Errorf("%s:%d: file is not UTF-8 text; save it with the encoding UTF-8", name, f.Span(at, at).Position().Line)
	}
	return f, nil
}

// Span returns the span of the bytes from start up to end.
func (f *File) Span(start, end int) Span {
	return Span{File: f, Start: int32(start), End: int32(end)}
}

// LineStart returns the offset at which a line, counted from 1, begins.
func (f *File) LineStart(line int) int {
	starts := f.lines()
	if line > len(starts) {
		return len(f.Text)
	}
	return starts[max(line, 1)-1]
}

func (f *File) lines() []int {
	f.indexLines.Do(func() {
		f.lineStarts = []int{len(f.Text) - len(strings.TrimPrefix(f.Text, BOM))}
		for at := 0; ; {
			i := strings.IndexByte(f.Text[at:], '\n')
			if i < 0 {
				return
			}
			at += i + 1
			f.lineStarts = append(f.lineStarts, at)
		}
	})
	return f.lineStarts
}

// A Span is a range of bytes in a file. The zero Span is nowhere.
type Span struct {
	File       *File
	Start, End int32
}

// A Position is a place in a file as people count it: from 1, in characters.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// IsZero reports whether s is nowhere.
func (s Span) IsZero() bool { return s.File == nil }

// Text returns the bytes of s, secrets included.
func (s Span) Text() string {
	if s.IsZero() {
		return ""
	}
	return s.File.Text[s.Start:s.End]
}

// Contains reports whether inner lies within s.
func (s Span) Contains(inner Span) bool {
	return s.File == inner.File && s.Start <= inner.Start && inner.End <= s.End
}

// Or returns s, or fallback if s is nowhere.
func (s Span) Or(fallback Span) Span {
	if s.IsZero() {
		return fallback
	}
	return s
}

// Own reports whether s is in the user's files: not nowhere, and not in a built-in one.
func (s Span) Own() bool { return !s.IsZero() && !s.File.Builtin }

// OwnOr returns s if it is in the user's files, else fallback.
func (s Span) OwnOr(fallback Span) Span {
	if s.Own() {
		return s
	}
	return fallback
}

// Position returns where s begins.
func (s Span) Position() Position {
	if s.IsZero() {
		return Position{}
	}
	starts := s.File.lines()
	at := max(int(s.Start), starts[0])
	line, _ := slices.BinarySearch(starts, at+1)
	column := utf8.RuneCountInString(s.File.Text[starts[line-1]:at]) + 1
	return Position{File: s.File.Name, Line: line, Column: column}
}

// String returns file:line:column.
func (s Span) String() string {
	if s.IsZero() {
		return ""
	}
	p := s.Position()
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}
