package lsp

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/document"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

const (
	optimizeKind protocol.CodeActionKind = "refactor.rewrite.optimize"
	previewKind  protocol.CodeActionKind = "refactor.rewrite.preview"
)

var actionKinds = []protocol.CodeActionKind{optimizeKind, previewKind}

// target names a pass on one version of a document. The client hands it back unread.
type target struct {
	URI         uri.URI `json:"uri"`
	Revision    int     `json:"revision"`
	Pass        string  `json:"pass"`
	ClosedWorld bool    `json:"closedWorld"`
}

func (t target) assumptions() program.Assumptions {
	return program.Assumptions{ClosedWorld: t.ClosedWorld}
}

// mark adds to a title what the pass assumes.
func (t target) mark(title string) string {
	if t.ClosedWorld {
		return title + " (closed world)"
	}
	return title
}

func (t target) encode() protocol.LSPAny {
	data, _ := protocol.Marshal(t)
	return data
}

func (t target) command(name, title string) protocol.Command {
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{t.encode()}}
}

func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	actions := []protocol.CommandOrCodeAction{}
	f := fileOf(ctx, params.TextDocument.URI)
	if f == nil {
		return actions, nil
	}
	for _, pass := range optimizer.Passes {
		preview, optimize := previewKind+"."+protocol.CodeActionKind(pass.Name), optimizeKind+"."+protocol.CodeActionKind(pass.Name)
		if !wanted(params.Context.Only, preview) && !wanted(params.Context.Only, optimize) {
			continue
		}
		targets, err := offered(ctx, f, pass, s.mapper(f.Snapshot).offsets(params.Range))
		if err != nil && !errors.Is(err, optimizer.ErrInvalid) {
			return nil, err
		}
		for _, t := range targets {
			if title := t.mark("Preview: " + pass.Title); wanted(params.Context.Only, preview) {
				actions = append(actions, s.action(&protocol.CodeAction{Title: title, Kind: &preview, Command: t.command(previewCommand, title)}))
			}
			if action := (&protocol.CodeAction{Title: t.mark(pass.Title), Kind: &optimize}); wanted(params.Context.Only, optimize) {
				if err := s.attachEdit(ctx, action, t); err != nil {
					return nil, err
				}
				actions = append(actions, s.action(action))
			}
		}
	}
	return actions, nil
}

func wanted(only []protocol.CodeActionKind, kind protocol.CodeActionKind) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(prefix protocol.CodeActionKind) bool {
		return prefix == "" || strings.HasPrefix(string(kind)+".", string(prefix)+".")
	})
}

func (s *server) action(action *protocol.CodeAction) protocol.CommandOrCodeAction {
	if s.can.actionLiterals || s.can.resolveEdits {
		return action
	}
	return &action.Command
}

// attachEdit leaves the pass to run when the action is chosen, if the client has a way to.
func (s *server) attachEdit(ctx context.Context, action *protocol.CodeAction, t target) error {
	switch {
	case s.can.resolveEdits:
		action.Data = t.encode()
	case s.can.applyEdits || !s.can.actionLiterals:
		action.Command = t.command(applyCommand, action.Title)
	default:
		run, err := s.run(ctx, t.encode())
		if err != nil {
			return err
		}
		action.Edit = s.workspaceEdit(run)
	}
	return nil
}

// offered returns the worlds in which a pass would change what is in a range.
// The closed world is listed only where it gains more.
func offered(ctx context.Context, f *file, pass *optimizer.Pass, at document.Range) (targets []target, err error) {
	var open optimizer.Findings
	for _, closedWorld := range []bool{false, true} {
		t := target{f.uri, f.revision, pass.Name, closedWorld}
		findings, err := f.Findings(ctx, pass, t.assumptions())
		if err != nil {
			return nil, err
		}
		if touches(f, findings, at) && (open == nil || !findings.Equal(open)) {
			targets = append(targets, t)
		}
		open = findings
	}
	return targets, nil
}

// touches reports whether findings change a field in the range, or a member that is used
// at its start. The opening of the module stands for all of it, and that of a group for its types.
func touches(f *file, findings optimizer.Findings, at document.Range) bool {
	text := f.Snapshot
	if member, _, ok := text.MemberAt(at.Start); ok && findings.Touches(wasm.TypeOwner(member.Type)) {
		return true
	}
	inGroup := false
	for chunk := range text.Doc.From(text.Doc.ChunkAt(max(at.Start-1, 0))) {
		inGroup = inGroup && text.Header().InGroup(chunk.Index)
		if chunk.Offset >= at.End && chunk.Index > 0 && !inGroup {
			break
		}
		if chunk.Kind == syntax.ModuleKind {
			return !findings.Empty()
		}
		inGroup = inGroup || chunk.Kind == syntax.RecKind
		for _, owner := range text.Header().Owners(chunk.Index, chunk.Field) {
			if findings.Touches(owner) {
				return true
			}
		}
	}
	return false
}

func (s *server) CodeActionResolve(ctx context.Context, action *protocol.CodeAction) (*protocol.CodeAction, error) {
	if len(action.Data) == 0 {
		return action, nil
	}
	run, err := s.run(ctx, action.Data)
	if err != nil {
		return nil, err
	}
	action.Edit = s.workspaceEdit(run)
	return action, nil
}
