package lint

import (
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

// locals passes over a parameter with no name, which the function's type may force on it, and over names that start with _.
func (l *linter) locals() {
	mentioned, read := map[wasm.Index]bool{}, map[wasm.Index]bool{}
	for n := range l.Body.Instrs {
		if in := &l.Body.Instrs[n]; in.Op == wasm.OpLocalGet {
			read[l.resolve(in.A)] = true
		} else if in.Op.Info().A == wasm.LocalSpace {
			mentioned[l.resolve(in.A)] = true
		}
	}
	var types []wasm.Span
	names := map[int]wasm.Span{}
	for _, mark := range l.Marks {
		switch mark.Part {
		case wasm.MemberTypePart:
			types = append(types, mark.Span)
		case wasm.MemberNamePart:
			names[int(mark.N)] = mark.Span
		}
	}
	unwritten := l.snapshot.Header().UnwrittenParams(l.Index, l.Field)
	for n, at := range types {
		index, name, noun := wasm.Index(unwritten+n), l.Body.LocalName(wasm.Index(n)), "local"
		if n < len(types)-len(l.Body.Locals) {
			noun = "parameter"
		}
		if name != "" {
			at = names[n]
		}
		switch {
		case read[index] || strings.HasPrefix(name, "_"):
		case mentioned[index]:
			l.add(diag.NeverRead, at, "%s %s is set, but never read", noun, spell.NameOr(name, index))
		case name != "" || noun == "local":
			l.add(diag.UnusedLocal, at, "%s %s is unused", noun, spell.NameOr(name, index))
		}
	}
}
