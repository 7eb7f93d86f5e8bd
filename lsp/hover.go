package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"wattle/analysis/poppy"
	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
	"wattle/optimizer/refine"
)

func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	v, ok := s.viewAt(ctx, params.TextDocument.URI, params.Position)
	if !ok {
		return nil, nil
	}
	module, offset := v.Snapshot.Header().Module, v.offset(params.Position)
	h := fieldHover{page: page{markdown: s.can.markdown}, view: v, names: spell.TypesOf(module)}
	member, at, isMember := v.Snapshot.MemberAt(offset)
	if isMember {
		def := &module.Types[member.Type]
		h.block(h.names.Field(def, member.Field) + " ;; in " + spell.Owner(module, wasm.TypeOwner(member.Type)))
		if def.Fields[member.Field].Type.IsRef() {
			if err := h.refinement(ctx, member); err != nil {
				return nil, err
			}
		}
	}
	if item, ok := poppy.ItemAt(v.Snapshot, offset); ok {
		h.stackSignature(item)
		at = item.Range
	}
	if h.Len() == 0 {
		return nil, nil
	}
	return &protocol.Hover{Contents: h.contents(), Range: new(v.positions(at))}, nil
}

type fieldHover struct {
	page
	view
	names spell.Names
}

func (h *fieldHover) stackSignature(item poppy.Item) {
	h.paragraph(h.strong("Stack signature") + " " + h.code(item.Signature.Spell(h.names)))
	if item.Contents != nil {
		fits := map[bool]string{true: ", which fits that", false: ", which does not fit that"}[item.Fits]
		h.paragraph("Its contents are " + h.code(item.Contents.Spell(h.names)) + fits + ".")
	}
}

func (h *fieldHover) refinement(ctx context.Context, member snapshot.Member) error {
	open, err := h.Field(ctx, member, program.Assumptions{})
	if errors.Is(err, optimizer.ErrInvalid) {
		h.paragraph("Fix the module's errors to see what this can be refined to.")
		return nil
	}
	if err != nil {
		return err
	}
	closed, err := h.Field(ctx, member, program.Assumptions{ClosedWorld: true})
	if err != nil {
		return err
	}
	h.finding(open)
	if !h.Snapshot.Context().Types.Sub(open.Refined, closed.Refined) {
		h.paragraph(h.strong("In a closed world, it can be refined to") + " " + h.refinedType(closed.Refined))
		h.reasons(closed.Reasons)
	}
	return nil
}

func (h *fieldHover) finding(finding refine.Finding) {
	if finding.Verdict == refine.Refinable {
		h.paragraph(h.strong("Can be refined to") + " " + h.refinedType(finding.Refined))
	} else {
		h.paragraph(h.strong("Cannot be refined:") + " " + finding.Verdict.Obstacle() + ".")
	}
	h.reasons(finding.Reasons)
}

// refinedType spells a type, and what it stands for if it is not written anywhere.
func (h *fieldHover) refinedType(t wasm.Type) string {
	text := h.code(h.names.Type(t))
	if types := h.Snapshot.Header().Module.Types; t.HasIndex() && types[t.Index()].Implicit {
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
			items[i] += " (" + h.link(h.location(h.Snapshot.Locate(reason.At))) + ")"
		}
	}
	h.list(items)
}
