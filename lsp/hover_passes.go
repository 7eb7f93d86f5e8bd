package lsp

import (
	"context"
	"slices"

	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
	"wattle/optimizer/refine"
	"wattle/optimizer/visibility"
)

// typeFindings says what the passes would do to a type as a whole.
func (h *hover) typeFindings(ctx context.Context, owner wasm.Owner) error {
	passes := []*optimizer.Pass{optimizer.RemoveUnusedTypes, optimizer.TypeMerging, optimizer.Unsubtyping, optimizer.GTO}
	if ready, err := h.analyze(ctx, passes...); !ready {
		return err
	}
	return h.explain(ctx, passes, owner, spell.Owner(h.Snapshot.Header().Module, owner), func(f program.Finding) bool {
		return f.At.Part != wasm.MemberTypePart && !isAboutHost(f)
	})
}

// fieldFindings says what the passes beyond plain refinement would do to a field.
func (h *hover) fieldFindings(ctx context.Context, member snapshot.Member) error {
	owner, passes := wasm.TypeOwner(member.Type), []*optimizer.Pass{optimizer.GTO}
	isRef := h.Snapshot.Header().Module.Types[member.Type].Fields[member.Field].Type.IsRef()
	if isRef {
		passes = append(passes, optimizer.TypeRefiningGUFA)
	}
	ready, err := h.analyze(ctx, passes...)
	if ready && isRef {
		err = h.flows(ctx, member)
	}
	if !ready || err != nil {
		return err
	}
	return h.explain(ctx, passes[:1], owner, spell.Member(h.Snapshot.Header().Module, member.Type, member.Field), func(f program.Finding) bool {
		return (f.At == owner.Nth(wasm.MemberTypePart, member.Field) || f.Obstacle == visibility.Observable) && (!isRef || !isAboutHost(f))
	})
}

// isAboutHost reports whether a finding repeats what the hover of a type or a reference field says first.
func isAboutHost(f program.Finding) bool {
	return f.Obstacle == visibility.Observable || f.Obstacle == visibility.ObservableParent
}

// analyze reports whether the findings of passes are known, and says so if they are yet to come.
func (h *hover) analyze(ctx context.Context, passes ...*optimizer.Pass) (ready bool, err error) {
	if ready, err = h.server.promptly(ctx, h.view, passes...); !ready && err == nil {
		h.paragraph("The passes are still at work on this module. Hover again for what they find.")
	}
	return ready && err == nil, err
}

// explain lists the findings about a subject that are wanted: those of the open world, and then what differs in a closed one.
func (h *hover) explain(ctx context.Context, passes []*optimizer.Pass, owner wasm.Owner, subject string, wanted func(program.Finding) bool) error {
	quote := func(code string) string {
		if code == subject {
			return "it"
		}
		return h.code(code)
	}
	var said []string
	for _, world := range h.bothWorlds() {
		for _, pass := range passes {
			findings, err := h.outlook.Basis.Findings(ctx, pass, world)
			if err != nil {
				return err
			}
			for _, finding := range findings.Explain(owner) {
				text := finding.Text(quote)
				if !wanted(finding) || slices.Contains(said, text) {
					continue
				}
				if said = append(said, text); finding.Obstacle != "" {
					text += ", because " + finding.Obstacle
				}
				h.paragraph(h.passTitle(pass, world) + " " + text + ".")
				h.reasons(finding.Reasons())
			}
		}
	}
	return nil
}

func (h *hover) passTitle(pass *optimizer.Pass, world program.Assumptions) string {
	if world.ClosedWorld {
		return h.strong(pass.Name + ", in a closed world:")
	}
	return h.strong(pass.Name + ":")
}

// flows gives the result of the flow analysis, in each world where it is the sharpest so far.
func (h *hover) flows(ctx context.Context, member snapshot.Member) error {
	var known []wasm.Type
	for _, world := range h.bothWorlds() {
		plain, err := h.outlook.Basis.Field(ctx, member, program.Assumptions{ClosedWorld: world.ClosedWorld})
		if err != nil {
			return err
		}
		findings, err := h.outlook.Basis.Findings(ctx, optimizer.TypeRefiningGUFA, world)
		if err != nil {
			return err
		}
		flow := findings.(*refine.Findings).Field(member.Type, member.Field)
		known = append(known, plain.Refined)
		if !slices.ContainsFunc(known, func(t wasm.Type) bool { return h.Snapshot.Context().Types.Sub(t, flow.Refined) }) {
			h.paragraph(h.passTitle(optimizer.TypeRefiningGUFA, world) + " only " + h.refinedType(flow.Refined) + " can reach it.")
			h.reasons(flow.Reasons)
		}
		known = append(known, flow.Refined)
	}
	return nil
}
