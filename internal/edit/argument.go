package edit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Pass gives a call an argument that it leaves out, with v at a path in it. Any that are left out before it stay undefined.
func (e *Editors) Pass(call *syntax.Call, position int, path value.Path, v value.Value) (Patch, error) {
	if !e.IsScript(call.Span) {
		return nil, unwritable(call.File)
	}
	offset := int(call.End) - len(")")
	separator := ""
	if len(call.Args) > 0 {
		offset = int(call.Args[len(call.Args)-1].Pos().End)
		separator = ", "
	}
	at := call.File.Span(offset, offset)
	style := scriptStyleAt(at)
	// The arguments are keyed by position, so that all that is passed to one call is written together.
	write := func(byPosition value.Value) string {
		var texts []string
		for left := len(byPosition.Fields()); left > 0; {
			argument := byPosition.Get(strconv.Itoa(len(call.Args) + len(texts)))
			if argument.Defined() {
				left--
			} else {
				argument = removed
			}
			texts = append(texts, style.write(argument))
		}
		return separator + strings.Join(texts, ", ")
	}
	summary := "pass " + brief(v)
	if len(path) > 0 {
		summary = additionSummary(path, v) + " in a new argument"
	}
	return Patch{add(at, slices.Concat(value.Keys(strconv.Itoa(position)), path), v, write)}.about(call.Span, summary), nil
}

// Import returns the name by which a module knows an export of another, and the edit that imports it if none does yet.
func (e *Editors) Import(module *syntax.Module, from, name string) (local string, patch Patch) {
	var fromThere *syntax.Import
	for _, statement := range module.Body {
		imported, isImport := statement.(*syntax.Import)
		if !isImport || imported.From.Value != from {
			continue
		}
		for _, n := range imported.Names {
			if n.Imported == name {
				return n.Local.Name, nil
			}
			fromThere = imported
		}
	}
	if fromThere != nil {
		end := int(fromThere.Names[len(fromThere.Names)-1].End)
		return name, Patch{{Span: module.File.Span(end, end), Text: ", " + name}}
	}
	first := module.Body[0].Pos()
	line := "import { " + name + " } from " + syntax.Quote(from, quoteAt(first))
	if strings.Contains(module.File.Text, ";"+newlineOf(module.File)) {
		line += ";"
	}
	return name, Patch{{Span: module.File.Span(int(first.Start), int(first.Start)), Text: line + newlineOf(module.File)}}
}
