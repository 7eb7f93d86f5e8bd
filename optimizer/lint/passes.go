package lint

import (
	"context"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/facts"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/dce"
	"wattle/optimizer/gto"
	"wattle/optimizer/program"
	"wattle/optimizer/visibility"
)

// unreachable marks what dce would remove from the function.
func (l *linter) unreachable(ctx context.Context) {
	for _, found := range dce.Analyze(ctx, l.asProgram(), program.Assumptions{Only: l.owner}).Explain(l.owner) {
		l.add(diag.UnreachableCode, spanIn(l.snapshot.Doc.Chunk(l.Index), l.snapshot.Locate(found.At)), "%s", sentence(found))
	}
}

// sentence words a finding as a diagnostic.
func sentence(found program.Finding) string {
	text := found.String()
	return strings.ToLower(text[:1]) + text[1:]
}

// passes runs the lints that need all of a valid module.
func (m *module) passes(ctx context.Context) error {
	if !m.enabled.has(diag.Unused, diag.NeverRead, diag.NeedlessMut, diag.UnreadField, diag.UnwrittenField) {
		return nil
	}
	outlook, err := m.optimizer.Outlook(ctx)
	if err != nil {
		return err
	}
	unused := map[wasm.Owner]bool{}
	for _, pass := range []*optimizer.Pass{optimizer.RemoveUnusedElements, optimizer.RemoveUnusedTypes} {
		findings, err := outlook.Basis.Findings(ctx, pass, m.assumptions)
		if err != nil {
			return err
		}
		for chunk := range m.Doc.Chunks {
			for _, owner := range m.Header().Owners(chunk.Index, chunk.Field) {
				if findings.Touches(owner) {
					unused[owner] = true
					m.add(diag.Unused, findings.Explain(owner)[0].At, m.assumptions.Mark(sentence(findings.Explain(owner)[0])))
				}
			}
		}
	}
	findings, err := outlook.Basis.Findings(ctx, optimizer.GTO, m.assumptions)
	if err == nil {
		m.fields(findings.(*gto.Findings), unused)
		m.globals(findings.(*gto.Findings).Program, unused)
	}
	return err
}

func (m *module) fields(f *gto.Findings, unused map[wasm.Owner]bool) {
	onlyDefaults := m.onlyDefaults(f.Program)
	for i := range wasm.Index(len(f.Module.Types)) {
		owner, def := wasm.TypeOwner(i), &f.Module.Types[i]
		for n := 0; n < len(def.Fields) && !unused[owner]; n++ {
			name, at := spell.Member(f.Module, i, n), owner.Nth(wasm.MemberTypePart, n)
			if def.Fields[n].Name != "" {
				at = owner.Nth(wasm.MemberNamePart, n)
			}
			switch {
			case f.NeverRead(i, n):
				m.add(diag.UnreadField, at, m.assumptions.Mark(name+" is never read"))
			case def.Kind == wasm.StructKind && (f.NeverStored(i, n) || !def.Fields[n].Mutable) && onlyDefaults(f.Types.Root(i, n)):
				m.add(diag.UnwrittenField, at, m.assumptions.Mark(name+" is never written, and so always has its default"))
			case f.NeverStored(i, n):
				m.needlessMut(owner.Nth(wasm.MemberTypePart, n), m.assumptions.Mark(name+" is never set, and needs no `mut`"))
			}
		}
	}
}

// onlyDefaults tells whether there are structs of a private type, and all are made with no values for their fields.
func (m *module) onlyDefaults(p *program.Program) func(wasm.Index) bool {
	filled, blank := map[wasm.Index]bool{}, map[wasm.Index]bool{}
	for use := range p.TypeUses {
		made := filled
		if use.Op == wasm.OpStructNewDefault || use.Op == wasm.OpStructNewDefaultDesc {
			made = blank
		}
		if use.Kind == facts.Allocated {
			for i, ok := p.Types.Canonical(use.Type.Index()), true; ok && !made[i]; i, ok = p.Types.Parent(i) {
				made[i] = true
			}
		}
	}
	seen := visibility.Of(p, m.assumptions.ClosedWorld)
	return func(i wasm.Index) bool { return blank[i] && !filled[i] && !seen.Public(i) }
}

// needlessMut marks the keyword before the type at a site.
func (m *module) needlessMut(typ wasm.Site, message string) {
	chunk := m.Doc.Chunk(m.Header().Home(typ.Owner))
	var keyword syntax.Token
	for token := range syntax.Tokens(chunk.Text, wasm.Span{Start: chunk.Span.Start, End: spanIn(chunk, m.Locate(typ)).Start}) {
		keyword = token
	}
	m.add(diag.NeedlessMut, typ.At(wasm.Span{Start: keyword.Gap().End, End: uint32(keyword.End)}), message)
}

// globals looks at those that the host has no access to.
func (m *module) globals(p *program.Program, unused map[wasm.Owner]bool) {
	read, set := map[wasm.Owner]bool{}, map[wasm.Owner]bool{}
	for chunk := range m.Doc.Chunks {
		for n := range chunk.Body.Instrs {
			if in := &chunk.Body.Instrs[n]; in.Op.Info().A == wasm.GlobalSpace {
				ref, _ := syntax.RefOf(wasm.Index(in.A))
				global := wasm.Owner{Space: wasm.GlobalSpace, Index: m.Header().Resolve(chunk.Index, chunk.Field, ref)}
				read[global], set[global] = read[global] || in.Op.Like() != wasm.OpGlobalSet, set[global] || in.Op.Like() != wasm.OpGlobalGet
			}
		}
	}
	exported := map[wasm.Owner]bool{}
	for _, export := range p.Module.Owners(wasm.ExportSpace) {
		exported[wasm.Owner{Space: export.Of, Index: export.Target}] = true
	}
	for owner, global := range p.Module.Owners(wasm.GlobalSpace) {
		switch {
		case !global.Mutable || global.Import != nil || exported[owner] || unused[owner]:
		case !set[owner]:
			m.needlessMut(owner.Part(wasm.TypePart), spell.Owner(p.Module, owner)+" is never set, and needs no `mut`")
		case !read[owner]:
			m.add(diag.NeverRead, owner.Part(wasm.NamePart), spell.Owner(p.Module, owner)+" is set, but never read")
		}
	}
}
