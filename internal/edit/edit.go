// Package edit changes values in users' files, and keeps every other byte.
//
// Each notation has an [Editor]: TypeScript, JSON, TOML, YAML and plain text. An editor changes
// nothing itself. It returns a [Patch], a few replacements of spans, so that
// patches can be tried in any combination before one set of them is written.
// Additions keep their values until then: two that need the same missing parent
// are written as one.
//
// [Editors] picks the editor by a file's name, and builds on it the operations
// that follow a path.
package edit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An Editor knows the notation of one file.
type Editor interface {
	// Around returns the containers that hold at, or are at, the outermost first.
	Around(at source.Span) []*Container
	// Replace writes v in place of the value at a span. With a path, it writes a container that holds v there.
	Replace(at source.Span, path value.Path, v value.Value) (Patch, error)
	// Insert adds v before item i of c, laid out like its neighbours. The path leads from c to v.
	Insert(c *Container, i int, path value.Path, v value.Value) (Patch, error)
	// Remove takes item i out of c. Comments beside it stay.
	Remove(c *Container, i int) (Patch, error)
}

// A Container is an object or a list as it is written, or a call that could be given an object.
type Container struct {
	Span       source.Span
	Items      []Item
	List       bool
	HasComment bool

	call bool
}

// An Item is an element, or a key with its value.
type Item struct {
	Span  source.Span
	Key   string
	Value source.Span // zero if it cannot be told from the key
}

// find returns the position of the item that step leads to, or -1.
func (c *Container) find(step value.Step) int {
	if !step.Element {
		// Of a repeated key, the last counts.
		for i, item := range slices.Backward(c.Items) {
			if item.Key == step.Key && !item.Value.IsZero() {
				return i
			}
		}
		return -1
	}
	if step.Index < len(c.Items) {
		return max(step.Index, -1)
	}
	return -1
}

// Editors are the editors of one build's files. The zero value is ready, and it is not safe for concurrent use.
type Editors struct {
	byFile map[*source.File]Editor
}

func (e *Editors) of(file *source.File) Editor {
	if editor := e.byFile[file]; editor != nil {
		return editor
	}
	var editor Editor
	switch extension := strings.ToLower(path.Ext(file.Name)); {
	case file.Path == "":
		editor = readOnly{file}
	case file.Verbatim:
		editor = textEditor{readOnly{file}}
	case slices.Contains([]string{".ts", ".mts", ".js", ".mjs"}, extension):
		editor = newScript(file)
	case extension == ".json":
		editor = newJSON(file)
	case extension == ".toml":
		editor = newTOML(file)
	default:
		editor = newYAML(file)
	}
	if e.byFile == nil {
		e.byFile = map[*source.File]Editor{}
	}
	e.byFile[file] = editor
	return editor
}

// IsYAML reports whether a span lies in a file that is edited as YAML.
func (e *Editors) IsYAML(at source.Span) bool {
	if at.IsZero() {
		return false
	}
	_, isYAML := e.of(at.File).(*yamlEditor)
	return isYAML
}

// IsScript reports whether a span lies in a TypeScript file.
func (e *Editors) IsScript(at source.Span) bool {
	_, isScript := e.of(at.File).(*scriptEditor)
	return isScript
}

func (e *Editors) around(at source.Span) []*Container {
	if !at.Own() {
		return nil
	}
	return e.of(at.File).Around(at)
}

// ContainerAt returns the container that is written at a span, or nil.
func (e *Editors) ContainerAt(at source.Span) *Container {
	for _, c := range e.around(at) {
		if c.Span == at {
			return c
		}
	}
	return nil
}

// Enclosing returns the innermost item that holds at, as a container and a position. Without one it returns nil.
func (e *Editors) Enclosing(at source.Span) (*Container, int) {
	for _, c := range slices.Backward(e.around(at)) {
		i := slices.IndexFunc(c.Items, func(item Item) bool { return item.Span.Contains(at) })
		if i >= 0 {
			return c, i
		}
	}
	return nil, -1
}

// Replace writes now in place of the literal at a span. old, if it is known, goes into the description.
func (e *Editors) Replace(at source.Span, old, now value.Value) (Patch, error) {
	if err := e.checkEditable(at); err != nil {
		return nil, err
	}
	patch, err := e.of(at.File).Replace(at, nil, now)
	patch = patch.making(Change{At: at, Value: now})
	if at.File.Verbatim {
		return patch.about(at, linesSummary(at.Text(), now.Str())), err
	}
	return patch.about(at, changeSummary(old, now)), err
}

// ReplaceTemplateText is [Editors.Replace] for a stretch of text between the holes of a template string.
func (e *Editors) ReplaceTemplateText(at source.Span, old, now value.Value) (Patch, error) {
	if err := e.checkEditable(at); err != nil {
		return nil, err
	}
	if now.Container() {
		return nil, unwritable(at.File)
	}
	return Patch{{Span: at, Text: templateText(now.Text())}}.about(at, changeSummary(old, now)), nil
}

