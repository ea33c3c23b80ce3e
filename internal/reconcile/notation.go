package reconcile

import (
	"path"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A notation is how values are written at one place: the file's language, and the quotes and line ends in use.
type notation struct {
	extension string
	quote     byte
	newline   string
	multiline bool // the literal being replaced spans lines
}

func notationOf(at source.Span) notation {
	n := notation{extension: path.Ext(at.File.Name), quote: '"', newline: "\n"}
	for _, text := range []string{at.File.Text, at.Text()} {
		if i := strings.IndexAny(text, `"'`); i >= 0 {
			n.quote = text[i]
		}
	}
	if strings.HasPrefix(at.Text(), "`") {
		n.quote, n.multiline = '`', strings.Contains(at.Text(), "\n")
	}
	if strings.Contains(at.File.Text[:at.File.LineStart(2)], "\r\n") {
		n.newline = "\r\n"
	}
	return n
}

func (n notation) write(v value.Value) (text string, ok bool) {
	switch n.extension {
	case ".json":
		return v.JSON(), true
	case ".toml":
		return n.toml(v)
	}
	switch v.Kind() {
	case value.KindString:
		return n.script(v.Str()), true
	case value.KindArray:
		return "[" + strings.Join(n.entries(v), ", ") + "]", true
	case value.KindObject:
		if v.Empty() {
			return "{}", true
		}
		return "{ " + strings.Join(n.entries(v), ", ") + " }", true
	}
	return v.Text(), true
}

func (n notation) script(text string) string {
	if !n.multiline {
		return syntax.Quote(text, n.quote)
	}
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = templateText(lines[i])
	}
	return "`" + strings.Join(lines, n.newline) + "`"
}

// templateText escapes text for the inside of a template string.
func templateText(text string) string {
	quoted := syntax.Quote(text, '`')
	return quoted[1 : len(quoted)-1]
}

// entries returns the elements of an array, or the key and value of each field.
func (n notation) entries(v value.Value) []string {
	var entries []string
	for _, element := range v.Items() {
		text, _ := n.write(element)
		entries = append(entries, text)
	}
	for _, f := range v.Fields() {
		key := f.Key
		if n.extension == ".json" || !syntax.IsPropertyName(key) {
			key, _ = n.write(value.String(key))
		}
		text, _ := n.write(f.Value)
		entries = append(entries, key+": "+text)
	}
	return entries
}

func (n notation) toml(v value.Value) (string, bool) {
	switch v.Kind() {
	case value.KindNumber, value.KindBool:
		return v.Text(), true
	case value.KindString:
		if n.quote == '\'' && !strings.ContainsFunc(v.Str(), func(r rune) bool { return r == '\'' || unicode.IsControl(r) }) {
			return "'" + v.Str() + "'", true
		}
		return strings.ReplaceAll(v.JSON(), "\x7f", `\u007f`), true
	case value.KindArray:
		ok := true
		for _, element := range v.Items() {
			_, writable := n.toml(element)
			ok = ok && writable
		}
		return "[" + strings.Join(n.entries(v), ", ") + "]", ok
	}
	return "", false
}
