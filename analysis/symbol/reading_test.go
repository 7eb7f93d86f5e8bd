package symbol_test

import (
	"slices"
	"testing"

	"wattle/analysis/symbol"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/internal/suite"
)

func TestEveryIdentifierInTheSpecSuiteIsUnderstood(t *testing.T) {
	for place, s := range suite.ValidText(t) {
		for chunk := range s.Doc.Chunks {
			r := symbol.Read(s, chunk)
			if !slices.Equal(r.Body.Instrs, chunk.Body.Instrs) {
				t.Fatalf("%s: the draft differs from the parse of %s", place, chunk.Text)
			}
			// The parameters of a group of imports bind nothing.
			if chunk.Kind == syntax.ModuleKind || chunk.Kind == syntax.ImportKind && len(chunk.Decls) > 1 {
				continue
			}
			for token := range syntax.Tokens(chunk.Text, wasm.Span{End: uint32(len(chunk.Text))}) {
				if token.Kind != syntax.ID {
					continue
				}
				id := token.Word(chunk.Text)
				if m, ok := r.MentionAt(chunk.Offset + token.Start); !ok || !m.Known() || r.NameOf(m.Symbol) != syntax.NameOf(id) {
					t.Fatalf("%s: %s is read as %+v, in %s", place, id, m.Mention, chunk.Text)
				}
			}
		}
	}
}