// Insert adds v before item i of c. The path leads from c to v.
func (e *Editors) Insert(c *Container, i int, path value.Path, v value.Value) (Patch, error) {
	patch, err := e.of(c.Span.File).Insert(c, i, path, v)
	return patch.about(c.Span, additionSummary(path, v)).making(Change{At: c.Span, Path: appended(path, v), Value: v}), err
}

// appended returns a path whose first step, if that is to an element, leads to none that a list has.
func appended(path value.Path, v value.Value) value.Path {
	if !path[0].Element {
		return path
	}
	return append(value.Path{Append(cmp.Or(path[0].Key, v.JSON()))}, path[1:]...)
}

// Remove takes item i out of c.
func (e *Editors) Remove(c *Container, i int) (Patch, error) {
	at := c.Items[i].Span
	if err := e.checkEditable(at); err != nil {
		return nil, err
	}
	patch, err := e.of(at.File).Remove(c, i)
	oneLine := strings.Join(strings.Fields(at.Text()), " ")
	change := Change{At: c.Span, Path: value.Path{{Key: c.Items[i].Key, Index: i, Element: c.List}}, Removed: at}
	return patch.about(at, "remove "+source.Shorten(oneLine, briefLength)).making(change), err
}

// Top stands for all of a TOML file, or the first document of a YAML file, even an empty one, in [Editors.Set].
func Top(file *source.File) source.Span { return file.Span(0, 0) }

// Append returns the step that adds an element to the end of a list. Steps with one name lead to one new element.
func Append(name string) value.Step { return value.Step{Key: name, Index: -1, Element: true} }

// IntoYAML is the step into a new string that holds YAML, as an inline patch does.
var IntoYAML = value.Step{Key: "\x00yaml"}

// Set gives the value at a path, below the value written at a span, the value v.
// It adds what is missing on the way, and appends an element that a list lacks.
func (e *Editors) Set(at source.Span, path value.Path, v value.Value) (Patch, error) {
	at, rest := e.descend(at, path)
	if !at.Own() {
		return nil, fmt.Errorf("no file of yours holds %s", path)
	}
	if c := e.ContainerAt(at); c != nil && len(rest) > 0 && c.List == rest[0].Element {
		return e.Insert(c, len(c.Items), rest, v)
	}
	if err := e.checkEditable(at); err != nil {
		return nil, err
	}
	patch, err := e.of(at.File).Replace(at, rest, v)
	if len(path) == 0 {
		return patch.about(at, changeSummary(value.Value{}, v)), err
	}
	return patch.about(at, "set "+shownPath(path)+" to "+brief(v)), err
}

// Delete removes the item at a path, below the value written at a span.
func (e *Editors) Delete(at source.Span, path value.Path) (Patch, error) {
	if last := len(path) - 1; last >= 0 {
		parent, rest := e.descend(at, path[:last])
		if c := e.ContainerAt(parent); c != nil && len(rest) == 0 && c.find(path[last]) >= 0 {
			return e.Remove(c, c.find(path[last]))
		}
	}
	return nil, fmt.Errorf("%s is not written at %s", path, at)
}

// descend follows a path as far as it is written, and returns the value that it got to and the rest.
func (e *Editors) descend(at source.Span, path value.Path) (source.Span, value.Path) {
	if e.IsYAML(at) && at == Top(at.File) {
		at = e.of(at.File).(*yamlEditor).top()
	}
	if !at.IsZero() && at == Top(at.File) {
		if t, isTOML := e.of(at.File).(*tomlEditor); isTOML && t.top != nil {
			at = t.top.origin
		}
	}
	for len(path) > 0 {
		c := e.ContainerAt(at)
		if c == nil || c.List != path[0].Element || c.find(path[0]) < 0 {
			break
		}
		at = c.Items[c.find(path[0])].Value
		path = path[1:]
	}
	return at, path
}

func (e *Editors) checkEditable(at source.Span) error {
	if len(at.MaskedWithin()) > 0 {
		return fmt.Errorf("the literal at %s is also part of a secret", at)
	}
	return nil
}

func unwritable(file *source.File) error {
	return fmt.Errorf("the live value cannot be written in %s", file.Name)
}

// readOnly is the editor of text that is no file, such as standard input.
type readOnly struct{ file *source.File }

func (readOnly) Around(source.Span) []*Container { return nil }

func (r readOnly) Replace(source.Span, value.Path, value.Value) (Patch, error) {
	return nil, unwritable(r.file)
}

func (r readOnly) Insert(*Container, int, value.Path, value.Value) (Patch, error) {
	return nil, unwritable(r.file)
}

func (r readOnly) Remove(*Container, int) (Patch, error) { return nil, unwritable(r.file) }
