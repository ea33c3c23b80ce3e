package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// codeActions offers lint's fixes and reconcile's edits on some lines, and the commands.
func (s *server) codeActions(ctx context.Context, p *protocol.CodeActionParams) (any, error) {
	now, err := s.settled(ctx)
	if err != nil {
		return nil, err
	}
	path := s.pathOf(p.TextDocument.URI)
	u := now.unitOf(path)
	actions := []protocol.CodeAction{}
	if u == nil || now.homes[path] == "" {
		return actions, nil
	}
	wants := func(kind string) bool {
		return len(p.Context.Only) == 0 || slices.ContainsFunc(p.Context.Only, func(only string) bool { return strings.HasPrefix(kind, only) })
	}
	if wants(protocol.CodeActionKindQuickFix) {
		isHere := func(span source.Span) bool { return sharesLines(span, path, p.Range) }
		actions = slices.Concat(actions, s.driftEdits(ctx, u, isHere), s.fixes(ctx, u, isHere))
	}
	if wants(protocol.CodeActionKindSource) {
		actions = append(actions, commandsFor(u, p.TextDocument.URI)...)
	}
	return append([]protocol.CodeAction{}, actions...), nil
}

// mostFixed bounds the findings whose fixes one request proves, as each proof is a build.
const mostFixed = 8

func (s *server) fixes(ctx context.Context, u *unit, isHere func(source.Span) bool) (actions []protocol.CodeAction) {
	type spot struct {
		rule  string
		start int32
	}
	tried := map[spot]bool{}
	for _, v := range u.views {
		for _, f := range v.Findings {
			at := spot{f.Rule, f.Span.Start}
			if !isHere(f.Span) || tried[at] || len(tried) == mostFixed {
				continue
			}
			tried[at] = true
			for _, fix := range v.engine.Fixes(ctx, v.Examination, f) {
				actions = append(actions, protocol.CodeAction{
					Title: v.engine.Redact(fix.Title), Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(!fix.Silences),
					Diagnostics: []protocol.Diagnostic{v.diagnosticOf(f)}, Edit: s.editOf(fix.Files),
				})
			}
		}
	}
	return actions
}

func (s *server) driftEdits(ctx context.Context, u *unit, isHere func(source.Span) bool) (actions []protocol.CodeAction) {
	if u.drift == nil {
		return nil
	}
	proposal, err := u.drift.Propose(ctx)
	if err != nil {
		return nil
	}
	edits := 0
	for _, row := range proposal.Rows {
		if !row.Edits() {
			continue
		}
		edits++
		if span, d := u.driftOf(row.Entry, row.Field); isHere(span) {
			actions = append(actions, protocol.CodeAction{
				Title: source.Printable("Take the live " + row.Name() + ": " + row.Description), Kind: new(protocol.CodeActionKindQuickFix),
				IsPreferred: new(true), Diagnostics: []protocol.Diagnostic{d}, Edit: s.editOf(row.Files()),
			})
		}
	}
	if len(actions) > 0 && edits > 1 {
		actions = append(actions, protocol.CodeAction{
			Title: fmt.Sprintf("Take all %d live values", edits), Kind: new(protocol.CodeActionKindQuickFix), Edit: s.editOf(proposal.Files),
		})
	}
	return actions
}

func commandsFor(u *unit, uri string) (actions []protocol.CodeAction) {
	add := func(title, command, env string) {
		title = "cantor: " + labelled(title, env)
		actions = append(actions, protocol.CodeAction{
			Title: title, Kind: new(protocol.CodeActionKindSource),
			Command: &protocol.Command{Title: title, Command: command, Arguments: []any{uri, env}},
		})
	}
	for _, v := range u.views {
		add("show the built output", showOutput, v.env)
		add("read the live system and show drift", showDrift, v.env)
	}
	if u.session != nil {
		add("hide drift", hideDrift, "")
	}
	return actions
}
