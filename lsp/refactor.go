package lsp

import (
	"cmp"
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/graph"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer/refactor"
)

var refactorKinds = []protocol.CodeActionKind{
	refactor.Rewrite: "refactor.rewrite.text", refactor.Extract: protocol.CodeActionKindRefactorExtract,
	refactor.Inline: protocol.CodeActionKindRefactorInline, refactor.Fix: protocol.CodeActionKindQuickFix,
}

const graphKind protocol.CodeActionKind = "refactor.graph"

const graphCommand = "wattle.showControlFlow"

// refactoring is the part of a target that finds an action again.
type refactoring struct {
	Title    string         `json:"title"`
	At       document.Range `json:"at"`
	Reported []diag.Code    `json:"reported,omitempty"`
}

// refactorings lists those for a range, and the graph of a function on its first line.
func (s *server) refactorings(ctx context.Context, v view, at document.Range, asked protocol.CodeActionContext) (actions []protocol.CommandOrCodeAction) {
	t := target{URI: v.file.uri, Revision: v.file.revision, Module: v.module}
	var reported []diag.Code
	for _, d := range asked.Diagnostics {
		if code, ok := d.Code.(protocol.String); ok {
			reported = append(reported, diag.Code(code))
		}
	}
	for _, found := range refactor.At(v.Snapshot, at, reported...) {
		t.Refactoring = &refactoring{found.Title, at, reported}
		action := &protocol.CodeAction{Title: found.Title, Kind: &refactorKinds[found.Kind]}
		if wanted(asked.Only, *action.Kind) && s.attachEdit(ctx, action, t) == nil {
			actions = append(actions, s.action(action))
		}
	}
	doc := v.Snapshot.Doc
	if chunk := doc.ChunkAt(at.Start); wanted(asked.Only, graphKind) && doc.LineOf(at.Start) == doc.LineOf(chunk.Range(chunk.Span).Start) {
		if owner, hasCode := v.Snapshot.Header().CodeOwner(chunk.Index, chunk.Field); hasCode && chunk.Kind == syntax.FuncKind && !chunk.Broken() {
			const title = "Show the control-flow graph"
			t.Refactoring, t.Only = nil, owner
			actions = append(actions, s.action(&protocol.CodeAction{Title: title, Kind: new(graphKind), Command: t.command(graphCommand, title)}))
		}
	}
	return actions
}

// refactor makes the edits of a run whose target is a refactoring.
func (s *server) refactor(ctx context.Context, run *passRun) (_ *passRun, err error) {
	r := run.Refactoring
	if r.At.Start < 0 || r.At.Start > r.At.End || r.At.End > run.view.Snapshot.Doc.Size() {
		return nil, invalidParams("the range is outside the module")
	}
	found := refactor.At(run.view.Snapshot, r.At, r.Reported...)
	n := slices.IndexFunc(found, func(action refactor.Action) bool { return action.Title == r.Title })
	if n < 0 {
		return nil, invalidParams("unknown refactoring")
	}
	if run.Edits, err = found[n].Edits(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), failed(err.Error()))
	}
	if s.current(run.target) == nil {
		return nil, errStale
	}
	return run, nil
}

// showGraph replies with the DOT text of a target's function, and opens that in a client that can.
func (s *server) showGraph(ctx context.Context, encoded protocol.LSPAny) (protocol.LSPAny, error) {
	run, err := s.locate(encoded)
	if err != nil {
		return nil, err
	}
	if run.Only.Space != wasm.FuncSpace || run.view.Snapshot.Header().Module.Item(wasm.FuncSpace, run.Only.Index) == nil {
		return nil, invalidParams("unknown function")
	}
	dot := graph.DOT(run.view.Snapshot, run.Only)
	if s.can.showDocuments {
		if err := s.showFile(ctx, run.URI, ".dot", dot); err != nil {
			return nil, err
		}
	}
	return protocol.Marshal(map[string]string{"dot": dot})
}
