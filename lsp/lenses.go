package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"wattle/analysis/document"
)

// lensSource is one kind of code lens.
type lensSource struct {
	// A lens that list gives no command gets one from resolve, once it is on the screen.
	list    func(s *server, ctx context.Context, v view) ([]lens, error)
	resolve func(s *server, ctx context.Context, v view, at document.Range) (protocol.Command, error)
}

var lensSources = []lensSource{referenceLenses, passLenses}

// mostLenses bounds those of one kind in a module. An editor lays them all out after each edit, on the screen or not.
const mostLenses = 500

// lens has the offsets of its module.
type lens struct {
	document.Range
	protocol.Command
}

// pendingLens is the data of a lens that has no command yet.
type pendingLens struct {
	target
	Source int `json:"source"`
}

func (s *server) CodeLens(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	lenses := []protocol.CodeLens{}
	for v := range s.views(ctx, params.TextDocument.URI) {
		for n, source := range lensSources {
			found, err := source.list(s, ctx, v)
			if err != nil {
				return nil, err
			}
			if len(found) > mostLenses {
				opening, _ := v.opening()
				found = slices.DeleteFunc(found, func(l lens) bool { return l.Range != opening })
			}
			pending, _ := protocol.Marshal(pendingLens{target{URI: v.file.uri, Revision: v.file.revision}, n})
			for _, l := range found {
				converted := protocol.CodeLens{Range: v.positions(l.Range), Command: l.Command}
				if l.Title == "" {
					converted.Data = pending
				}
				lenses = append(lenses, converted)
			}
		}
	}
	return lenses, nil
}

func (s *server) CodeLensResolve(ctx context.Context, l *protocol.CodeLens) (_ *protocol.CodeLens, err error) {
	if len(l.Data) == 0 {
		return l, nil
	}
	var pending pendingLens
	if protocol.Unmarshal(l.Data, &pending) != nil || pending.Source < 0 || pending.Source >= len(lensSources) || lensSources[pending.Source].resolve == nil {
		return nil, invalidParams("unknown lens")
	}
	v, ok := s.viewAt(ctx, pending.URI, l.Range.Start)
	if !ok || v.file.revision != pending.Revision {
		return nil, errStale
	}
	l.Command, err = lensSources[pending.Source].resolve(s, ctx, v, v.offsets(l.Range))
	return l, err
}
