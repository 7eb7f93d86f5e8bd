package lsp

import (
	"slices"

	"go.lsp.dev/protocol"
)

// abilities are the optional forms that the client declared.
type abilities struct {
	languageAbilities
	utf8                bool
	pullDiagnostics     bool
	relatedInformation  bool
	markdown            bool
	actionLiterals      bool
	resolveEdits        bool
	applyEdits          bool
	versionedEdits      bool
	showServedDocuments bool
	showDocuments       bool
	progress            bool
	watchFiles          bool
	diagnosticTags      []protocol.DiagnosticTag
	refreshDiagnostics  bool
}

func isTrue(flag *bool) bool { return flag != nil && *flag }

func abilitiesOf(c *protocol.ClientCapabilities) (can abilities) {
	can.languageAbilities = languageAbilitiesOf(c)
	can.utf8 = c.General != nil && slices.Contains(c.General.PositionEncodings, protocol.PositionEncodingKindUTF8)
	can.showDocuments = c.Window != nil && c.Window.ShowDocument != nil && c.Window.ShowDocument.Support
	can.progress = c.Window != nil && isTrue(c.Window.WorkDoneProgress)
	if w := c.Workspace; w != nil {
		can.applyEdits, can.showServedDocuments = isTrue(w.ApplyEdit), w.TextDocumentContent != nil
		can.watchFiles = w.DidChangeWatchedFiles != nil && isTrue(w.DidChangeWatchedFiles.DynamicRegistration)
		can.refreshDiagnostics = w.Diagnostics != nil && isTrue(w.Diagnostics.RefreshSupport)
		can.versionedEdits = w.WorkspaceEdit != nil && isTrue(w.WorkspaceEdit.DocumentChanges)
	}
	t := c.TextDocument
	if t == nil {
		return can
	}
	can.pullDiagnostics, can.diagnosticTags = t.Diagnostic != nil, diagnosticTags(t)
	can.relatedInformation = t.PublishDiagnostics != nil && isTrue(t.PublishDiagnostics.RelatedInformation) ||
		t.Diagnostic != nil && isTrue(t.Diagnostic.RelatedInformation)
	can.markdown = t.Hover != nil && slices.Index(t.Hover.ContentFormat, protocol.MarkupKindMarkdown) == 0 // in the order of preference
	if a := t.CodeAction; a != nil {
		can.actionLiterals = a.CodeActionLiteralSupport.CodeActionKind.ValueSet != nil
		can.resolveEdits = slices.Contains(a.ResolveSupport.Properties, "edit")
	}
	return can
}
