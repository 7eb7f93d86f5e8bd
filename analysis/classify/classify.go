// Package classify says what kind of thing each name and index is, which a grammar cannot.
package classify

import (
	"context"
	"sync/atomic"

	"wattle/analysis/document"
	"wattle/analysis/parallel"
	"wattle/analysis/snapshot"
	"wattle/analysis/symbol"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Token is a name or an index in a chunk.
type Token struct {
	Span  wasm.Span
	Space wasm.Space
	Traits
}

// Traits are what sets a token apart within its space.
type Traits uint8

// The traits.
const (
	Declared Traits = 1 << iota
	Immutable
	Written
	Imported
	Parameter
)

// Chunk is the tokens of one, in order.
type Chunk struct {
	document.Chunk
	Tokens []Token
}

// known holds, by chunk, the tokens of one version of it.
type known []atomic.Pointer[classified]

type classified struct {
	field  *syntax.Field
	tokens []Token
}

// In returns the tokens of the chunks that a range touches. Only those that were edited are read again.
func In(ctx context.Context, s *snapshot.Snapshot, within document.Range) ([]Chunk, error) {
	var chunks []Chunk
	for chunk := range s.Doc.Overlapping(within) {
		chunks = append(chunks, Chunk{Chunk: chunk})
	}
	cache := s.PerHeader(func() known { return make(known, s.Doc.Len()) })
	return chunks, parallel.For(ctx, len(chunks), func(_ *struct{}, n int) {
		chunk := &chunks[n]
		found := cache[chunk.Index].Load()
		if found == nil || found.field != chunk.Field {
			found = &classified{chunk.Field, tokensOf(symbol.Read(s, chunk.Chunk))}
			cache[chunk.Index].Store(found)
		}
		chunk.Tokens = found.tokens
	})
}

func tokensOf(r *symbol.Reading) []Token {
	tokens := make([]Token, 0, len(r.Mentions))
	for _, m := range r.Mentions {
		if m.Form != symbol.Unwritten && m.Known() {
			tokens = append(tokens, Token{m.Span, m.Space, traitsOf(r, m)})
		}
	}
	return tokens
}

func traitsOf(r *symbol.Reading, m symbol.Mention) (traits Traits) {
	set := func(trait Traits, holds bool) {
		if holds {
			traits |= trait
		}
	}
	set(Declared, m.Role == symbol.Declares)
	set(Written, m.Role == symbol.Writes)
	switch module := r.Snapshot.Header().Module; {
	case m.Space == wasm.LocalSpace:
		set(Parameter, int(m.Index) < r.Params)
	case m.Space == wasm.FieldSpace:
		set(Immutable, !module.Types[m.Within].Fields[m.Index].Mutable)
	case m.Space.External():
		item := module.Item(m.Space, m.Index)
		set(Imported, item.Import != nil)
		set(Immutable, m.Space == wasm.GlobalSpace && !item.Mutable && !item.Broken)
	}
	return traits
}
