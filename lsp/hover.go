package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"wattle/analysis/describe"
	"wattle/analysis/document"
	"wattle/analysis/poppy"
	"wattle/analysis/spell"
	"wattle/analysis/stack"
	"wattle/analysis/symbol"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer"
)

// hover is a page about one position. Its range is that of its first section.
type hover struct {
	page
	view
	server  *server
	outlook *optimizer.Outlook
	names   spell.Names
	reading *symbol.Reading
	pos     uint32
	about   *document.Range
}

func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	h := hover{markdown: s.can.markdown, commandLinks: s.can.commandLinks, server: s}
	var err error
	if v, ok := s.viewAt(ctx, params.TextDocument.URI, params.Position); ok {
		offset := v.offset(params.Position)
		h.view, h.names, h.reading = v, spell.TypesOf(v.Snapshot.Header().Module), symbol.At(v.Snapshot, offset)
		h.pos = h.reading.Pos(offset)
		err = h.write(ctx, offset)
	} else if c, ok := s.cursorAt(ctx, params.TextDocumentPositionParams); ok { // the export in a script's action
		h.view, h.reading = c.view, c.reading
		err = h.symbol(ctx, c.place.Symbol)
	}
	if err != nil || h.Len() == 0 {
		return nil, err
	}
	reply := &protocol.Hover{Contents: h.contents(s.can.hoverMarkup)}
	if h.about != nil {
		reply.Range = new(h.positions(*h.about))
	}
	return reply, nil
}

func (h *hover) write(ctx context.Context, offset int) error {
	token, inComment := h.reading.TokenHolding(h.pos)
	if inComment {
		return nil
	}
	place, mentioned := h.reading.MentionAt(offset)
	mentioned = mentioned && place.Known() && place.Span.Holds(h.pos)
	member, at, isMember := h.Snapshot.MemberAt(offset)
	switch written := mentioned && place.Form != symbol.Unwritten; {
	case isMember && h.reading.Type != nil, isMember && written && (place.Space == wasm.FieldSpace || h.Snapshot.Header().Module.Types[member.Type].Kind == wasm.ArrayKind):
		h.about = &at
		if err := h.symbol(ctx, symbol.Field(member.Type, member.Field)); err != nil || !written || place.Space == wasm.FieldSpace {
			return err
		}
		return h.symbol(ctx, place.Symbol)
	case written, mentioned && place.Role == symbol.Declares && place.Space != wasm.LabelSpace, mentioned && token.Kind == syntax.String:
		h.about = new(place.Range())
		err := h.symbol(ctx, place.Symbol)
		if h.reading.Keyword().Holds(h.pos) {
			h.stackSignature(offset)
		}
		return err
	}
	if token.Kind == syntax.String {
		h.about = new(h.reading.Range(token.Span()))
		return h.string(ctx, token)
	}
	if h.token(token); !isMember {
		return nil
	}
	return h.symbol(ctx, symbol.Field(member.Type, member.Field))
}

// string describes the bytes of a segment, or the item that is imported or exported under a name.
func (h *hover) string(ctx context.Context, token syntax.Token) error {
	r := h.reading
	if r.Data.Holds(h.pos) && !h.Snapshot.Doc.Chunk(r.Index).Broken() {
		h.paragraph(describe.Data(r, token))
		return nil
	}
	inline := r.Kind != syntax.ImportKind && len(r.Decls) > 0 && r.Decls[0].Import != nil
	for _, m := range r.Mentions {
		if m.Known() && !m.Inner() && (inline || m.Span.Start > h.pos && (r.Kind == syntax.ImportKind || r.Kind == syntax.ExportKind)) {
			return h.symbol(ctx, m.Symbol)
		}
	}
	h.token(token)
	return nil
}

// token describes a number, a keyword or an instruction. Elsewhere in code it gives the stack.
func (h *hover) token(token syntax.Token) {
	r, code := h.reading, stack.Around(h.reading, h.pos)
	word := token.Word(r.Text)
	instr, inInstr := code.InstrAt(h.pos)
	var before []string
	if inInstr {
		head := r.Head(code.Instrs[instr].Origin)
		before = strings.Fields(r.Text[head.Start:max(int(head.Start), token.Start)])
	}
	if token.Kind != syntax.EOF {
		h.about = new(r.Range(token.Span()))
	}
	op, isInstr := wasm.Lookup(word)
	switch number, isNumber := describe.Number(word, before); {
	case isNumber:
		if name, _, isSetting := strings.Cut(word, "="); isSetting && describe.Keyword(name+"=") != "" {
			h.paragraph(h.code(name) + ": " + describe.Keyword(name+"="))
		}
		h.fenced("text", number)
	case token.Kind == syntax.ID && r.Kind == syntax.ModuleKind:
		h.block(spell.Clause("module", word))
	case inInstr && len(before) == 0:
		h.instruction(code, instr)
	case describe.Keyword(word) != "":
		h.paragraph(h.code(word) + ": " + describe.Keyword(word))
	case isInstr:
		h.general(op)
	case inInstr:
		h.instruction(code, instr)
	case h.pos >= code.Start() && h.pos < r.Span.End:
		h.stack(code, code.Next(h.pos), "Stack here")
	}
}

func (h *hover) general(op wasm.Op) {
	h.block(op.String() + " ;; " + op.Info().Signature)
	h.paragraph(op.Info().Doc)
}

func (h *hover) instruction(code *stack.Code, instr int32) {
	op, _ := code.Written(instr)
	if h.general(op); op == code.Instrs[instr].Op {
		h.paragraph(h.strong("Here") + " " + h.code(code.Actual(instr)))
	}
	h.stack(code, instr, "Stack before")
	h.stackSignature(h.reading.Offset + int(h.pos))
}

// stack lists the values before an instruction, with where each came from.
func (h *hover) stack(code *stack.Code, instr int32, title string) {
	state, known := code.Before(instr)
	if !known {
		return
	}
	h.paragraph(h.strong(title) + " " + h.code(code.Spell(state)))
	var items []string
	for _, value := range slices.Backward(state.Values) {
		item := h.code(code.Type(value.Type))
		if source, ok := code.Source(value); ok {
			item += fmt.Sprintf(" from %s (%s)", h.code(code.Excerpt(source)), h.link(h.location(code.Range(source))))
		}
		items = append(items, item)
	}
	h.list(items)
}

func (h *hover) stackSignature(offset int) {
	item, ok := poppy.ItemAt(h.Snapshot, offset)
	if !ok {
		return
	}
	h.paragraph(h.strong("Stack signature") + " " + h.code(item.Signature.Spell(h.names)))
	if item.Contents != nil {
		fits := ", which fits that"
		if !item.Fits {
			fits = ", which does not fit that"
		}
		h.paragraph("Its contents are " + h.code(item.Contents.Spell(h.names)) + fits + ".")
	}
}
