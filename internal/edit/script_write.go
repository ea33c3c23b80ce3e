package edit

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A scriptStyle is how values are written at one place in TypeScript.
type scriptStyle struct {
	layout
	quote      byte
	multiline  bool // the template string being replaced spans lines
	quotesKeys bool
}

func scriptStyleAt(at source.Span) scriptStyle {
	style := scriptStyle{layout: layoutAt(at), quote: quoteAt(at)}
	if strings.HasPrefix(at.Text(), "`") {
		style.quote = '`'
		style.multiline = strings.Contains(at.Text(), "\n")
	}
	return style
}

func (s scriptStyle) write(v value.Value) string { return s.layout.write(s.piece(v)) }

func (s scriptStyle) entries(v value.Value) []string { return s.writeEach(s.parts(v)) }

func (s scriptStyle) piece(v value.Value) piece {
	if fields := v.Fields(); len(fields) > 0 {
		if list, isOverride := strings.CutPrefix(fields[0].Key, spreadList); isOverride {
			return s.listOverride(list, fields[0].Value)
		}
		if condition, isConditional := strings.CutPrefix(fields[0].Key, alongWith); isConditional {
			return s.spreadIf(condition, fields[0].Value, "[]")
		}
	}
	switch v.Kind() {
	case value.KindArray:
		return piece{open: "[", parts: s.parts(v), close: "]", isShort: !slices.ContainsFunc(v.Items(), value.Value.Container)}
	case value.KindObject:
		return piece{open: "{", parts: s.parts(v), close: "}", pad: " "}
	}
	return piece{open: s.scalar(v)}
}

func (s scriptStyle) parts(v value.Value) (parts []piece) {
	for _, item := range v.Items() {
		parts = append(parts, s.piece(item))
	}
	for _, f := range v.Fields() {
		if base, isOverride := strings.CutPrefix(f.Key, spreadObject); isOverride {
			parts = slices.Concat([]piece{{open: "..." + s.withoutOmitted(base, f.Value)}}, parts, s.parts(f.Value))
		} else if condition, isConditional := strings.CutPrefix(f.Key, when); isConditional {
			parts = append(parts, s.spreadIf(condition, f.Value, "{}"))
		} else if !strings.HasPrefix(f.Key, omitting) {
			parts = append(parts, s.piece(f.Value).after(s.key(f.Key)+": "))
		}
	}
	return parts
}

func (s scriptStyle) spreadIf(condition string, v value.Value, otherwise string) piece {
	spread := s.piece(v).after("...(" + condition + " ? ")
	spread.close += " : " + otherwise + ")"
	return spread
}

// withoutOmitted returns an expression for an object, less the keys that changes omit.
func (s scriptStyle) withoutOmitted(object string, changes value.Value) string {
	var tests []string
	for _, f := range changes.Fields() {
		if key, ok := strings.CutPrefix(f.Key, omitting); ok {
			tests = append(tests, "key !== "+s.text(key))
		}
	}
	if len(tests) == 0 {
		return object
	}
	return "Object.fromEntries(Object.entries(" + object + ").filter(([key]) => " + strings.Join(tests, " && ") + "))"
}

// listOverride writes the list that an expression gives, with some elements removed, changed or added.
func (s scriptStyle) listOverride(list string, changes value.Value) piece {
	var kept, choices []string
	var added []piece
	for _, f := range changes.Fields() {
		if test, ok := strings.CutPrefix(f.Key, unless); ok {
			kept = append(kept, test)
		} else if test, ok := strings.CutPrefix(f.Key, where); ok {
			choices = append(choices, test+" ? "+s.piece(f.Value).flat()+" : ")
		} else {
			added = append(added, s.piece(f.Value))
		}
	}
	function := func(tests []string) string {
		if slices.ContainsFunc(tests, func(test string) bool { return strings.HasPrefix(test, "index ") }) {
			return "(" + element + ", index) => "
		}
		return "(" + element + ") => "
	}
	// Positions are those of the list as it is written, so nothing is removed before the rest is changed.
	if len(choices) > 0 {
		list += ".map(" + function(choices) + "(" + strings.Join(choices, "") + element + "))"
	}
	if len(kept) > 0 {
		list += ".filter(" + function(kept) + strings.Join(kept, " && ") + ")"
	}
	if len(added) == 0 {
		return piece{open: list}
	}
	return piece{open: "[", parts: append([]piece{{open: "..." + list}}, added...), close: "]"}
}

func (s scriptStyle) key(key string) string {
	if key == "__proto__" {
		return "[" + s.text(key) + "]" // as a plain key it would set what the object inherits
	}
	if syntax.IsPropertyName(key) && !s.quotesKeys {
		return key
	}
	return s.text(key)
}

func (s scriptStyle) scalar(v value.Value) string {
	switch {
	case isRemoved(v):
		return "undefined"
	case v.Kind() == value.KindString:
		return s.text(v.Str())
	}
	return v.Text()
}

func (s scriptStyle) text(text string) string {
	if !s.multiline {
		return syntax.Quote(text, s.quote)
	}
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = templateText(lines[i])
	}
	return "`" + strings.Join(lines, s.newline) + "`"
}

// templateText escapes text for the inside of a template string.
func templateText(text string) string {
	quoted := syntax.Quote(text, '`')
	return quoted[1 : len(quoted)-1]
}
