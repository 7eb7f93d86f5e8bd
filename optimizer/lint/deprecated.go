package lint

import (
	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

const deprecation = "@deprecated"

// deprecated finds the uses of each declaration that has that annotation before it, or right after its keyword or name.
func (m *module) deprecated() {
	header, messages := m.Header(), map[wasm.Owner]string{}
	for chunk, f := range m.Fields() {
		if reason, ok := reasonIn(f); ok {
			for _, owner := range header.Owners(chunk, f) {
				messages[owner] = spell.Owner(header.Module, owner) + " is deprecated" + reason
			}
		}
	}
	if len(messages) == 0 {
		return
	}
	for chunk := range m.Doc.Chunks {
		for n, ref := range chunk.Refs {
			if ref.Space > wasm.TypeSpace || ref.Form > syntax.ByNumber {
				continue
			}
			owner := wasm.Owner{Space: ref.Space, Index: header.Resolve(chunk.Index, chunk.Field, n)}
			if ref.Span.Empty() {
				ref.Span = chunk.TokenAt(ref.Span.Start).Span()
			}
			if message, ok := messages[owner]; ok && header.Home(owner) != chunk.Index && !m.Problems(chunk.Index).HasErrors() {
				m.entries = append(m.entries, entry{finding{diag.Deprecated, ref.Span, message}, chunk, true})
			}
		}
	}
}

func reasonIn(chunk *syntax.Field) (reason string, ok bool) {
	if !chunk.Foreign {
		return "", false
	}
	gap := wasm.Span{}
	for token := range syntax.Tokens(chunk.Text, wasm.Span{End: chunk.Span.End}) {
		gap.End = uint32(token.Start)
		for piece := range syntax.Trivia(chunk.Text, gap) {
			inside := wasm.Span{Start: piece.Start + 1, End: piece.End - 1}
			if first := chunk.TokenAt(inside.Start); chunk.Text[piece.Start] == '(' && first.Word(chunk.Text) == deprecation && first.Start == int(inside.Start) {
				if text := chunk.TokenAt(uint32(first.End)); text.Kind == syntax.String {
					reason = ": " + spell.String(syntax.Unquote(text.Word(chunk.Text)))
				}
				return reason, true
			}
		}
		if gap.Start = uint32(token.End); token.Kind != syntax.ID && gap.End > chunk.Span.Start {
			break
		}
	}
	return "", false
}
