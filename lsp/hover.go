package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
	"wattle/optimizer/refine"
)

func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	f := fileOf(ctx, params.TextDocument.URI)
	if f == nil {
		return nil, nil
	}
	m := s.mapper(f.Snapshot)
	member, at, ok := f.Snapshot.MemberAt(m.offset(params.Position))
	if !ok {
		return nil, nil
	}
	module := f.Snapshot.Header().Module
	h := fieldHover{page: page{markdown: s.can.markdown}, file: f, mapper: m, names: spell.TypesOf(module)}
	def := &module.Types[member.Type]
	h.block(h.names.Field(def, member.Field) + " ;; in " + spell.Owner(module, wasm.TypeOwner(member.Type)))
	if def.Fields[member.Field].Type.IsRef() {
		if err := h.refinement(ctx, member); err != nil {
			return nil, err
		}
	}
	return &protocol.Hover{Contents: h.contents(), Range: new(m.positions(at))}, nil
}

type fieldHover struct {
	page
	file   *file
	mapper *mapper
	names  spell.Names
}

func (h *fieldHover) refinement(ctx context.Context, member snapshot.Member) error {
	open, err := h.file.Field(ctx, member, program.Assumptions{})
	if errors.Is(err, optimizer.ErrInvalid) {
		h.paragraph("Fix the module's errors to see what this can be refined to.")
		return nil
	}
	if err != nil {
		return err
	}
	closed, err := h.file.Field(ctx, member, program.Assumptions{ClosedWorld: true})
	if err != nil {
		return err
	}
	h.finding(open)
	if !h.file.Snapshot.Context().Types.Sub(open.Refined, closed.Refined) {
		h.paragraph(h.strong("In a closed world, it can be refined to") + " " + h.refinedType(closed.Refined))
		h.reasons(closed.Reasons)
	}
	return nil
}

var obstacles = map[refine.Verdict]string{
	refine.Public:       "the host can observe this type.",
	refine.PublicParent: "the host can observe a supertype.",
	refine.NeverWritten: "nothing is ever written to it.",
	refine.Tight:        "its writes need this type.",
}

func (h *fieldHover) finding(finding refine.Finding) {
	if finding.Verdict == refine.Refinable {
		h.paragraph(h.strong("Can be refined to") + " " + h.refinedType(finding.Refined))
	} else {
		h.paragraph(h.strong("Cannot be refined:") + " " + obstacles[finding.Verdict])
	}
	h.reasons(finding.Reasons)
}

// refinedType spells a type, and what it stands for if it is not written anywhere.
func (h *fieldHover) refinedType(t wasm.Type) string {
	text := h.code(h.names.Type(t))
	if types := h.file.Snapshot.Header().Module.Types; t.HasIndex() && types[t.Index()].Implicit {
		text += fmt.Sprintf(", where type %d is %s", t.Index(), h.code(spell.Clause("func", h.names.Signature(&types[t.Index()]))))
	}
	return text
}

func (h *fieldHover) reasons(reasons []program.Reason) {
	const atEachEnd = 4
	if skipped := len(reasons) - 2*atEachEnd; skipped > 1 {
		gap := program.Reason{Format: fmt.Sprintf("%d more steps", skipped)}
		reasons = slices.Concat(reasons[:atEachEnd], []program.Reason{gap}, reasons[atEachEnd+skipped:])
	}
	items := make([]string, len(reasons))
	for i, reason := range reasons {
		if items[i] = reason.Text(h.code); reason.At.Space != wasm.NoSpace {
			items[i] += " (" + h.link(protocol.Location{URI: h.file.uri, Range: h.mapper.positions(h.file.Snapshot.Locate(reason.At))}) + ")"
		}
	}
	h.list(items)
}
