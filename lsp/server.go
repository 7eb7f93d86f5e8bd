package lsp

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/config"
)

// The phases of a session.
const (
	starting int32 = iota
	running
	shutDown
)

type server struct {
	protocol.UnimplementedServer
	client   protocol.Client
	lifetime context.Context
	exit     func()
	version  string
	log      *slog.Logger

	phase      atomic.Int32
	can        abilities // set once, before any other request runs
	files      atomic.Pointer[map[uri.URI]*openFile]
	revisions  int // only the read loop touches these two
	settings   []config.Setting
	previews   previews
	tasks      tasks
	foresight  foresight
	background sync.Mutex
	sending    sync.Mutex
}

// admit refuses a message that the phase of the session does not allow.
func (s *server) admit(method string) error {
	switch phase := s.phase.Load(); {
	case method == protocol.MethodExit:
	case phase == shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	case phase == running && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is initialized already")
	case phase == starting && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the server is not initialized")
	}
	return nil
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.can = abilitiesOf(&params.Capabilities)
	s.readSettings(params.InitializationOptions)
	if slices.Contains(s.settings, config.Setting{Key: "show-document", Value: "true"}) { // Helix can, but does not say so
		s.can.showDocuments = true
	}
	if params.ProcessID != nil {
		s.exitWith(int(*params.ProcessID))
	}
	s.phase.Store(running)
	capabilities := protocol.ServerCapabilities{
		PositionEncoding:                protocol.PositionEncodingKindUTF16,
		TextDocumentSync:                &protocol.TextDocumentSyncOptions{OpenClose: new(true), Save: &protocol.SaveOptions{}, Change: new(protocol.TextDocumentSyncKindIncremental)},
		DiagnosticProvider:              &protocol.DiagnosticOptions{},
		DocumentFormattingProvider:      protocol.Boolean(true),
		DocumentRangeFormattingProvider: protocol.Boolean(true),
		HoverProvider:                   protocol.Boolean(true),
		CodeActionProvider:              protocol.Boolean(true),
		CodeLensProvider:                &protocol.CodeLensOptions{ResolveProvider: new(true)},
		ExecuteCommandProvider:          protocol.ExecuteCommandOptions{Commands: []string{previewCommand, applyCommand, graphCommand}},
		Workspace:                       &protocol.WorkspaceOptions{TextDocumentContent: &protocol.TextDocumentContentOptions{Schemes: []string{previewScheme}}},
	}
	s.advertiseLanguage(&capabilities)
	if s.can.utf8 {
		capabilities.PositionEncoding = protocol.PositionEncodingKindUTF8
	}
	if s.can.actionLiterals || s.can.resolveEdits {
		capabilities.CodeActionProvider = &protocol.CodeActionOptions{CodeActionKinds: actionKinds, ResolveProvider: new(true)}
	}
	return &protocol.InitializeResult{
		Capabilities: capabilities,
		ServerInfo:   protocol.ServerInfo{Name: "wattle", Version: protocol.NewOptional(s.version)},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.phase.Store(shutDown)
	return nil
}

func (s *server) Exit(context.Context) error {
	s.exit()
	return nil
}
