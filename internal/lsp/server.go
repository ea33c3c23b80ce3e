// Package lsp is the language server. It runs beside an editor's TypeScript server, and adds what
// only a build knows: errors and findings, where a literal lands, and what the live system says of it.
//
// A [workspace] holds the unsaved texts. Each edit starts a pass, which cancels the one before,
// has the engine examine the sources that the edit touches, and publishes their findings.
// Requests wait for the newest pass, and answer from its builds.
//
// Nothing here runs a program or reaches a target until the user runs the command that asks for it.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/cantor-iac/cantor/internal/engine"
)

const serverName = "cantor"

// Error codes that the protocol adds to those of JSON-RPC.
const (
	codeNotInitialized = -32002
	codeCancelled      = -32800
	codeFailed         = -32803
)

// A server is one editor's connection.
type server struct {
	*workspace
	conn    *jsonrpc2.Conn
	version string
	// request is what the command line says about every source.
	request engine.Request
	outputs outputs

	client     protocol.ClientCapabilities
	isReady    bool
	isShutDown atomic.Bool
	// cancels holds a function for each request in progress, by its ID.
	cancels sync.Map
}

// Serve speaks the protocol on a stream until the editor ends it. request holds the options of every build.
func Serve(ctx context.Context, stream io.ReadWriteCloser, request engine.Request, version string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	request.WithoutSecrets = true
	s := &server{version: version, request: request}
	s.workspace = newWorkspace(ctx, request.Source, s.notify)
	defer s.outputs.remove()
	connected := make(chan struct{})
	s.conn = jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(stream, jsonrpc2.VSCodeObjectCodec{}), dispatcher{s, connected})
	close(connected)
	select {
	case <-ctx.Done():
	case <-s.conn.DisconnectNotify():
		if !s.isShutDown.Load() {
			return errors.New("the editor went away without asking for a shutdown")
		}
	}
	return nil
}

func (s *server) notify(method string, params any) {
	_ = s.conn.Notify(context.Background(), method, params) // it fails only when the editor is gone
}

type handler func(s *server, ctx context.Context, params json.RawMessage) (any, error)

func typed[P any](handle func(*server, context.Context, *P) (any, error)) handler {
	return func(s *server, ctx context.Context, raw json.RawMessage) (any, error) {
		var params P
		if err := json.Unmarshal(raw, &params); err != nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
		}
		return handle(s, ctx, &params)
	}
}

func handlerOf(method string) handler {
	return map[string]handler{
		protocol.MethodInitialize:                     typed((*server).initialize),
		protocol.MethodInitialized:                    typed((*server).initialized),
		protocol.MethodShutdown:                       typed((*server).shutdown),
		protocol.MethodExit:                           typed((*server).exit),
		protocol.MethodCancelRequest:                  typed((*server).cancelRequest),
		protocol.MethodTextDocumentDidOpen:            typed((*server).didOpen),
		protocol.MethodTextDocumentDidChange:          typed((*server).didChange),
		protocol.MethodTextDocumentDidSave:            typed((*server).didSave),
		protocol.MethodTextDocumentDidClose:           typed((*server).didClose),
		protocol.MethodWorkspaceDidChangeWatchedFiles: typed((*server).didChangeFiles),
		protocol.MethodTextDocumentHover:              typed((*server).hover),
		protocol.MethodTextDocumentDefinition:         typed((*server).definition),
		protocol.MethodTextDocumentCodeAction:         typed((*server).codeActions),
		protocol.MethodWorkspaceExecuteCommand:        typed((*server).execute),
	}[method]
}

// A dispatcher takes notifications in their order, and answers requests side by side.
type dispatcher struct {
	*server
	connected chan struct{}
}

func (d dispatcher) Handle(ctx context.Context, _ *jsonrpc2.Conn, r *jsonrpc2.Request) {
	<-d.connected
	handle := handlerOf(r.Method)
	params := json.RawMessage("null")
	if r.Params != nil {
		params = *r.Params
	}
	switch {
	case r.Notif && handle != nil:
		_, _ = handle(d.server, ctx, params) // a notification has no answer
	case r.Notif:
	case handle == nil:
		d.reply(ctx, r, nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "cantor does not offer " + r.Method})
	case r.Method == protocol.MethodInitialize, r.Method == protocol.MethodShutdown:
		result, err := handle(d.server, ctx, params)
		d.reply(ctx, r, result, err)
	case !d.isReady:
		d.reply(ctx, r, nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "initialize comes first"})
	default:
		working, cancel := context.WithCancel(ctx)
		d.cancels.Store(r.ID, cancel)
		go func() {
			defer cancel()
			defer d.cancels.Delete(r.ID)
			result, err := handle(d.server, working, params)
			if working.Err() != nil {
				err = &jsonrpc2.Error{Code: codeCancelled, Message: "cancelled"}
			}
			d.reply(ctx, r, result, err)
		}()
	}
}

func (s *server) reply(ctx context.Context, r *jsonrpc2.Request, result any, err error) {
	if err == nil {
		_ = s.conn.Reply(ctx, r.ID, result) // it fails only when the editor is gone
		return
	}
	failure, hasCode := errors.AsType[*jsonrpc2.Error](err)
	if !hasCode {
		failure = &jsonrpc2.Error{Code: codeFailed, Message: err.Error()}
	}
	_ = s.conn.ReplyWithError(ctx, r.ID, failure)
}

func (s *server) cancelRequest(_ context.Context, p *struct{ ID jsonrpc2.ID }) (any, error) {
	if cancel, isRunning := s.cancels.Load(p.ID); isRunning {
		cancel.(context.CancelFunc)()
	}
	return nil, nil
}
