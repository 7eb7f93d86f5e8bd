package lsp

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

const (
	optimizeKind protocol.CodeActionKind = "refactor.rewrite.optimize"
	previewKind  protocol.CodeActionKind = "refactor.rewrite.preview"
)

var actionKinds = append([]protocol.CodeActionKind{protocol.CodeActionKindSourceFixAll, optimizeKind, previewKind, graphKind}, refactorKinds...)

// target names passes on one version of a module.
type target struct {
	URI         uri.URI    `json:"uri"`
	Revision    int        `json:"revision,omitzero"` // 0 is whichever is the latest
	Module      int        `json:"module,omitzero"`
	Pass        string     `json:"pass"` // with commas between several
	ClosedWorld bool       `json:"closedWorld,omitzero"`
	LastStep    bool       `json:"lastStep,omitzero"` // the title is about the last pass alone
	Only        wasm.Owner `json:"only,omitzero"`

	Refactoring *refactoring `json:"refactoring,omitzero"` // in the place of a pass
}

func (v view) target(pass *optimizer.Pass) target {
	return target{URI: v.file.uri, Revision: v.file.revision, Module: v.module, Pass: pass.Name, ClosedWorld: v.file.Config.ClosedWorld && pass.HeedsWorld()}
}

func (v view) assumptions(t target) program.Assumptions {
	return program.Assumptions{ClosedWorld: t.ClosedWorld, TrapsNeverHappen: v.file.Config.TrapsNeverHappen, Only: t.Only}
}

// title names a pass and what it works on.
func (t target) title() string {
	switch pass := optimizer.Lookup(t.Pass); {
	case t.Refactoring != nil:
		return t.Refactoring.Title
	case pass == nil:
		return t.mark(t.flags())
	case pass.HeedsWorld() || pass == optimizer.RepairLeniency:
		return t.mark(pass.Title)
	case t.Only == wasm.Owner{}:
		return pass.Title + " (whole module)"
	default:
		return pass.Title + " (this function)"
	}
}

// latest returns the target for whatever the text is when it runs. That suits a preview, which edits nothing.
func (t target) latest() target {
	t.Revision = 0
	return t
}

// mark adds to a title what the pass assumes.
func (t target) mark(title string) string {
	return program.Assumptions{ClosedWorld: t.ClosedWorld}.Mark(title)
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
	v, ok := s.viewAt(ctx, params.TextDocument.URI, params.Range.Start)
	if !ok {
		return actions, nil
	}
	at, only := v.offsets(params.Range), params.Context.Only
	at.End = min(at.End, v.Snapshot.Doc.Size())
	fixes, err := s.quickFixes(ctx, v, at, params.Context)
	if err != nil {
		return nil, err
	}
	actions = append(actions, fixes...)
	asked := params.Context.TriggerKind != protocol.CodeActionTriggerKindAutomatic
	for _, pass := range s.passesToOffer(ctx, v, asked) {
		preview, optimize := previewKind+"."+protocol.CodeActionKind(pass.Name), optimizeKind+"."+protocol.CodeActionKind(pass.Name)
		if !wanted(only, preview) && !wanted(only, optimize) {
			continue
		}
		targets, err := v.offered(ctx, pass, at, asked)
		if err != nil && !errors.Is(err, optimizer.ErrInvalid) {
			return nil, err
		}
		for _, t := range targets {
			if title := "Preview: " + t.title(); wanted(only, preview) {
				actions = append(actions, s.action(&protocol.CodeAction{Title: title, Kind: &preview, Command: t.command(previewCommand, title)}))
			}
			if action := (&protocol.CodeAction{Title: t.title(), Kind: &optimize}); wanted(only, optimize) {
				if err := s.attachEdit(ctx, action, t); err != nil {
					return nil, err
				}
				actions = append(actions, s.action(action))
			}
		}
	}
	return append(actions, s.refactorings(ctx, v, at, params.Context)...), nil
}

// passesToOffer leaves out those on the whole module if the cursor has only moved, and they are still at work.
func (s *server) passesToOffer(ctx context.Context, v view, asked bool) []*optimizer.Pass {
	onModule := func(pass *optimizer.Pass) bool { return pass.Kind == optimizer.OnModule }
	if asked {
		return optimizer.Passes
	}
	quick := slices.DeleteFunc(slices.Clone(optimizer.Passes), func(pass *optimizer.Pass) bool { return !onModule(pass) || pass == optimizer.TypeRefiningGUFA })
	if known, _ := s.promptly(ctx, v, quick...); known { // an error comes again when they are offered
		return optimizer.Passes
	}
	return slices.DeleteFunc(slices.Clone(optimizer.Passes), onModule)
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
		action.Edit = s.workspaceEdit(run.view, run.Edits)
	}
	return nil
}

func (s *server) CodeActionResolve(ctx context.Context, action *protocol.CodeAction) (*protocol.CodeAction, error) {
	if len(action.Data) == 0 {
		return action, nil
	}
	ctx, done := s.withProgress(ctx)
	defer done()
	run, err := s.run(ctx, action.Data)
	if err != nil {
		return nil, err
	}
	action.Edit = s.workspaceEdit(run.view, run.Edits)
	return action, nil
}
