package symbol_test

import (
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/symbol"
	"wattle/analysis/wasm"
)

// To search on for the type that items share would take quadratic time.
func TestAnItemOfACompactImportIsFoundWithoutReadingTheRest(t *testing.T) {
	s := snapshot.Open(`(import "m" (item "a") (item "b") (func))`, wasm.Options{})
	chunk := s.Doc.Chunk(0)
	found := symbol.Declarations(s, chunk)
	if len(found) != 2 || found[0].Span.In(chunk.Text) != "item" || found[1].Span.Start <= found[0].Span.Start {
		t.Errorf("got %v", found)
	}
}
