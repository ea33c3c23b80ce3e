package edit

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A yamlStyle is how a file lays out its blocks.
type yamlStyle struct {
	newline string
	// step and listStep are how far a mapping and a list are indented below their key.
	step, listStep int
	// noBlockScalars puts text of several lines in quotes.
	noBlockScalars bool
}

const defaultStep = 2

// styleOf goes by the first mapping and the first list that stand below a key.
func styleOf(file *source.File, documents []*yamlNode) yamlStyle {
	style := yamlStyle{newline: newlineOf(file), step: -1, listStep: -1}
	var visit func(nodes []*yamlNode)
	visit = func(nodes []*yamlNode) {
		for _, n := range nodes {
			if !n.isBlockContainer() || n.exotic {
				continue
			}
			step := &style.step
			if n.container.List {
				step = &style.listStep
			}
			if n.underKey() && *step < 0 {
				*step = n.children[0].indent - n.indent
			}
			visit(n.children)
		}
	}
	visit(documents)
	if style.step <= 0 {
		style.step = max(style.listStep, defaultStep)
	}
	if style.listStep < 0 {
		style.listStep = style.step
	}
	return style
}

func (s yamlStyle) quoted() yamlStyle {
	s.noBlockScalars = true
	return s
}

// isBlock reports whether v is written on lines of its own.
func isBlock(v value.Value) bool { return v.Container() && !v.Empty() }

// lines writes the entries of a container in block style. The last line has no line end.
func (s yamlStyle) lines(v value.Value, indent int) string {
	const dash = "- "
	margin := strings.Repeat(" ", indent)
	var entries []string
	for _, element := range v.Items() {
		if isBlock(element) {
			entries = append(entries, margin+dash+strings.TrimLeft(s.lines(element, indent+len(dash)), " "))
		} else {
			entries = append(entries, margin+dash+s.scalar(element, indent+len(dash)))
		}
	}
	for _, f := range v.Fields() {
		entry := margin + yamlString(f.Key, 0, false) + ":"
		switch {
		case !isBlock(f.Value):
			entry += " " + s.scalar(f.Value, indent+s.step)
		case f.Value.Kind() == value.KindArray:
			entry += s.newline + s.lines(f.Value, indent+s.listStep)
		default:
			entry += s.newline + s.lines(f.Value, indent+s.step)
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, s.newline)
}

func (s yamlStyle) scalar(v value.Value, indent int) string {
	if !s.noBlockScalars && fitsBlock(v) && strings.Contains(v.Str(), "\n") {
		return s.blockScalar(v.Str(), "|", "", indent)
	}
	return inlineYAML(v, 0, false)
}

// fitsBlock reports whether v is text that a block scalar holds with no indicator but a dash.
func fitsBlock(v value.Value) bool {
	text := strings.TrimSuffix(v.Str(), "\n")
	hasBlankEnds := text != strings.TrimSpace(text)
	unfit := func(r rune) bool { return r != '\n' && r != '\t' && !standsForItself(r) }
	return text != "" && !hasBlankEnds && !strings.ContainsFunc(text, unfit)
}

func (s yamlStyle) blockScalar(text, indicator, comment string, indent int) string {
	text, endsLine := strings.CutSuffix(text, "\n")
	if !endsLine {
		indicator += "-"
	}
	lines := []string{indicator + comment}
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			line = strings.Repeat(" ", indent) + line
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, s.newline)
}

// inlineYAML writes v on one line. A string gets the quotes of style, if they can hold it.
func inlineYAML(v value.Value, style yaml.Style, inFlow bool) string {
	switch v.Kind() {
	case value.KindString:
		return yamlString(v.Str(), style, inFlow)
	case value.KindArray:
		return "[" + strings.Join(flowEntries(v), ", ") + "]"
	case value.KindObject:
		return "{" + strings.Join(flowEntries(v), ", ") + "}"
	}
	return strings.TrimSuffix(string(codec.AppendYAML(nil, v)), "\n")
}

func flowEntries(v value.Value) []string {
	writeValue := func(v value.Value) string { return inlineYAML(v, 0, true) }
	writeKey := func(key string) string { return yamlString(key, 0, true) }
	return entriesOf(v, writeValue, writeKey)
}

func yamlString(text string, style yaml.Style, inFlow bool) string {
	needsEscapes := strings.ContainsFunc(text, func(r rune) bool { return !standsForItself(r) })
	switch {
	case needsEscapes || style&yaml.DoubleQuotedStyle != 0:
	case style&yaml.SingleQuotedStyle != 0:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case readsBackPlain(text, inFlow):
		return text
	}
	var quoted strings.Builder
	for _, r := range value.String(text).JSON() {
		if standsForItself(r) {
			quoted.WriteRune(r)
		} else {
			fmt.Fprintf(&quoted, `\u%04X`, r)
		}
	}
	return quoted.String()
}

// standsForItself reports whether every version of YAML reads r as r within a line.
func standsForItself(r rune) bool {
	return !unicode.IsControl(r) && !strings.ContainsRune("\u2028\u2029\uFEFF\uFFFE\uFFFF", r)
}

// oldScalars are what YAML 1.1, which kubectl and Helm read, takes for something other than text.
var oldScalars = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:y|n|yes|no|on|off|=|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?)$`)
})

// readsBackPlain asks the parser whether text needs no quotes.
func readsBackPlain(text string, inFlow bool) bool {
	if text == "" || oldScalars().MatchString(text) || strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...") {
		return false
	}
	if inFlow && (strings.ContainsAny(text, ",[]{}?") || text[0] == ':' || text == "-") {
		return false
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte("key: "+text), &document) != nil {
		return false
	}
	read := document.Content[0].Content[1]
	return read.Kind == yaml.ScalarNode && read.Tag == "!!str" && read.Style == 0 && read.Value == text
}
