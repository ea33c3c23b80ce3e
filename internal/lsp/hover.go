package lsp

import (
	"context"
	"fmt"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/report"
)

// mostLandings is how many fields a hover lists for one environment.
const mostLandings = 20

// hover says, for each environment, which fields the literal under the cursor lands in.
func (s *server) hover(ctx context.Context, p *protocol.HoverParams) (any, error) {
	now, err := s.settled(ctx)
	if err != nil {
		return nil, err
	}
	path := s.pathOf(p.TextDocument.URI)
	u := now.unitOf(path)
	if u == nil {
		return nil, nil
	}
	offset := offsetOf(now.file(path), p.Position)
	var literal source.Span
	var text strings.Builder
	for _, v := range u.views {
		if v.Build == nil {
			continue
		}
		found, fields := report.Landings(v.Build, path, offset)
		literal = literal.Or(found)
		if v.env != "" {
			fmt.Fprintf(&text, "%s\n\n", codeBlock("# "+source.Printable(v.env)+"\n"+listOf(fields)))
		} else {
			text.WriteString(codeBlock(listOf(fields)))
		}
	}
	if literal.IsZero() {
		return nil, nil
	}
	contents := protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: strings.TrimSpace(text.String())}
	return protocol.Hover{Contents: contents, Range: new(rangeOf(literal))}, nil
}

func listOf(fields []report.Explained) string {
	if len(fields) == 0 {
		return "not used\n"
	}
	var list strings.Builder
	for _, f := range fields[:min(len(fields), mostLandings)] {
		list.WriteString(source.Printable(f.Entity+"."+f.Path+" = "+report.Show(f.Value)) + "\n")
	}
	if len(fields) > mostLandings {
		fmt.Fprintf(&list, "and %d more\n", len(fields)-mostLandings)
	}
	return list.String()
}

// codeBlock returns lines as Markdown in which nothing that they hold is markup.
func codeBlock(lines string) string {
	fence := "```"
	for strings.Contains(lines, fence) {
		fence += "`"
	}
	return fence + "text\n" + lines + fence
}
