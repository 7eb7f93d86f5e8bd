package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/navigate"
	"wattle/analysis/symbol"
	"wattle/analysis/wasm"
)

// showReferencesCommand is the client's. It takes a document's URI and a position.
const showReferencesCommand = "wattle.showReferences"

// cursor is a known symbol at a position.
type cursor struct {
	view
	reading *symbol.Reading
	place   symbol.Place
}

func (s *server) cursorAt(ctx context.Context, at protocol.TextDocumentPositionParams) (c cursor, ok bool) {
	if c.view, ok = s.viewAt(ctx, at.TextDocument.URI, at.Position); ok {
		c.reading, c.place, ok = symbol.Find(c.Snapshot, c.offset(at.Position))
		return c, ok
	}
	l, ok := s.linkAt(ctx, at)
	if !ok || l.Item.Space == wasm.NoSpace {
		return c, false
	}
	// The export in a script's action stands for its item.
	module, _ := l.file.ModuleAt(l.Module)
	c.view = s.view(l.file, module)
	c.place = symbol.Declaration(c.Snapshot, symbol.Of(l.Item))
	c.reading, c.place.Role, c.place.Form = symbol.Read(c.Snapshot, c.place.Chunk), symbol.Refers, symbol.Unwritten
	return c, true
}

// implied reports whether the token at the cursor only implies a use, as a load does that of its memory.
func (c cursor) implied() bool {
	return c.place.Form == symbol.Unwritten && c.place.Role != symbol.Declares
}

func (v view) declarations(symbols ...symbol.Symbol) (locations protocol.LocationSlice) {
	for _, of := range symbols {
		locations = append(locations, v.location(symbol.Declaration(v.Snapshot, of).Range()))
	}
	return locations
}

func (s *server) definition(ctx context.Context, at protocol.TextDocumentPositionParams) protocol.LocationSlice {
	if c, ok := s.cursorAt(ctx, at); ok {
		return protocol.LocationSlice{c.location(c.reading.Declaration(c.place.Symbol).Range())}
	}
	if l, ok := s.moduleNameAt(ctx, at); ok {
		return protocol.LocationSlice{l.location(l.Declared)}
	}
	return nil
}

func (s *server) Definition(ctx context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	return s.definition(ctx, params.TextDocumentPositionParams), nil
}

func (s *server) Declaration(ctx context.Context, params *protocol.DeclarationParams) (protocol.DeclarationResult, error) {
	return s.definition(ctx, params.TextDocumentPositionParams), nil
}

func (s *server) TypeDefinition(ctx context.Context, params *protocol.TypeDefinitionParams) (protocol.DefinitionResult, error) {
	if c, ok := s.cursorAt(ctx, params.TextDocumentPositionParams); ok {
		if t, defined := navigate.TypeOf(c.reading, c.place.Symbol); defined {
			return c.declarations(t), nil
		}
	}
	return nil, nil
}

func (s *server) Implementation(ctx context.Context, params *protocol.ImplementationParams) (protocol.DefinitionResult, error) {
	if v, ok := s.viewAt(ctx, params.TextDocument.URI, params.Position); ok {
		return v.declarations(navigate.Implementations(v.Snapshot, v.offset(params.Position))...), nil
	}
	return nil, nil
}

func (s *server) References(ctx context.Context, params *protocol.ReferenceParams) (locations []protocol.Location, _ error) {
	if c, ok := s.cursorAt(ctx, params.TextDocumentPositionParams); ok {
		for _, place := range navigate.References(c.reading, c.place.Symbol) {
			if params.Context.IncludeDeclaration || place.Role != symbol.Declares {
				locations = append(locations, c.location(place.Range()))
			}
		}
		return append(locations, c.actions(ctx)...), nil
	}
	if l, ok := s.moduleNameAt(ctx, params.TextDocumentPositionParams); ok {
		locations = l.mentions(params.Context.IncludeDeclaration)
	}
	return locations, nil
}

