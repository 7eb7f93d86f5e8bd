package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/navigate"
	"wattle/analysis/symbol"
	"wattle/analysis/wasm"
)

// hierarchyItem is that of a function or a type. The protocol's two kinds have the same members.
func (v view) hierarchyItem(of symbol.Symbol) protocol.CallHierarchyItem {
	entry := navigate.EntryOf(v.Snapshot, of)
	return protocol.CallHierarchyItem{
		Name: entry.Title, Kind: v.symbolKind(of), Detail: v.detail(of), URI: v.file.uri, Range: v.positions(entry.Whole), SelectionRange: v.positions(entry.Name),
	}
}

// itemAt finds again the symbol of an item, by its name if it has one, since the text may have moved.
func (s *server) itemAt(ctx context.Context, space wasm.Space, name string, in uri.URI, at protocol.Range) (view, symbol.Symbol, bool) {
	v, ok := s.viewAt(ctx, in, at.Start)
	if !ok {
		return v, symbol.Symbol{}, false
	}
	if index, named := v.Snapshot.Header().Lookup(space, navigate.NameIn(name)); named {
		return v, symbol.Symbol{Space: space, Index: index}, true
	}
	_, place, ok := symbol.Find(v.Snapshot, v.offset(at.Start))
	return v, place.Symbol, ok && place.Space == space
}

func (s *server) PrepareCallHierarchy(ctx context.Context, params *protocol.CallHierarchyPrepareParams) ([]protocol.CallHierarchyItem, error) {
	if c, ok := s.cursorAt(ctx, params.TextDocumentPositionParams); ok && c.place.Space == wasm.FuncSpace {
		return []protocol.CallHierarchyItem{c.hierarchyItem(c.place.Symbol)}, nil
	}
	return nil, nil
}

func (v view) ranges(places []symbol.Place) (ranges []protocol.Range) {
	for _, place := range places {
		ranges = append(ranges, v.positions(place.Range()))
	}
	return ranges
}

func (s *server) IncomingCalls(ctx context.Context, params *protocol.CallHierarchyIncomingCallsParams) (calls []protocol.CallHierarchyIncomingCall, _ error) {
	if v, callee, ok := s.itemAt(ctx, wasm.FuncSpace, params.Item.Name, params.Item.URI, params.Item.SelectionRange); ok {
		for _, from := range navigate.Callers(v.Snapshot, callee) {
			calls = append(calls, protocol.CallHierarchyIncomingCall{From: v.hierarchyItem(from.Other), FromRanges: v.ranges(from.Sites)})
		}
	}
	return calls, nil
}

func (s *server) OutgoingCalls(ctx context.Context, params *protocol.CallHierarchyOutgoingCallsParams) (calls []protocol.CallHierarchyOutgoingCall, _ error) {
	if v, caller, ok := s.itemAt(ctx, wasm.FuncSpace, params.Item.Name, params.Item.URI, params.Item.SelectionRange); ok {
		for _, to := range navigate.Callees(v.Snapshot, caller) {
			calls = append(calls, protocol.CallHierarchyOutgoingCall{To: v.hierarchyItem(to.Other), FromRanges: v.ranges(to.Sites)})
		}
	}
	return calls, nil
}

func (v view) typeItems(types ...wasm.Index) (items []protocol.TypeHierarchyItem) {
	for _, i := range types {
		items = append(items, protocol.TypeHierarchyItem(v.hierarchyItem(symbol.Of(wasm.TypeOwner(i)))))
	}
	return items
}

func (s *server) PrepareTypeHierarchy(ctx context.Context, params *protocol.TypeHierarchyPrepareParams) ([]protocol.TypeHierarchyItem, error) {
	if c, ok := s.cursorAt(ctx, params.TextDocumentPositionParams); ok && c.place.Space == wasm.TypeSpace {
		return c.typeItems(c.place.Index), nil
	}
	return nil, nil
}

func (s *server) Supertypes(ctx context.Context, params *protocol.TypeHierarchySupertypesParams) ([]protocol.TypeHierarchyItem, error) {
	if v, t, ok := s.itemAt(ctx, wasm.TypeSpace, params.Item.Name, params.Item.URI, params.Item.SelectionRange); ok {
		return v.typeItems(navigate.Supertypes(v.Snapshot, t.Index)...), nil
	}
	return nil, nil
}

func (s *server) Subtypes(ctx context.Context, params *protocol.TypeHierarchySubtypesParams) ([]protocol.TypeHierarchyItem, error) {
	if v, t, ok := s.itemAt(ctx, wasm.TypeSpace, params.Item.Name, params.Item.URI, params.Item.SelectionRange); ok {
		return v.typeItems(navigate.Subtypes(v.Snapshot, t.Index)...), nil
	}
	return nil, nil
}
