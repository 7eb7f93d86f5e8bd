package lsp

import (
	"context"
	"slices"
	"strconv"
	"sync/atomic"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/classify"
	"wattle/analysis/document"
	"wattle/analysis/wasm"
)

// legend has the modifiers in the order of classify.Traits.
var legend = protocol.SemanticTokensLegend{
	TokenTypes:     []string{"variable", "parameter", "function", "type", "property", "label", "event", "namespace"},
	TokenModifiers: []string{"declaration", "readonly", "modification", "defaultLibrary"},
}

var tokenTypes = map[wasm.Space]string{
	wasm.FuncSpace: "function", wasm.TypeSpace: "type", wasm.FieldSpace: "property", wasm.LabelSpace: "label",
	wasm.TagSpace: "event", wasm.TableSpace: "namespace", wasm.MemorySpace: "namespace",
}

func tokenType(token classify.Token) uint32 {
	name := tokenTypes[token.Space]
	if token.Traits&classify.Parameter != 0 {
		name = "parameter"
	}
	return uint32(max(slices.Index(legend.TokenTypes, name), 0))
}

// sentTokens holds the last that were sent for a document, which the next delta is against.
type sentTokens = atomic.Pointer[protocol.SemanticTokens]

// tokensIn encodes those in a range of a file.
func (s *server) tokensIn(ctx context.Context, name uri.URI, within document.Range) (*protocol.SemanticTokens, error) {
	data, last := []uint32{}, protocol.Position{}
	for v := range s.viewsIn(ctx, name, within) {
		local := within.Shift(-v.base)
		chunks, err := classify.In(ctx, v.Snapshot, local)
		if err != nil {
			return nil, err
		}
		for _, chunk := range chunks {
			for _, token := range chunk.Tokens {
				at := chunk.Range(token.Span)
				if at.End <= local.Start || at.Start >= local.End {
					continue
				}
				r := v.positions(at)
				if r.Start.Line != last.Line {
					last.Character = 0
				}
				data = append(data, r.Start.Line-last.Line, r.Start.Character-last.Character, r.End.Character-r.Start.Character, tokenType(token), uint32(token.Traits&^classify.Parameter))
				last = r.Start
			}
		}
	}
	return &protocol.SemanticTokens{Data: data}, nil
}

// viewsIn yields the modules that a range of a file touches.
func (s *server) viewsIn(ctx context.Context, name uri.URI, within document.Range) func(yield func(view) bool) {
	return func(yield func(view) bool) {
		for v := range s.views(ctx, name) {
			if v.base <= within.End && within.Start <= v.base+v.Snapshot.Doc.Size() && !yield(v) {
				return
			}
		}
	}
}

func (s *server) SemanticTokensRange(ctx context.Context, params *protocol.SemanticTokensRangeParams) (*protocol.SemanticTokens, error) {
	if f := fileOf(ctx, params.TextDocument.URI); f != nil {
		return s.tokensIn(ctx, f.uri, s.mapper(f.Doc).offsets(params.Range))
	}
	return nil, nil
}

// allTokens returns those of a document, and those that were sent before them.
func (s *server) allTokens(ctx context.Context, name uri.URI) (tokens, before *protocol.SemanticTokens, err error) {
	f := fileOf(ctx, name)
	if f == nil {
		return &protocol.SemanticTokens{Data: []uint32{}}, nil, nil
	}
	if tokens, err = s.tokensIn(ctx, name, document.Range{End: f.Doc.Size()}); err != nil {
		return nil, nil, err
	}
	tokens.ResultID = new(strconv.Itoa(f.revision))
	return tokens, f.tokens.Swap(tokens), nil
}

func (s *server) SemanticTokensFull(ctx context.Context, params *protocol.SemanticTokensParams) (*protocol.SemanticTokens, error) {
	tokens, _, err := s.allTokens(ctx, params.TextDocument.URI)
	return tokens, err
}

func (s *server) SemanticTokensFullDelta(ctx context.Context, params *protocol.SemanticTokensDeltaParams) (protocol.SemanticTokensDeltaResult, error) {
	tokens, before, err := s.allTokens(ctx, params.TextDocument.URI)
	if before == nil || *before.ResultID != params.PreviousResultID {
		return tokens, err
	}
	const perToken = 5
	old, data, start := before.Data, tokens.Data, 0
	for len(old) > 0 && len(data) > 0 && [perToken]uint32(old) == [perToken]uint32(data) {
		old, data, start = old[perToken:], data[perToken:], start+perToken
	}
	for len(old) > 0 && len(data) > 0 && slices.Equal(old[len(old)-perToken:], data[len(data)-perToken:]) {
		old, data = old[:len(old)-perToken], data[:len(data)-perToken]
	}
	delta := &protocol.SemanticTokensDelta{ResultID: tokens.ResultID, Edits: []protocol.SemanticTokensEdit{}}
	if len(old)+len(data) > 0 {
		delta.Edits = append(delta.Edits, protocol.SemanticTokensEdit{Start: uint32(start), DeleteCount: uint32(len(old)), Data: data})
	}
	return delta, nil
}
