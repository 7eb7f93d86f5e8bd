package lsp

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"wattle/analysis/complete"
	"wattle/analysis/spell"
	"wattle/analysis/stack"
	"wattle/analysis/symbol"
)

func (s *server) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	reply := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	f := fileOf(ctx, params.TextDocument.URI)
	if f == nil {
		return reply, nil
	}
	m := s.mapper(f.Doc)
	list := complete.In(ctx, f.File, m.offset(params.Position))
	word := m.positions(list.Word)
	for n, item := range list.Items {
		edit := &protocol.TextEdit{Range: word, NewText: item.Text}
		converted := protocol.CompletionItem{Label: item.Label, Kind: kinds[item.Space].completion, TextEdit: edit, SortText: protocol.NewOptional(fmt.Sprintf("%04d", n))}
		if item.Instruction {
			converted.Kind = protocol.CompletionItemKindMethod
		}
		if item.Detail != "" {
			converted.Detail.Set(item.Detail)
		}
		if item.Doc != "" {
			converted.Documentation = protocol.String(item.Doc)
		}
		if s.can.snippets && item.Snippet != "" {
			edit.NewText, converted.InsertTextFormat = item.Snippet, protocol.InsertTextFormatSnippet
		}
		reply.Items = append(reply.Items, converted)
	}
	reply.IsIncomplete = list.Incomplete
	return reply, nil
}

func (s *server) SignatureHelp(ctx context.Context, params *protocol.SignatureHelpParams) (*protocol.SignatureHelp, error) {
	v, ok := s.viewAt(ctx, params.TextDocument.URI, params.Position)
	if !ok {
		return nil, nil
	}
	r := symbol.At(v.Snapshot, v.offset(params.Position))
	pos := r.Pos(v.offset(params.Position))
	sig, ok := stack.Around(r, pos).SignatureAt(pos)
	if !ok {
		return nil, nil
	}
	info, label := protocol.SignatureInformation{Documentation: protocol.String(sig.Op.Info().Doc)}, &strings.Builder{}
	width := 0
	write := func(text string) {
		for _, r := range text {
			width += v.units(r)
		}
		label.WriteString(text)
	}
	write(r.Excerpt(sig.Head))
	for _, operand := range sig.Operands {
		write(" ")
		start, text := width, spell.Clause("param", spell.Naming(operand.Name, ""), operand.Text)
		var marked protocol.ParameterInformationLabel = protocol.String(text)
		if write(text); s.can.labelOffsets {
			marked = protocol.ParameterInformationLabelTuple{uint32(start), uint32(width)}
		}
		info.Parameters = append(info.Parameters, protocol.ParameterInformation{Label: marked})
	}
	if len(sig.Results) > 0 {
		write(" " + spell.Clause("result", sig.Results...))
	}
	info.Label = label.String()
	return &protocol.SignatureHelp{Signatures: []protocol.SignatureInformation{info}, ActiveParameter: protocol.NewNullable(uint32(sig.Active))}, nil
}