func (s *server) DocumentHighlight(ctx context.Context, params *protocol.DocumentHighlightParams) (highlights []protocol.DocumentHighlight, _ error) {
	var inCommands []protocol.Location
	if c, ok := s.cursorAt(ctx, params.TextDocumentPositionParams); ok {
		inCommands = c.actions(ctx)
		for _, place := range navigate.Nearby(c.reading, c.place.Symbol) {
			kind := protocol.DocumentHighlightKindText
			switch place.Role {
			case symbol.Reads:
				kind = protocol.DocumentHighlightKindRead
			case symbol.Writes:
				kind = protocol.DocumentHighlightKindWrite
			}
			highlights = append(highlights, protocol.DocumentHighlight{Range: c.positions(place.Range()), Kind: kind})
		}
	} else if l, ok := s.moduleNameAt(ctx, params.TextDocumentPositionParams); ok {
		inCommands = l.mentions(true)
	}
	for _, at := range inCommands {
		highlights = append(highlights, protocol.DocumentHighlight{Range: at.Range, Kind: protocol.DocumentHighlightKindText})
	}
	return highlights, nil
}

func (s *server) PrepareRename(ctx context.Context, params *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	if l, ok := s.moduleNameAt(ctx, params.TextDocumentPositionParams); ok {
		return &protocol.PrepareRenamePlaceholder{Range: l.positions(l.At), Placeholder: l.file.Doc.Slice(l.At)}, nil
	}
	c, ok := s.cursorAt(ctx, params.TextDocumentPositionParams)
	if !ok || c.implied() || !navigate.Renamable(c.reading, c.place.Symbol) {
		return nil, nil
	}
	placeholder := "$"
	if declaration := c.reading.Declaration(c.place.Symbol); declaration.Form == symbol.ByName {
		placeholder = declaration.Text()
	}
	return &protocol.PrepareRenamePlaceholder{Range: c.positions(c.place.Range()), Placeholder: placeholder}, nil
}

func (s *server) Rename(ctx context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	if l, ok := s.moduleNameAt(ctx, params.TextDocumentPositionParams); ok {
		edits, err := navigate.RenameModule(l.file.Doc, l.all, l.Declared, params.NewName)
		return s.renamed(l.view, edits, err)
	}
	c, ok := s.cursorAt(ctx, params.TextDocumentPositionParams)
	if !ok || c.implied() {
		return nil, nil
	}
	edits, err := navigate.Rename(c.reading, c.place.Symbol, params.NewName)
	return s.renamed(c.view, edits, err)
}

func (s *server) renamed(v view, edits []document.Edit, refusal error) (*protocol.WorkspaceEdit, error) {
	if refusal != nil {
		return nil, failed("Nothing was renamed: " + refusal.Error() + ".")
	}
	if s.outdated(v.file) {
		return nil, errStale
	}
	return s.workspaceEdit(v, edits), nil
}

var referenceLenses = lensSource{(*server).listReferenceLenses, (*server).countReferences}

func (*server) listReferenceLenses(_ context.Context, v view) (lenses []lens, _ error) {
	if v.file.Config.Hints.NoReferences || v.file.Modules[v.module].Asserted {
		return nil, nil
	}
	for chunk := range v.Snapshot.Doc.Chunks {
		if len(lenses) > mostLenses {
			break
		}
		for n, m := range symbol.Declarations(v.Snapshot, chunk) {
			// An active segment does its work without being mentioned.
			if n == 0 && (m.Space == wasm.TypeSpace || v.Snapshot.Header().Module.Item(m.Space, m.Index).Mode == wasm.Passive) {
				lenses = append(lenses, lens{Range: chunk.Range(m.Span)})
			}
		}
	}
	return lenses, nil
}

func (s *server) countReferences(_ context.Context, v view, at document.Range) (command protocol.Command, _ error) {
	declared := symbol.Declarations(v.Snapshot, v.Snapshot.Doc.ChunkAt(at.Start))
	if len(declared) == 0 {
		return command, invalidParams("nothing is declared there")
	}
	if command.Title = diag.Count(navigate.CountUses(v.Snapshot, declared[0].Symbol), "reference"); s.can.showReferences {
		name, _ := protocol.Marshal(v.file.uri)
		position, _ := protocol.Marshal(v.position(at.Start))
		command.Command, command.Arguments = showReferencesCommand, []protocol.LSPAny{name, position}
	}
	return command, nil
}
