package lsp

import (
	"context"
	"errors"
	"fmt"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/report"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// Commands. Each takes the URI of a file and an environment, and both may be left out.
const (
	showOutput = "cantor.showOutput"
	showDrift  = "cantor.showDrift"
	hideDrift  = "cantor.hideDrift"
)

func (s *server) execute(ctx context.Context, p *protocol.ExecuteCommandParams) (any, error) {
	argument := func(i int) (text string) {
		if i < len(p.Arguments) {
			text, _ = p.Arguments[i].(string)
		}
		return text
	}
	now, err := s.settled(ctx)
	if err != nil {
		return nil, err
	}
	u := now.unitOf(s.pathOf(argument(0)))
	if u == nil {
		return nil, errors.New("this file is part of no project, chart or kustomization")
	}
	v := u.view(argument(1))
	if v == nil {
		return nil, fmt.Errorf("there is no environment %q", argument(1))
	}
	switch p.Command {
	case showOutput:
		return s.showOutput(ctx, u, v)
	case showDrift:
		return s.showDrift(ctx, u, v)
	case hideDrift:
		s.change("", func() { delete(s.readings, u.key) })
		return nil, nil
	}
	return nil, fmt.Errorf("cantor has no command %s", p.Command)
}

func (s *server) showOutput(ctx context.Context, u *unit, v *view) (any, error) {
	if v.Build == nil || len(v.Build.Printed()) == 0 {
		return nil, errors.New("nothing is built")
	}
	path, err := s.outputs.write(u, v)
	if err != nil {
		return nil, err
	}
	uri := s.uriOf(path)
	if w := s.client.Window; w != nil && w.ShowDocument != nil && w.ShowDocument.Support {
		// An editor may not answer until the command has.
		go s.ask(context.WithoutCancel(ctx), protocol.ServerWindowShowDocument, protocol.ShowDocumentParams{URI: uri, TakeFocus: new(true)})
	} else {
		s.say(protocol.MessageTypeInfo, "The output is in "+path)
	}
	return map[string]string{"uri": uri}, nil
}

// showDrift reads the live system once. What it found stays on the lines until it is written to them, or hidden.
func (s *server) showDrift(ctx context.Context, u *unit, v *view) (any, error) {
	request := s.request
	request.Source = u.source
	request.Env = v.env
	request.Purpose = engine.ToInspect
	e := &engine.Engine{Warn: func(message string) { s.say(protocol.MessageTypeWarning, message) }}
	session, err := e.Plan(ctx, request)
	if err == nil {
		err = session.Reachable()
	}
	if err != nil {
		return nil, errors.New(e.Redact(err.Error()))
	}
	s.change("", func() { s.readings[u.key] = session })
	if _, err := s.settled(ctx); err != nil {
		return nil, err
	}
	drifted := 0
	for _, entry := range session.Plan.Entries {
		for i := range entry.Fields {
			if isDrift(&entry.Fields[i]) {
				drifted++
			}
		}
	}
	gaps := report.View(session.Plan).Gaps()
	for _, gap := range gaps {
		s.say(protocol.MessageTypeWarning, fmt.Sprintf("unobserved (%s): %s: %s", gap.Reason, gap.Who(), gap.Detail))
	}
	s.say(protocol.MessageTypeInfo, fmt.Sprintf("Drift in %s, on %s", phrase.Count(drifted, "field"), phrase.Few(session.Plan.TargetNames())))
	return map[string]int{"drifted": drifted, "unobserved": len(gaps)}, nil
}

func (s *server) say(kind protocol.MessageType, message string) {
	s.notify(protocol.ServerWindowShowMessage, protocol.ShowMessageParams{Type: kind, Message: source.Printable(message)})
}

func labelled(text, env string) string {
	if env == "" {
		return text
	}
	return text + " for " + env
}
