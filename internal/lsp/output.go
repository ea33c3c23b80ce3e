package lsp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
)

// outputs are the files in which builds are shown. They are files because every editor can open one.
type outputs struct {
	mu    sync.Mutex
	dir   string
	shown map[string]shownOutput // by path
}

type shownOutput struct{ unitKey, env string }

// write stores a view's output without its secrets, and returns the path.
func (o *outputs) write(u *unit, v *view) (path string, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.dir == "" {
		if o.dir, err = os.MkdirTemp("", "cantor-output-"); err != nil {
			return "", err
		}
		o.dir = realPath(o.dir)
		o.shown = map[string]shownOutput{}
	}
	var text []byte
	for _, document := range documentsOf(engine.Masked(v.Build)) {
		text = codec.AppendYAML(append(text, "---\n"...), document)
	}
	path = filepath.Join(o.dir, fmt.Sprintf("built-%s.yaml", plan.Hash(u.key, v.env)[:8]))
	o.shown[path] = shownOutput{unitKey: u.key, env: v.env}
	return path, atomicfile.Write(path, fmt.Appendf(nil, "# %s\n%s", source.Printable(labelled("Built by cantor", v.env)), text))
}

func (o *outputs) at(path string) (shown shownOutput, isOutput bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	shown, isOutput = o.shown[path]
	return shown, isOutput
}

func (o *outputs) remove() {
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = os.RemoveAll(o.dir) // what is left holds no secret
}

func documentsOf(outputs []*lexicon.Output) (documents []value.Value) {
	for _, output := range outputs {
		documents = append(documents, output.Document.AsList()...)
	}
	return documents
}

// definition leads from a field of a shown output to its source.
func (s *server) definition(ctx context.Context, p *protocol.DefinitionParams) (any, error) {
	path := s.pathOf(p.TextDocument.URI)
	shown, isOutput := s.outputs.at(path)
	if !isOutput {
		return nil, nil
	}
	now, err := s.settled(ctx)
	if err != nil {
		return nil, err
	}
	file := now.file(path)
	written, _ := codec.ParseYAML(file, codec.YAMLOptions{}) // the user may have typed in it
	for _, u := range now.units {
		v := u.view(shown.env)
		if u.key != shown.unitKey || v == nil || v.Build == nil {
			continue
		}
		// The newest build answers, so that the place is right although source has been edited since.
		built := value.List(documentsOf(v.Build.Printed())...)
		if span := sourceOf(built, pathAt(value.List(written...), offsetOf(file, p.Position)), v.Build.Resources()); isInFile(span) {
			return s.locationOf(span), nil
		}
	}
	return nil, nil
}

// pathAt returns the path to the last key or element of node that begins at or before an offset.
func pathAt(node value.Value, offset int) (path value.Path) {
	for {
		var step value.Path
		for _, f := range node.Fields() {
			if lineStartOf(f.Span()) <= offset {
				step = value.Keys(f.Key)
			}
		}
		for i, item := range node.Items() {
			if lineStartOf(item.Span()) <= offset {
				step = value.Path{}.Index(i)
			}
		}
		if step == nil {
			return path
		}
		path = append(path, step...)
		node = node.At(step)
	}
}

// lineStartOf makes all of a line stand for the field on it, since the output has one on each.
func lineStartOf(span source.Span) int {
	if span.IsZero() {
		return 0
	}
	return span.File.LineStart(span.Position().Line)
}

// sourceOf returns where the value at a path was written, or the nearest around it that has a place.
func sourceOf(node value.Value, path value.Path, resources []*lexicon.Resource) (span source.Span) {
	around := &lexicon.Resource{}
	for _, step := range path {
		node = node.At(value.Path{step})
		for _, r := range resources {
			if node.Container() && r.Body.Data == node.Data {
				around = r
			}
		}
		span = provenance.Of(node.Origin, around.Span, around.Call).Span.OwnOr(span)
	}
	return span
}
