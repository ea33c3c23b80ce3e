package edit

import (
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A tomlEditor replaces the scalars and arrays of a TOML file. It adds and removes no keys.
type tomlEditor struct{ readOnly }

func (t tomlEditor) Replace(at source.Span, path value.Path, v value.Value) (Patch, error) {
	text, ok := tomlText(v, quoteAt(at))
	if !ok || len(path) > 0 {
		return nil, unwritable(t.file)
	}
	return Patch{{Span: at, Text: text}}, nil
}

func tomlText(v value.Value, quote byte) (text string, ok bool) {
	switch v.Kind() {
	case value.KindNumber, value.KindBool:
		return v.Text(), true
	case value.KindString:
		// A literal string has no escapes.
		needsEscape := func(r rune) bool { return r == '\'' || unicode.IsControl(r) }
		if quote == '\'' && !strings.ContainsFunc(v.Str(), needsEscape) {
			return "'" + v.Str() + "'", true
		}
		// DEL is the one character that JSON leaves bare and TOML does not.
		return strings.ReplaceAll(v.JSON(), "\x7f", `\u007f`), true
	case value.KindArray:
		elements := make([]string, len(v.Items()))
		for i, element := range v.Items() {
			if elements[i], ok = tomlText(element, quote); !ok {
				return "", false
			}
		}
		return "[" + strings.Join(elements, ", ") + "]", true
	}
	return "", false
}
