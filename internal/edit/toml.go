package edit

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A tomlEditor edits a TOML file. What it adds takes the form of its neighbours: a section, a dotted key or an inline table.
type tomlEditor struct {
	file     *source.File
	top      *tomlNode // nil if the file does not parse
	comments []source.Span
	nodes    map[*Container]*tomlNode
}

func newTOML(file *source.File) *tomlEditor {
	t := &tomlEditor{file: file, nodes: map[*Container]*tomlNode{}}
	if t.top, t.comments = outlineTOML(file); t.top != nil {
		t.describe(t.top)
	}
	return t
}

// describe gives n, and all below it, their containers.
func (t *tomlEditor) describe(n *tomlNode) {
	if n.form == tomlScalar {
		return
	}
	n.container = &Container{Span: n.origin, List: n.isList(), HasComment: slices.ContainsFunc(t.comments, n.text.Contains)}
	t.nodes[n.container] = n
	for _, child := range n.children {
		t.describe(child)
		whole := child.entries[0]
		if child.form == tomlSection {
			whole = t.blocks(child)[0]
		}
		n.container.Items = append(n.container.Items, Item{Span: whole, Key: child.key, Value: child.origin})
	}
}

func (t *tomlEditor) Around(at source.Span) (found []*Container) {
	for n := t.top; n != nil && n.container != nil; {
		found = append(found, n.container)
		i := slices.IndexFunc(n.children, func(child *tomlNode) bool { return child.holds(at) })
		if i < 0 {
			break
		}
		n = n.children[i]
	}
	return found
}

func (t *tomlEditor) Replace(at source.Span, path value.Path, v value.Value) (Patch, error) {
	if len(path) > 0 || !fitsTOML(v) {
		return nil, unwritable(t.file)
	}
	// A table or an array is known by its key or its bracket.
	if i := slices.IndexFunc(t.Around(at), func(c *Container) bool { return c.Span == at }); i >= 0 {
		n := t.nodes[t.Around(at)[i]]
		if n.form != tomlInline {
			return nil, unwritable(t.file)
		}
		at = n.text
	}
	return Patch{{Span: at, Text: tomlStyle{quote: quoteAt(at)}.inline(v)}}, nil
}

func (t *tomlEditor) Insert(c *Container, i int, path value.Path, v value.Value) (Patch, error) {
	if !fitsTOML(v) {
		return nil, unwritable(t.file)
	}
	n := t.nodes[c]
	home := n.home()
	style := t.styleOf(n)
	switch {
	case home.form == tomlInline:
		layout := t.brackets(home)
		layout.entries = func(all value.Value) []string { return style.entries(n.keysFrom(home), all) }
		if !c.List {
			i = len(home.pairs)
		}
		return layout.insert(i, path, v), nil
	case n.form == tomlSections:
		return t.addElement(n, i, path, v, style), nil
	}
	// A table goes in a section of its own where the others of its parent do.
	isTable := (len(path) > 1 && !path[1].Element && !copiesScalars(path[1])) || (len(path) == 1 && v.Kind() == value.KindObject)
	hasSections := slices.ContainsFunc(n.children, func(child *tomlNode) bool { return child.form >= tomlSection })
	isTableList := path[len(path)-1].Element && len(path) == 2 && v.Kind() == value.KindObject
	if hasSections && (isTable || isTableList) {
		return t.after(n.entries, path, v, func(all value.Value) (lines []string) {
			for _, f := range all.Fields() {
				lines = append(lines, style.sections(append(n.keysFrom(nil), f.Key), f.Value)...)
			}
			return lines
		}), nil
	}
	if n.form == tomlImplied {
		return t.after(n.entries, path, v, func(all value.Value) []string { return style.sections(n.keysFrom(nil), all) }), nil
	}
	neighbours := n.pairs
	if n.form == tomlDotted {
		neighbours = n.entries
	}
	return t.after(neighbours, path, v, func(all value.Value) []string { return style.entries(n.keysFrom(home), all) }), nil
}

// after adds lines below the last of entries, or with none at the top of the file.
func (t *tomlEditor) after(entries []source.Span, path value.Path, v value.Value, lines func(value.Value) []string) Patch {
	newline := newlineOf(t.file)
	if len(entries) == 0 {
		return Patch{add(t.top.origin, path, v, func(all value.Value) string { return strings.Join(lines(all), newline) + newline })}
	}
	last := entries[len(entries)-1]
	indent, _ := indentBefore(last)
	below := nextLine(t.file, int(last.End))
	return Patch{add(t.file.Span(below, below), path, v, func(all value.Value) string {
		var text string
		if !strings.HasSuffix(t.file.Text[:below], "\n") {
			text = newline
		}
		for _, line := range lines(all) {
			if line != "" {
				text += indent + line
			}
			text += newline
		}
		return text
	})}
}

