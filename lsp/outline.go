package lsp

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/complete"
	"wattle/analysis/describe"
	"wattle/analysis/navigate"
	"wattle/analysis/symbol"
	"wattle/analysis/wasm"
)

// kinds has only those of the first protocol, which every client knows.
var kinds = [...]struct {
	symbol     protocol.SymbolKind
	completion protocol.CompletionItemKind
}{
	wasm.NoSpace:     {protocol.SymbolKindModule, protocol.CompletionItemKindKeyword},
	wasm.FuncSpace:   {protocol.SymbolKindFunction, protocol.CompletionItemKindFunction},
	wasm.TableSpace:  {protocol.SymbolKindArray, protocol.CompletionItemKindVariable},
	wasm.MemorySpace: {protocol.SymbolKindArray, protocol.CompletionItemKindVariable},
	wasm.GlobalSpace: {protocol.SymbolKindVariable, protocol.CompletionItemKindVariable},
	wasm.TagSpace:    {protocol.SymbolKindEnum, protocol.CompletionItemKindEnum},
	wasm.ElemSpace:   {protocol.SymbolKindConstant, protocol.CompletionItemKindValue},
	wasm.DataSpace:   {protocol.SymbolKindString, protocol.CompletionItemKindValue},
	wasm.TypeSpace:   {protocol.SymbolKindClass, protocol.CompletionItemKindClass},
	wasm.FieldSpace:  {protocol.SymbolKindField, protocol.CompletionItemKindField},
	wasm.LocalSpace:  {protocol.SymbolKindVariable, protocol.CompletionItemKindVariable},
	wasm.LabelSpace:  {protocol.SymbolKindConstant, protocol.CompletionItemKindReference},
}

func (v view) symbolKind(of symbol.Symbol) protocol.SymbolKind {
	if of.Space == wasm.TypeSpace && symbol.Signature(v.Snapshot, of.Owner()) != nil {
		return protocol.SymbolKindInterface
	}
	return kinds[of.Space].symbol
}

func (v view) detail(of symbol.Symbol) *string {
	if of.Inner() {
		return nil
	}
	return new(describe.Type(v.Snapshot, of))
}

func (v view) documentSymbol(e navigate.Entry) protocol.DocumentSymbol {
	converted := protocol.DocumentSymbol{Name: e.Title, Kind: v.symbolKind(e.Symbol), Detail: v.detail(e.Symbol)}
	converted.Range.Start, converted.SelectionRange = v.position(e.Whole.Start), v.positions(e.Name)
	for _, member := range e.Members {
		if !member.Inner() || v.Snapshot.Doc.Size() <= 1<<20 { // a dump's locals are most of a reply that the editor reads after each edit
			converted.Children = append(converted.Children, v.documentSymbol(member))
		}
	}
	converted.Range.End = v.position(e.Whole.End)
	return converted
}

// appendInformation adds an entry and its fields, if they match a query.
func (v view) appendInformation(list protocol.SymbolInformationSlice, e navigate.Entry, query string) protocol.SymbolInformationSlice {
	add := func(e navigate.Entry, container *string) {
		if !e.Inner() && complete.Matches(e.Title, query) {
			base := protocol.BaseSymbolInformation{Name: e.Title, Kind: v.symbolKind(e.Symbol), ContainerName: container}
			list = append(list, protocol.SymbolInformation{BaseSymbolInformation: base, Location: v.location(e.Whole)})
		}
	}
	add(e, nil)
	for _, member := range e.Members {
		add(member, &e.Title)
	}
	return list
}

// mostListed bounds the declarations in an outline. A million would make a reply of 200 MB.
const mostListed = 200_000

func (s *server) DocumentSymbol(ctx context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	nested, flat := protocol.DocumentSymbolSlice{}, protocol.SymbolInformationSlice{}
	for v := range s.views(ctx, params.TextDocument.URI) {
		for entry := range navigate.Outline(v.Snapshot) {
			if len(nested)+len(flat) >= mostListed {
				break
			}
			if s.can.nestedSymbols {
				nested = append(nested, v.documentSymbol(entry))
			} else {
				flat = v.appendInformation(flat, entry, "")
			}
		}
	}
	if s.can.nestedSymbols {
		return nested, ctx.Err()
	}
	return flat, ctx.Err()
}

// Symbols searches the documents that are open.
func (s *server) Symbols(ctx context.Context, params *protocol.WorkspaceSymbolParams) (protocol.WorkspaceSymbolResult, error) {
	const most = 500
	found := protocol.SymbolInformationSlice{}
	for _, name := range slices.Sorted(maps.Keys(ctx.Value(filesKey{}).(map[uri.URI]*openFile))) {
		for v := range s.views(ctx, name) {
			for entry := range navigate.Outline(v.Snapshot) {
				if found = v.appendInformation(found, entry, params.Query); len(found) >= most {
					return found, nil
				}
			}
		}
	}
	return found, ctx.Err()
}

func (s *server) FoldingRanges(ctx context.Context, params *protocol.FoldingRangeParams) (folds []protocol.FoldingRange, _ error) {
	f := fileOf(ctx, params.TextDocument.URI)
	if f == nil {
		return nil, nil
	}
	for _, fold := range navigate.Folds(f.Doc) {
		converted := protocol.FoldingRange{StartLine: uint32(fold.First), EndLine: uint32(fold.Last)}
		if fold.Comment {
			converted.Kind = protocol.FoldingRangeKindComment
		}
		folds = append(folds, converted)
	}
	if most := s.can.mostFolds; most > 0 && len(folds) > most { // the longest are the most use
		slices.SortStableFunc(folds, func(a, b protocol.FoldingRange) int { return cmp.Compare(b.EndLine-b.StartLine, a.EndLine-a.StartLine) })
		folds = folds[:most]
	}
	return folds, nil
}

func (s *server) SelectionRange(ctx context.Context, params *protocol.SelectionRangeParams) (selections []protocol.SelectionRange, _ error) {
	f := fileOf(ctx, params.TextDocument.URI)
	if f == nil {
		return nil, nil
	}
	const deepest = 100 // JSON nests once for each
	m := s.mapper(f.Doc)
	for _, position := range params.Positions {
		var outer *protocol.SelectionRange
		ranges := navigate.Selections(f.Doc, m.offset(position))
		for _, r := range slices.Backward(ranges[:min(len(ranges), deepest)]) {
			outer = &protocol.SelectionRange{Range: m.positions(r), Parent: outer}
		}
		selections = append(selections, *outer)
	}
	return selections, nil
}
