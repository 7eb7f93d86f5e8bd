package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"wattle/analysis/document"
	"wattle/analysis/script"
)

// linked is a link of a script at a position.
type linked struct {
	script.Link
	view // it has no module, and the offsets of the file
	all  []script.Link
}

func linksOf(ctx context.Context, f *openFile) (links []script.Link) {
	if f != nil && f.Script != nil {
		links, _ = f.Script.Links(ctx) // it fails only for a request that is cancelled
	}
	return links
}

func (s *server) linkAt(ctx context.Context, at protocol.TextDocumentPositionParams) (l linked, ok bool) {
	f := fileOf(ctx, at.TextDocument.URI)
	if l.all = linksOf(ctx, f); l.all == nil {
		return l, false
	}
	l.view = view{mapper: s.mapper(f.Doc), file: f}
	offset := l.offset(at.Position)
	n := slices.IndexFunc(l.all, func(link script.Link) bool { return link.At.Start <= offset && offset <= link.At.End })
	l.Link = l.all[max(n, 0)]
	return l, n >= 0
}

// moduleNameAt is linkAt for the name of a module.
func (s *server) moduleNameAt(ctx context.Context, at protocol.TextDocumentPositionParams) (linked, bool) {
	l, ok := s.linkAt(ctx, at)
	return l, ok && l.Declared != document.Range{}
}

// mentions returns the places that name the same module.
func (l linked) mentions(withDeclaration bool) (locations []protocol.Location) {
	for _, link := range l.all {
		if link.Declared == l.Declared && (withDeclaration || link.At != link.Declared) {
			locations = append(locations, l.location(link.At))
		}
	}
	return locations
}

// actions returns the places where a script invokes or reads the item at a cursor.
func (c cursor) actions(ctx context.Context) (locations []protocol.Location) {
	for _, link := range linksOf(ctx, c.file) {
		if link.Module == c.base && link.Item == c.place.Owner() {
			locations = append(locations, c.location(link.At.Shift(-c.base)))
		}
	}
	return locations
}