func (t *tomlEditor) addElement(list *tomlNode, i int, path value.Path, v value.Value, style tomlStyle) Patch {
	lines := func(all value.Value) []string { return style.sections(list.keysFrom(nil), all) }
	if i > 0 {
		return t.after(list.children[i-1].entries, path, v, lines)
	}
	newline := newlineOf(t.file)
	start := lineStart(t.file, int(list.entries[0].Start))
	return Patch{add(t.file.Span(start, start), path, v, func(all value.Value) string {
		return strings.Join(lines(all)[1:], newline) + newline + newline
	})}
}

func (t *tomlEditor) Remove(c *Container, i int) (Patch, error) {
	n := t.nodes[c]
	gone := n.children[i]
	var patch Patch
	if home := n.home(); home.form == tomlInline {
		for _, entry := range gone.entries {
			patch = append(patch, t.brackets(home).remove(slices.Index(home.pairs, entry))...)
		}
		return patch, nil
	}
	for _, block := range t.blocks(gone) {
		start := lineStart(t.file, int(block.Start))
		end := nextLine(t.file, int(block.End))
		// A section takes with it the empty line that set it apart.
		if strings.HasPrefix(block.Text(), "[") && start > 0 {
			if above := lineStart(t.file, start-1); strings.TrimSpace(t.file.Text[above:start]) == "" {
				start = above
			}
		}
		patch = append(patch, Edit{Span: t.file.Span(start, end)})
	}
	return patch, nil
}

// blocks joins those entries of n between which the file has no other.
func (t *tomlEditor) blocks(n *tomlNode) (blocks []source.Span) {
	previous := -1
	for _, entry := range n.entries {
		i, _ := slices.BinarySearchFunc(t.top.entries, entry, func(a, b source.Span) int { return int(a.Start) - int(b.Start) })
		if len(blocks) > 0 && i == previous+1 {
			blocks[len(blocks)-1].End = entry.End
		} else {
			blocks = append(blocks, entry)
		}
		previous = i
	}
	return blocks
}

func (t *tomlEditor) brackets(n *tomlNode) brackets {
	c := &Container{Span: n.text, List: n.isList()}
	for _, pair := range n.pairs {
		c.Items = append(c.Items, Item{Span: pair})
	}
	return brackets{Container: c, comments: t.comments, lineComment: "#"}
}

// A tomlStyle is how values are written in one table.
type tomlStyle struct {
	quote byte
	// dots means that a table with one key is written a.b = 1, and not a = { b = 1 }.
	dots bool
}

func (t *tomlEditor) styleOf(n *tomlNode) tomlStyle {
	var hasDots func(n *tomlNode) bool
	hasDots = func(n *tomlNode) bool { return n.form == tomlDotted || slices.ContainsFunc(n.children, hasDots) }
	near := n.origin
	if len(n.entries) > 0 {
		near = n.entries[len(n.entries)-1]
	}
	return tomlStyle{quote: quoteAt(near), dots: hasDots(n)}
}

// fitsTOML reports whether v holds no null, which TOML lacks.
func fitsTOML(v value.Value) bool {
	for _, leaf := range v.Leaves() {
		if leaf.Nullish() {
			return false
		}
	}
	return true
}

func (s tomlStyle) inline(v value.Value) string {
	switch v.Kind() {
	case value.KindString:
		// A literal string has no escapes.
		needsEscape := func(r rune) bool { return r == '\'' || unicode.IsControl(r) }
		if s.quote == '\'' && !strings.ContainsFunc(v.Str(), needsEscape) {
			return "'" + v.Str() + "'"
		}
		// DEL is the one character that JSON leaves bare and TOML does not.
		return strings.ReplaceAll(v.JSON(), "\x7f", `\u007f`)
	case value.KindArray:
		return "[" + strings.Join(s.entries(nil, v), ", ") + "]"
	case value.KindObject:
		if v.Empty() {
			return "{}"
		}
		return "{ " + strings.Join(s.entries(nil, v), ", ") + " }"
	}
	return v.Text()
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func (s tomlStyle) key(parts []string) string {
	texts := slices.Clone(parts)
	for i, part := range parts {
		if !bareKey.MatchString(part) {
			texts[i] = s.inline(value.String(part))
		}
	}
	return strings.Join(texts, ".")
}

// entries returns each element of an array, or each pair of a table with prefix before its key.
func (s tomlStyle) entries(prefix []string, v value.Value) (entries []string) {
	for _, item := range v.Items() {
		entries = append(entries, s.inline(item))
	}
	for _, f := range v.Fields() {
		keys := append(slices.Clip(prefix), f.Key)
		if s.dots && len(f.Value.Fields()) == 1 {
			entries = append(entries, s.entries(keys, f.Value)...)
		} else {
			entries = append(entries, s.key(keys)+" = "+s.inline(f.Value))
		}
	}
	return entries
}

// sections returns the lines of a table, or of an array of tables, each after an empty one.
func (s tomlStyle) sections(keys []string, v value.Value) (lines []string) {
	if v.Kind() == value.KindObject {
		return append([]string{"", "[" + s.key(keys) + "]"}, s.entries(nil, v)...)
	}
	for _, item := range v.Items() {
		lines = slices.Concat(lines, []string{"", "[[" + s.key(keys) + "]]"}, s.entries(nil, item))
	}
	return lines
}
