package render

import (
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// code renders a body whose instructions are the original ones, some with another
// immediate, and new ones between them.
func (r *renderer) code(chunk document.Chunk, before, after *wasm.Body) {
	var open []wasm.Span // the origins of the enclosing blocks
	rest := after.Instrs
	for at, old := range before.Instrs {
		if rest[0].A != old.A {
			r.immediate(chunk, &chunk.Body.Instrs[at], rest[0].A)
		}
		extent := old.Origin
		switch form := old.Op.Info().Form; {
		case form == wasm.BlockForm || form == wasm.TryTableForm:
			open = append(open, old.Origin)
		case (old.Op == wasm.OpEnd || old.Op == wasm.OpDelegate) && len(open) > 0:
			extent.Start, open = open[len(open)-1].Start, open[:len(open)-1]
		}
		added := 0
		for rest = rest[1:]; added < len(rest) && rest[added].Origin.Empty(); {
			added++
		}
		if added > 0 {
			r.follow(chunk, extent, rest[:added])
		}
		rest = rest[added:]
	}
}

// immediate rewrites the type that a written instruction names.
func (r *renderer) immediate(chunk document.Chunk, written *wasm.Instr, a uint32) {
	switch info := written.Op.Info(); {
	case info.A == wasm.TypeSpace:
		n, _ := syntax.RefOf(wasm.Index(written.A))
		r.retarget(chunk, n, wasm.Index(a))
	case info.Form == wasm.HeapForm:
		r.replace(chunk, typeSpan(chunk, written), r.names.Heap(wasm.Type(a)))
	default:
		r.replace(chunk, typeSpan(chunk, written), r.names.Type(wasm.Type(a)))
	}
}

// typeSpan finds the one type among an instruction's immediates.
func typeSpan(chunk document.Chunk, written *wasm.Instr) (span wasm.Span) {
	form := written.Op.Info().Form
	inClause, inRef := form == wasm.HeapForm || form == wasm.RefForm, false
	name := chunk.TokenAt(written.Origin.Start)
	for token := range syntax.Tokens(chunk.Text, wasm.Span{Start: uint32(name.End), End: written.Origin.End}) {
		switch word := token.Word(chunk.Text); {
		case token.Kind == syntax.Open && word == "ref":
			span, inRef = token.Span(), true
		case inRef && token.Kind == syntax.Close:
			return wasm.Span{Start: span.Start, End: uint32(token.End)}
		case token.Kind == syntax.Open:
			inClause = true
		case inClause && !inRef && token.Kind != syntax.Close:
			return token.Span()
		}
	}
	return span
}

// follow writes code after the instruction or block in extent, in the same style.
func (r *renderer) follow(chunk document.Chunk, extent wasm.Span, code []wasm.Instr) {
	separator, end := " ", extent.End
	if width, first := syntax.Indentation(chunk.Text, int(extent.Start)); first {
		separator = r.newline + chunk.Text[int(extent.Start)-width:extent.Start]
	}
	var prefix, suffix string
	for _, in := range code {
		switch text := r.spell(in); {
		case chunk.Text[extent.Start] != '(':
			if suffix += separator + text; separator != " " {
				end = uint32(syntax.AfterComments(chunk.Text, int(extent.End), len(chunk.Text)))
			}
		case takesOperand(in.Op):
			prefix, suffix = "("+text+" "+prefix, suffix+")"
		default:
			suffix += separator + "(" + text + ")"
		}
	}
	if prefix != "" {
		r.insert(chunk.Index, extent.Start, prefix)
	}
	r.insert(chunk.Index, end, suffix)
}

func takesOperand(op wasm.Op) bool {
	return op != wasm.OpUnreachable && !strings.HasPrefix(op.Info().Signature, "->")
}

func (r *renderer) spell(in wasm.Instr) string {
	switch t := wasm.Type(in.A); in.Op.Info().Form {
	case wasm.HeapForm:
		return in.Op.String() + " " + r.names.Heap(t)
	case wasm.RefForm:
		return in.Op.String() + " " + r.names.Type(t)
	}
	return in.Op.String()
}
