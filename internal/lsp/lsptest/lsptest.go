// Package lsptest is an editor for tests and benchmarks. It drives the real command through the protocol.
package lsptest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

// An Editor has one folder open.
type Editor struct {
	Dir     string
	Process *os.Process

	cmd  *exec.Cmd
	conn *jsonrpc2.Conn

	mu        sync.Mutex
	changed   *sync.Cond
	published map[string]Publication // by URI
	versions  map[string]int
	hasEnded  bool
}

// A Publication is the diagnostics of one file.
type Publication struct {
	URI         string
	Version     int
	Diagnostics []Diagnostic
}

// A Diagnostic is the part of one that tests look at.
type Diagnostic struct {
	Range    protocol.Range
	Severity int
	Code     string
	Message  string
}

// Start runs a server, and opens the folder that it is run in.
func Start(ctx context.Context, cmd *exec.Cmd) (*Editor, error) {
	e := &Editor{Dir: cmd.Dir, cmd: cmd, published: map[string]Publication{}, versions: map[string]int{}}
	e.changed = sync.NewCond(&e.mu)
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	cmd.Stderr = os.Stderr
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return nil, err
	}
	e.Process = cmd.Process
	stream := struct {
		io.Reader
		io.WriteCloser
	}{out, in}
	e.conn = jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(stream, jsonrpc2.VSCodeObjectCodec{}), jsonrpc2.HandlerWithError(e.hear))
	go func() {
		<-e.conn.DisconnectNotify()
		e.update(func() { e.hasEnded = true })
	}()
	if err := e.Call(ctx, "initialize", map[string]any{"rootUri": e.URI(""), "capabilities": map[string]any{}}, nil); err != nil {
		return nil, err
	}
	return e, e.conn.Notify(ctx, "initialized", struct{}{})
}

func (e *Editor) update(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change()
	e.changed.Broadcast()
}

func (e *Editor) hear(_ context.Context, _ *jsonrpc2.Conn, r *jsonrpc2.Request) (any, error) {
	var p Publication
	if r.Method == protocol.ServerTextDocumentPublishDiagnostics && json.Unmarshal(*r.Params, &p) == nil {
		e.update(func() { e.published[p.URI] = p })
	}
	return nil, nil
}

// URI returns that of a file in the folder.
func (e *Editor) URI(name string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(e.Dir, name))}).String()
}

// Call sends a request.
func (e *Editor) Call(ctx context.Context, method string, params, result any) error {
	return e.conn.Call(ctx, method, params, result)
}

// Open opens a file with a text that need not be saved.
func (e *Editor) Open(ctx context.Context, name, text string) error {
	e.update(func() { e.versions[name] = 1 })
	return e.conn.Notify(ctx, "textDocument/didOpen", map[string]any{"textDocument": map[string]any{"uri": e.URI(name), "version": 1, "text": text}})
}

// Type replaces a range of an open file, or with nil all of it.
func (e *Editor) Type(ctx context.Context, name string, at *protocol.Range, text string) error {
	var version int
	e.update(func() {
		e.versions[name]++
		version = e.versions[name]
	})
	return e.conn.Notify(ctx, "textDocument/didChange", map[string]any{
		"textDocument":   map[string]any{"uri": e.URI(name), "version": version},
		"contentChanges": []any{map[string]any{"range": at, "text": text}},
	})
}

// Diagnostics waits for the first that are about the newest text of a file.
func (e *Editor) Diagnostics(name string) []Diagnostic {
	e.mu.Lock()
	defer e.mu.Unlock()
	for !e.hasEnded && (e.published[e.URI(name)].URI == "" || e.published[e.URI(name)].Version < e.versions[name]) {
		e.changed.Wait()
	}
	return e.published[e.URI(name)].Diagnostics
}

// Close ends the server as an editor does, and returns how it exited.
func (e *Editor) Close(ctx context.Context) error {
	return errors.Join(e.Call(ctx, "shutdown", nil, nil), e.conn.Notify(ctx, "exit", nil), e.cmd.Wait())
}
