package workload

import (
	"bytes"
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// MaxFileSize is the size of the largest file that [Parse] reads.
const MaxFileSize = 1 << 20

// JSONSchema describes workload files to editors.
//
//go:embed workload.schema.json
var JSONSchema string

// A Layer is the stage of validation that found a problem.
type Layer string

// Layers, in the order in which they run.
const (
	LayerParse    Layer = "parse"
	LayerShape    Layer = "shape"
	LayerSemantic Layer = "semantic"
	// LayerContext is a lookup that failed or is not configured: the rule was neither broken nor passed.
	LayerContext Layer = "context"
)

// A Position is a stretch of a file. Lines and columns count from 1, and offsets count bytes from 0.
type Position struct {
	Line, Column int
	Start, End   int
}

// A Problem is an error or a warning about one field.
type Problem struct {
	Layer    Layer
	Path     string // such as expose.mesh.ports[0]; empty for the whole file
	Message  string
	Position Position
}

func (p Problem) Error() string {
	if p.Path == "" {
		return p.Message
	}
	return fmt.Sprintf("field %s: %s", p.Path, p.Message)
}

// A Report holds all the problems of a file, each list in the order of the rules.
type Report struct{ Errors, Warnings []Problem }

// OK reports whether there are no errors.
func (r Report) OK() bool { return len(r.Errors) == 0 }

// A Document is one workload file. Exactly one of its kinds is set.
type Document struct {
	Container    *Spec
	StaticAssets *StaticAssets
	Recipe       *Recipe

	tree     value.Value
	warnings []Problem
}

// Parse reads a workload file: JSON if it starts with a brace, and TOML
// otherwise. The document is nil if the report has errors. name is for messages.
func Parse(name string, data []byte) (*Document, Report) {
	tree, err := readTree(name, data)
	if err != nil {
		var problems source.Diagnostics
		problems.Add(err)
		return nil, Report{Errors: []Problem{{
			Layer:    LayerParse,
			Message:  problems[0].Message,
			Position: positionOf(problems[0].Span),
		}}}
	}
	var report Report
	d := node{Value: tree, report: &report}.document()
	if !report.OK() {
		return nil, report
	}
	d.tree = tree
	d.warnings = report.Warnings
	return d, report
}

func readTree(name string, data []byte) (value.Value, error) {
	if len(data) > MaxFileSize {
		return value.Value{}, fmt.Errorf("file is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	file, err := source.ReadFrom(bytes.NewReader(data), name)
	if err != nil {
		return value.Value{}, err
	}
	text := strings.TrimSpace(strings.TrimPrefix(file.Text, source.BOM))
	if strings.HasPrefix(text, "{") || strings.EqualFold(filepath.Ext(name), ".json") {
		return codec.ParseJSON(file)
	}
	return codec.ParseTOML(file)
}

func positionOf(span source.Span) Position {
	at := span.Position()
	return Position{at.Line, at.Column, int(span.Start), int(span.End)}
}

// Locate returns where the field at a path of keys and indexes is written. If it
// is not, it returns the nearest field above it, and false.
func (d *Document) Locate(path ...any) (Position, bool) {
	v := d.tree
	for _, step := range path {
		var next value.Value
		switch s := step.(type) {
		case string:
			next = v.Get(s)
		case int:
			next = v.At(value.Path{}.Index(s))
		}
		if !next.Defined() {
			return positionOf(v.Span()), false
		}
		v = next
	}
	return positionOf(v.Span()), true
}

// problem returns a problem with the field at path.
func (d *Document) problem(layer Layer, path []any, format string, args ...any) Problem {
	var written value.Path
	for _, step := range path {
		if i, ok := step.(int); ok {
			written = written.Index(i)
		} else {
			written = written.Key(step.(string))
		}
	}
	at, _ := d.Locate(path...)
	return Problem{Layer: layer, Path: written.String(), Message: fmt.Sprintf(format, args...), Position: at}
}

func field(path ...any) []any { return path }
