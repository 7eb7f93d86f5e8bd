package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/optimizer"
	"wattle/optimizer/fix"
)

// quickFixes returns those for the problems in a range. A client with no literal actions has no way to take them.
func (s *server) quickFixes(ctx context.Context, v view, at document.Range, asked protocol.CodeActionContext) (actions []protocol.CommandOrCodeAction, err error) {
	if !s.can.actionLiterals && !s.can.resolveEdits {
		return nil, nil
	}
	add := func(kind protocol.CodeActionKind, title string, edits []document.Edit) *protocol.CodeAction {
		action := &protocol.CodeAction{Title: title, Kind: &kind, Edit: s.workspaceEdit(v, edits)}
		actions = append(actions, action)
		return action
	}
	const updateAll = "Update all old spellings"
	if len(asked.Only) > 0 && wanted(asked.Only, protocol.CodeActionKindSourceFixAll) {
		if edits := v.file.oldSpellings(v); len(edits) > 0 {
			add(protocol.CodeActionKindSourceFixAll, updateAll, edits)
		}
	}
	if !wanted(asked.Only, protocol.CodeActionKindQuickFix) {
		return actions, nil
	}
	fixes := slices.DeleteFunc(fix.In(v.Snapshot, at), func(f fix.Fix) bool { return !v.file.Modules[v.module].Reports(f.Code) })
	for _, f := range fixes {
		where := v.positions(f.Range)
		add(protocol.CodeActionKindQuickFix, f.Title, f.Edits).Diagnostics = slices.DeleteFunc(slices.Clone(asked.Diagnostics), func(d protocol.Diagnostic) bool {
			return d.Range != where
		})
	}
	if slices.ContainsFunc(fixes, func(f fix.Fix) bool { return f.Code == diag.OldSpelling }) {
		if edits := v.file.oldSpellings(v); len(edits) > 1 {
			add(protocol.CodeActionKindQuickFix, updateAll, edits)
		}
	}
	owner, lenient := fix.Leniency(v.Snapshot, at)
	if lenient || fix.Dialect(v.Snapshot, at) {
		if _, invalid := v.Program(ctx); invalid == nil {
			t := v.target(optimizer.ToStandard)
			if lenient {
				t = v.target(optimizer.RepairLeniency)
			}
			t.Only = owner
			action := &protocol.CodeAction{Title: t.title(), Kind: new(protocol.CodeActionKindQuickFix)}
			err, actions = s.attachEdit(ctx, action, t), append(actions, action)
		}
	}
	return actions, err
}

// oldSpellings returns the edits for the whole file, with the offsets of one view. An assertion may be about an old name.
func (f *openFile) oldSpellings(v view) (edits []document.Edit) {
	for _, m := range f.Modules {
		for _, edit := range fix.OldSpellings(m.Snapshot) {
			if m.Reports(diag.OldSpelling) {
				edits = append(edits, document.Edit{Range: edit.Shift(m.Offset - v.base), Text: edit.Text})
			}
		}
	}
	return edits
}
