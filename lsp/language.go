package lsp

import (
	"encoding/json"

	"go.lsp.dev/protocol"
)

// languageAbilities are the optional forms of navigation, completion and hints.
type languageAbilities struct {
	hoverMarkup    bool
	snippets       bool
	prepareRename  bool
	nestedSymbols  bool
	labelOffsets   bool
	refreshHints   bool
	refreshLenses  bool
	showReferences bool
	commandLinks   bool
	mostFolds      int // or 0 for any number
}

func languageAbilitiesOf(c *protocol.ClientCapabilities) (can languageAbilities) {
	var experimental struct{ ShowReferences, CommandLinks bool }
	_ = json.Unmarshal(c.Experimental, &experimental) // it is the client's to fill with anything
	can.showReferences, can.commandLinks = experimental.ShowReferences, experimental.CommandLinks
	if w := c.Workspace; w != nil {
		can.refreshHints = w.InlayHint != nil && isTrue(w.InlayHint.RefreshSupport)
		can.refreshLenses = w.CodeLens != nil && isTrue(w.CodeLens.RefreshSupport)
	}
	t := c.TextDocument
	if t == nil {
		return can
	}
	can.hoverMarkup = t.Hover != nil && len(t.Hover.ContentFormat) > 0
	can.snippets = t.Completion != nil && t.Completion.CompletionItem != nil && isTrue(t.Completion.CompletionItem.SnippetSupport)
	can.prepareRename = t.Rename != nil && isTrue(t.Rename.PrepareSupport)
	can.nestedSymbols = t.DocumentSymbol != nil && isTrue(t.DocumentSymbol.HierarchicalDocumentSymbolSupport)
	if t.FoldingRange != nil && t.FoldingRange.RangeLimit != nil {
		can.mostFolds = int(*t.FoldingRange.RangeLimit)
	}
	if help := t.SignatureHelp; help != nil && help.SignatureInformation != nil && help.SignatureInformation.ParameterInformation != nil {
		can.labelOffsets = isTrue(help.SignatureInformation.ParameterInformation.LabelOffsetSupport)
	}
	return can
}

func (s *server) advertiseLanguage(c *protocol.ServerCapabilities) {
	const yes = protocol.Boolean(true)
	c.DefinitionProvider, c.DeclarationProvider, c.TypeDefinitionProvider, c.ImplementationProvider = yes, yes, yes, yes
	c.ReferencesProvider, c.DocumentHighlightProvider, c.CallHierarchyProvider, c.TypeHierarchyProvider = yes, yes, yes, yes
	c.DocumentSymbolProvider, c.WorkspaceSymbolProvider, c.FoldingRangeProvider, c.SelectionRangeProvider = yes, yes, yes, yes
	c.InlayHintProvider, c.RenameProvider = yes, yes
	if s.can.prepareRename {
		c.RenameProvider = &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	c.DocumentOnTypeFormattingProvider = protocol.DocumentOnTypeFormattingOptions{FirstTriggerCharacter: "\n"}
	c.CompletionProvider = &protocol.CompletionOptions{TriggerCharacters: []string{"$", "(", ".", `"`}}
	c.SignatureHelpProvider = &protocol.SignatureHelpOptions{TriggerCharacters: []string{" ", "("}, RetriggerCharacters: []string{")"}}
	c.SemanticTokensProvider = &protocol.SemanticTokensOptions{Legend: legend, Range: yes, Full: &protocol.SemanticTokensFullDelta{Delta: new(true)}}
}

// refreshHints has the client ask again for what depends on settings.
func (s *server) refreshHints() {
	if s.can.refreshHints {
		go func() { _ = s.client.InlayHintRefresh(s.lifetime) }()
	}
	if s.can.refreshLenses {
		go func() { _ = s.client.CodeLensRefresh(s.lifetime) }()
	}
}
