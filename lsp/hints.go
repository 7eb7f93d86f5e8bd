package lsp

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"go.lsp.dev/protocol"

	"wattle/analysis/document"
	"wattle/analysis/hint"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
	"wattle/optimizer/refine"
)

func (s *server) InlayHint(ctx context.Context, params *protocol.InlayHintParams) (converted []protocol.InlayHint, _ error) {
	f := fileOf(ctx, params.TextDocument.URI)
	if f == nil {
		return nil, nil
	}
	within := s.mapper(f.Doc).offsets(params.Range)
	for v := range s.viewsIn(ctx, f.uri, within) {
		hints, err := v.refinedHints(ctx, within.Shift(-v.base))
		if err != nil && !errors.Is(err, optimizer.ErrInvalid) {
			return nil, err
		}
		hints = append(hints, hint.In(v.Snapshot, within.Shift(-v.base), f.Config.Hints)...)
		slices.SortStableFunc(hints, func(a, b hint.Hint) int { return cmp.Compare(a.Offset, b.Offset) })
		for _, h := range hints {
			inlay := protocol.InlayHint{Position: v.position(h.Offset), Label: protocol.String(h.Text), PaddingLeft: new(true)}
			switch h.Kind {
			case hint.Operand:
				inlay.Kind, inlay.PaddingLeft, inlay.PaddingRight = protocol.InlayHintKindParameter, nil, new(true)
			case hint.Type:
				inlay.Kind = protocol.InlayHintKindType
			}
			converted = append(converted, inlay)
		}
	}
	return converted, nil
}

// refinedHints follow the types of the fields that can be refined, in an open world or else in a closed one.
func (v view) refinedHints(ctx context.Context, within document.Range) (hints []hint.Hint, _ error) {
	h := v.Snapshot.Header()
	for chunk := range v.Snapshot.Doc.Overlapping(within) {
		if v.file.Config.Hints.NoRefined || chunk.Type == nil || !h.Holds(chunk.Index) {
			continue
		}
		for _, mark := range chunk.Marks {
			end := chunk.Range(mark.Span).End
			if mark.Part != wasm.MemberTypePart || int(mark.N) >= len(chunk.Type.Fields) || !chunk.Type.Fields[mark.N].Type.IsRef() || end < within.Start || end > within.End {
				continue
			}
			outlook, err := v.Outlook(ctx)
			if err != nil {
				return nil, err
			}
			for _, closed := range []bool{false, true} {
				findings, err := outlook.Basis.Findings(ctx, optimizer.TypeRefining, program.Assumptions{ClosedWorld: closed})
				if err != nil {
					return nil, err
				}
				if refined, narrower := findings.(*refine.Findings).Refined(h.Owner(chunk.Index, chunk.Field, 0).Index, int(mark.N)); narrower {
					text := target{ClosedWorld: closed}.mark("→ " + spell.TypesOf(h.Module).Type(refined))
					hints = append(hints, hint.Hint{Offset: end, Text: text, Kind: hint.Type})
					break
				}
			}
		}
	}
	return hints, nil
}
