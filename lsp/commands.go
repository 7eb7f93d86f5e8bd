package lsp

import (
	"cmp"
	"context"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/document"
	"wattle/analysis/wasm"
	"wattle/optimizer"
)

// Each command takes one target.
const (
	previewCommand = "wattle.previewPass"
	applyCommand   = "wattle.applyPass"
)

var errStale = jsonrpc2.NewError(protocol.CodeContentModified, "The text has changed since this was computed, so nothing was applied.")

func failed(message string) error {
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), withoutLinks(message))
}

// passRun is the outcome of a target.
type passRun struct {
	target
	view    view
	outcome *optimizer.Outcome
	Edits   []document.Edit // of the module
}

// locate finds the module of an encoded target, unless the text has changed.
func (s *server) locate(encoded protocol.LSPAny) (*passRun, error) {
	run := &passRun{}
	if err := protocol.Unmarshal(encoded, &run.target); err != nil {
		return nil, invalidParams(err.Error())
	}
	f := s.current(run.target)
	switch {
	case f == nil:
		return nil, errStale
	case run.Module < 0 || run.Module >= len(f.Modules):
		return nil, invalidParams("unknown module")
	}
	run.view, run.Revision = s.view(f, run.Module), f.revision
	if run.Only.Space == wasm.FuncSpace && !hasBody(run.view, run.Only) {
		return nil, failed("The function is no longer there.")
	}
	return run, nil
}

func hasBody(v view, function wasm.Owner) bool {
	item := v.Snapshot.Header().Module.Item(function.Space, function.Index)
	return item != nil && item.Import == nil
}

// run runs the pass or the refactoring that an encoded target names.
func (s *server) run(ctx context.Context, encoded protocol.LSPAny) (*passRun, error) {
	run, err := s.locate(encoded)
	if err != nil {
		return nil, err
	}
	if run.Refactoring != nil {
		return s.refactor(ctx, run)
	}
	passes, err := run.passes()
	if err != nil {
		return nil, err
	}
	var text *optimizer.Text
	outcome, err := run.view.Run(ctx, passes, run.view.assumptions(run.target))
	if err == nil {
		text, err = outcome.Text(ctx)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), failed(err.Error()))
	}
	if run.outcome, run.Edits = outcome, text.Edits; s.current(run.target) == nil {
		return nil, errStale
	}
	return run, nil
}

// fileEdits returns the edits with the offsets of the whole file.
func (run *passRun) fileEdits() []document.Edit {
	edits := slices.Clone(run.Edits)
	for n := range edits {
		edits[n].Range = edits[n].Shift(run.view.base)
	}
	return edits
}

// current returns the file of a target, if that is still the latest.
func (s *server) current(t target) *openFile {
	if f := s.openFiles()[t.URI]; f != nil && (t.Revision == 0 || f.revision == t.Revision) {
		return f
	}
	return nil
}

func (s *server) outdated(f *openFile) bool {
	return s.current(target{URI: f.uri, Revision: f.revision}) == nil
}

func (s *server) workspaceEdit(v view, changes []document.Edit) *protocol.WorkspaceEdit {
	edits := v.edits(changes)
	if !s.can.versionedEdits {
		return &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{v.file.uri: edits}}
	}
	change := &protocol.TextDocumentEdit{}
	change.TextDocument.URI, change.TextDocument.Version = v.file.uri, &v.file.version
	for i := range edits {
		change.Edits = append(change.Edits, &edits[i])
	}
	return &protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{change}}
}

func (s *server) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	if params.Command == graphCommand && len(params.Arguments) == 1 {
		return s.showGraph(ctx, params.Arguments[0])
	}
	if params.Command != previewCommand && params.Command != applyCommand || len(params.Arguments) != 1 {
		return nil, invalidParams("unknown command, or wrong arguments")
	}
	ctx, done := s.withProgress(ctx)
	defer done()
	run, err := s.run(ctx, params.Arguments[0])
	if err != nil {
		return nil, err
	}
	if params.Command == previewCommand && run.Refactoring != nil {
		return nil, invalidParams("only a pass has a preview")
	} else if params.Command == previewCommand {
		return s.preview(ctx, run)
	}
	if !s.can.applyEdits {
		return protocol.Marshal(s.workspaceEdit(run.view, run.Edits))
	}
	reply, err := s.client.ApplyEdit(ctx, &protocol.ApplyWorkspaceEditParams{Label: new(run.title()), Edit: *s.workspaceEdit(run.view, run.Edits)})
	if err == nil && (reply == nil || !reply.Applied) {
		err = failed("The editor did not apply the edit.")
	}
	return protocol.LSPAny("null"), err
}
