package lsp

import (
	"cmp"
	"context"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/optimizer"
)

// Each command takes one target.
const (
	previewCommand = "wattle.previewPass"
	applyCommand   = "wattle.applyPass"
)

var errStale = jsonrpc2.NewError(protocol.CodeContentModified, "The text has changed since this was computed, so nothing was applied.")

func failed(message string) error {
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), message)
}

// passRun is the outcome of a target.
type passRun struct {
	target
	*optimizer.Result
	file *file
	pass *optimizer.Pass
}

// run runs the pass that an encoded target names, unless the text has changed.
func (s *server) run(ctx context.Context, encoded protocol.LSPAny) (*passRun, error) {
	run := &passRun{}
	if err := protocol.Unmarshal(encoded, &run.target); err != nil {
		return nil, invalidParams(err.Error())
	}
	n := slices.IndexFunc(optimizer.Passes, func(pass *optimizer.Pass) bool { return pass.Name == run.Pass })
	if n < 0 {
		return nil, invalidParams("unknown pass")
	}
	if run.pass, run.file = optimizer.Passes[n], s.current(run.target); run.file == nil {
		return nil, errStale
	}
	var err error
	if run.Result, err = run.file.Run(ctx, optimizer.Passes[n:n+1], run.assumptions()); err != nil {
		return nil, cmp.Or(ctx.Err(), failed(err.Error()))
	}
	if s.current(run.target) == nil {
		return nil, errStale
	}
	return run, nil
}

// current returns the file of a target, if that is still the latest.
func (s *server) current(t target) *file {
	if f := s.openFiles()[t.URI]; f != nil && f.revision == t.Revision {
		return f
	}
	return nil
}

func (s *server) workspaceEdit(run *passRun) *protocol.WorkspaceEdit {
	m, edits := s.mapper(run.file.Snapshot), make([]protocol.TextEdit, len(run.Edits))
	for i, edit := range run.Edits {
		edits[i] = protocol.TextEdit{Range: m.positions(edit.Range), NewText: edit.Text}
	}
	if !s.can.versionedEdits {
		return &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{run.URI: edits}}
	}
	change := &protocol.TextDocumentEdit{}
	change.TextDocument.URI, change.TextDocument.Version = run.URI, &run.file.version
	for i := range edits {
		change.Edits = append(change.Edits, &edits[i])
	}
	return &protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{change}}
}

func (s *server) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	if params.Command != previewCommand && params.Command != applyCommand || len(params.Arguments) != 1 {
		return nil, invalidParams("unknown command, or wrong arguments")
	}
	run, err := s.run(ctx, params.Arguments[0])
	if err != nil {
		return nil, err
	}
	if params.Command == previewCommand {
		return s.preview(ctx, run)
	}
	if !s.can.applyEdits {
		return protocol.Marshal(s.workspaceEdit(run))
	}
	reply, err := s.client.ApplyEdit(ctx, &protocol.ApplyWorkspaceEditParams{Label: new(run.mark(run.pass.Title)), Edit: *s.workspaceEdit(run)})
	if err == nil && (reply == nil || !reply.Applied) {
		err = failed("The editor did not apply the edit.")
	}
	return protocol.LSPAny("null"), err
}
