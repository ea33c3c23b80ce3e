package lsp

import (
	"context"

	protocol "github.com/tliron/glsp/protocol_3_16"
)

type none = struct{}

func (s *server) initialize(_ context.Context, p *protocol.InitializeParams) (any, error) {
	s.client = p.Capabilities
	s.isReady = true
	for _, folder := range p.WorkspaceFolders {
		s.addFolder(folder.URI)
	}
	if p.RootURI != nil && len(p.WorkspaceFolders) == 0 {
		s.addFolder(*p.RootURI)
	}
	return protocol.InitializeResult{
		ServerInfo: &protocol.InitializeResultServerInfo{Name: serverName, Version: &s.version},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:       protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: true},
			HoverProvider:          true,
			DefinitionProvider:     true,
			CodeActionProvider:     protocol.CodeActionOptions{CodeActionKinds: []string{protocol.CodeActionKindQuickFix, protocol.CodeActionKindSource}},
			ExecuteCommandProvider: &protocol.ExecuteCommandOptions{Commands: []string{showOutput, showDrift, hideDrift}},
		},
	}, nil
}

func (s *server) initialized(ctx context.Context, _ *none) (any, error) {
	s.change("", func() {})
	w := s.client.Workspace
	if w != nil && w.DidChangeWatchedFiles != nil && isSet(w.DidChangeWatchedFiles.DynamicRegistration) {
		// A checkout of another branch changes files that are not open.
		go s.ask(ctx, protocol.ServerClientRegisterCapability, protocol.RegistrationParams{Registrations: []protocol.Registration{{
			ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles,
			RegisterOptions: protocol.DidChangeWatchedFilesRegistrationOptions{
				Watchers: []protocol.FileSystemWatcher{{GlobPattern: "**/*.{ts,json,yaml,yml,toml,tpl}"}},
			},
		}}})
	}
	return nil, nil
}

// ask sends a request that the editor is free to turn down.
func (s *server) ask(ctx context.Context, method string, params any) {
	_ = s.conn.Call(ctx, method, params, nil)
}

func isSet(flag *bool) bool { return flag != nil && *flag }

func (s *server) shutdown(context.Context, *none) (any, error) {
	s.isShutDown.Store(true)
	return nil, nil
}

func (s *server) exit(context.Context, *none) (any, error) { return nil, s.conn.Close() }

func (s *server) didOpen(_ context.Context, p *protocol.DidOpenTextDocumentParams) (any, error) {
	if path := s.pathOf(p.TextDocument.URI); path != "" {
		s.change(path, func() { s.documents[path] = document{text: p.TextDocument.Text, version: p.TextDocument.Version} })
	}
	return nil, nil
}

func (s *server) didChange(_ context.Context, p *protocol.DidChangeTextDocumentParams) (any, error) {
	path := s.pathOf(p.TextDocument.URI)
	s.change(path, func() {
		d, isOpen := s.documents[path]
		if !isOpen {
			return
		}
		d.version = p.TextDocument.Version
		for _, change := range p.ContentChanges {
			d.text = edited(d.text, change)
		}
		s.documents[path] = d
	})
	return nil, nil
}

func (s *server) didSave(_ context.Context, p *protocol.DidSaveTextDocumentParams) (any, error) {
	s.change(s.pathOf(p.TextDocument.URI), func() { s.mayHaveMoved = true })
	return nil, nil
}

func (s *server) didClose(_ context.Context, p *protocol.DidCloseTextDocumentParams) (any, error) {
	path := s.pathOf(p.TextDocument.URI)
	s.change(path, func() { delete(s.documents, path) })
	return nil, nil
}

func (s *server) didChangeFiles(_ context.Context, p *protocol.DidChangeWatchedFilesParams) (any, error) {
	for _, event := range p.Changes {
		s.change(s.pathOf(event.URI), func() {})
	}
	return nil, nil
}
