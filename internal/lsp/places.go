package lsp

import (
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/aymanbagabas/go-udiff"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/source"
)

// A build knows a file by its real path and a place by its byte. An editor knows
// a file by the URI under which it was opened, and counts in units of UTF-16.

// names translate between URIs and real paths.
type names struct {
	// spellings hold, by real path, the URIs that the editor has used for files and folders.
	spellings sync.Map
}

// pathOf returns the real path of a URI, or "" if it is no file's.
func (n *names) pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	path := parsed.Path
	if runtime.GOOS == "windows" {
		path = strings.TrimPrefix(path, "/")
	}
	path = realPath(filepath.FromSlash(path))
	n.spellings.Store(path, uri)
	return path
}

// realPath resolves the links in as much of a path as exists.
func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// uriOf spells a path as the editor has spelled it, or the nearest folder above it.
func (n *names) uriOf(path string) string {
	var uri any
	known := input.Above(path, func(at string) (found bool) {
		uri, found = n.spellings.Load(at)
		return found
	})
	if known == "" {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	}
	rest := &url.URL{Path: filepath.ToSlash(path[len(known):])}
	return strings.TrimSuffix(uri.(string), "/") + rest.EscapedPath()
}

func (n *names) locationOf(span source.Span) protocol.Location {
	return protocol.Location{URI: n.uriOf(span.File.Path), Range: rangeOf(span)}
}

// editOf returns changes of files as replacements of whole lines.
func (n *names) editOf(files []*edit.FileChange) *protocol.WorkspaceEdit {
	changes := map[string][]protocol.TextEdit{}
	for _, change := range files {
		uri := n.uriOf(change.File.Path)
		for _, lines := range udiff.Lines(change.File.Text, change.Text()) {
			replaced := rangeOf(change.File.Span(lines.Start, lines.End))
			changes[uri] = append(changes[uri], protocol.TextEdit{Range: replaced, NewText: strings.TrimPrefix(lines.New, source.BOM)})
		}
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}

// isInFile reports whether a span lies in a file that an editor can open.
func isInFile(span source.Span) bool { return span.Own() && span.File.Path != "" }

func rangeOf(span source.Span) protocol.Range {
	if span.IsZero() {
		return protocol.Range{}
	}
	return protocol.Range{Start: positionOf(span.File, int(span.Start)), End: positionOf(span.File, int(span.End))}
}

func positionOf(file *source.File, offset int) protocol.Position {
	line := file.Span(offset, offset).Position().Line
	position := protocol.Position{Line: protocol.UInteger(line - 1)}
	for _, r := range file.Text[min(file.LineStart(line), offset):offset] {
		position.Character += protocol.UInteger(utf16.RuneLen(r))
	}
	return position
}

// offsetOf returns the byte at a position. One past the end of its line stands for that end.
func offsetOf(file *source.File, at protocol.Position) int {
	start := file.LineStart(int(at.Line) + 1)
	line := strings.TrimRight(file.Text[start:file.LineStart(int(at.Line)+2)], "\r\n")
	units := 0
	for i, r := range line {
		if units >= int(at.Character) {
			return start + i
		}
		units += utf16.RuneLen(r)
	}
	return start + len(line)
}

func edited(text string, change any) string {
	part, isPart := change.(protocol.TextDocumentContentChangeEvent)
	if !isPart {
		return change.(protocol.TextDocumentContentChangeEventWhole).Text
	}
	file := &source.File{Text: text}
	start := offsetOf(file, part.Range.Start)
	return text[:start] + part.Text + text[max(start, offsetOf(file, part.Range.End)):]
}

// sharesLines reports whether a span of the file at path lies on some line of a range.
func sharesLines(span source.Span, path string, lines protocol.Range) bool {
	if !isInFile(span) || span.File.Path != path {
		return false
	}
	own := headOf(span)
	return own.Start.Line <= lines.End.Line && lines.Start.Line <= own.End.Line
}

// headOf returns the range of a span's first line, so that a finding about an object does not underline all of it.
func headOf(span source.Span) protocol.Range {
	first, _, _ := strings.Cut(span.Text(), "\n")
	span.End = span.Start + int32(len(strings.TrimSuffix(first, "\r")))
	return rangeOf(span)
}
