package lsp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"wattle/analysis/describe"
	"wattle/analysis/navigate"
	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/symbol"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
	"wattle/optimizer/refine"
)

// symbol gives a declaration with its comment, and then what is known of it.
func (h *hover) symbol(ctx context.Context, of symbol.Symbol) error {
	h.block(strings.TrimPrefix(describe.Comment(h.reading.Declaration(of))+"\n"+describe.Declaration(h.reading, of), "\n"))
	switch {
	case of.Inner():
		return nil
	case of.Space != wasm.FieldSpace:
		return h.owner(ctx, of.Owner())
	}
	member := snapshot.Member{Type: of.Within, Field: int(of.Index)}
	isRef := h.Snapshot.Header().Module.Types[of.Within].Fields[of.Index].Type.IsRef()
	if valid, err := h.look(ctx); !valid {
		if isRef {
			h.paragraph("Fix the module's errors to see what this can be refined to.")
		}
		return err
	}
	if isRef {
		if err := h.refinement(ctx, member); err != nil {
			return err
		}
	}
	return h.fieldFindings(ctx, member)
}

// look sets the outlook, which only a module with no errors has.
func (h *hover) look(ctx context.Context) (valid bool, err error) {
	if h.outlook, err = h.Outlook(ctx); errors.Is(err, optimizer.ErrInvalid) {
		return false, nil
	}
	return err == nil, err
}

// owner adds the sections about a type or an item.
func (h *hover) owner(ctx context.Context, owner wasm.Owner) error {
	if owner.Space != wasm.TypeSpace || h.Snapshot.Context().Types.Def(owner.Index) == nil {
		return nil
	}
	h.relatives(owner.Index)
	if valid, err := h.look(ctx); !valid {
		return err
	}
	if err := h.visibility(ctx, owner.Index); err != nil {
		return err
	}
	return h.typeFindings(ctx, owner)
}

func (h *hover) relatives(t wasm.Index) {
	var ancestors []wasm.Index
	for above := navigate.Supertypes(h.Snapshot, t); len(above) > 0; above = navigate.Supertypes(h.Snapshot, above[0]) {
		ancestors = append(ancestors, above[0])
	}
	if first := h.Snapshot.Context().Types.Canonical(t); first != t {
		h.types("Identical to", []wasm.Index{first})
	}
	h.types("Supertypes", ancestors)
	h.types("Subtypes", navigate.Subtypes(h.Snapshot, t))
}

func (h *hover) types(title string, types []wasm.Index) {
	const most = 10
	var names []string
	for _, t := range types[:min(len(types), most)] {
		names = append(names, h.code(h.names(t)))
	}
	if len(types) > most {
		names = append(names, fmt.Sprintf("and %d more", len(types)-most))
	}
	if len(names) > 0 {
		h.paragraph(h.strong(title) + " " + strings.Join(names, ", "))
	}
}

func (h *hover) visibility(ctx context.Context, t wasm.Index) error {
	open, err := h.outlook.Basis.Visibility(ctx, false)
	if err != nil {
		return err
	}
	if !open.Public(t) {
		h.paragraph(h.strong("Private:") + " no host can observe it.")
		return nil
	}
	h.paragraph(h.strong("Public:") + " the host can observe it.")
	h.reasons(open.Why(t))
	closed, err := h.outlook.Basis.Visibility(ctx, true)
	if err == nil && !closed.Public(t) {
		h.paragraph(h.strong("In a closed world, it is private."))
	}
	return err
}

func (h *hover) refinement(ctx context.Context, member snapshot.Member) error {
	open, err := h.outlook.Basis.Field(ctx, member, program.Assumptions{})
	if err != nil {
		return err
	}
	closed, err := h.outlook.Basis.Field(ctx, member, program.Assumptions{ClosedWorld: true})
	if err != nil {
		return err
	}
	t := h.target(optimizer.TypeRefining)
	if h.finding(open); open.Verdict == refine.Refinable {
		h.previewLink(t)
	}
	if !h.Snapshot.Context().Types.Sub(open.Refined, closed.Refined) {
		h.paragraph(h.strong("In a closed world, it can be refined to") + " " + h.refinedType(closed.Refined))
		h.reasons(closed.Reasons)
		t.ClosedWorld = true
		h.previewLink(t)
	}
	return nil
}

func (h *hover) finding(finding refine.Finding) {
	if finding.Verdict == refine.Refinable {
		h.paragraph(h.strong("Can be refined to") + " " + h.refinedType(finding.Refined))
	} else {
		h.paragraph(h.strong("Cannot be refined:") + " " + finding.Verdict.Obstacle() + ".")
	}
	h.reasons(finding.Reasons)
}

// refinedType spells a type, and what it stands for if it is not written anywhere.
func (h *hover) refinedType(t wasm.Type) string {
	text := h.code(h.names.Type(t))
	if types := h.Snapshot.Header().Module.Types; t.HasIndex() && types[t.Index()].Implicit {
		text += fmt.Sprintf(", where type %d is %s", t.Index(), h.code(spell.Clause("func", h.names.Signature(&types[t.Index()]))))
	}
	return text
}

func (h *hover) reasons(reasons []program.Reason) {
	reasons = program.Shortened(reasons)
	items := make([]string, len(reasons))
	for i, reason := range reasons {
		if items[i] = reason.Text(h.code); reason.At.Space != wasm.NoSpace {
			items[i] += " (" + h.link(h.location(h.outlook.Locate(reason.At))) + ")"
		}
	}
	h.list(items)
}
