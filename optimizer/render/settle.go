package render

import (
	"context"
	"slices"
	"strconv"

	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// Settle returns a program as it must be for text to say it: Poppy code has its pops,
// what is new has a name, and each type that is named has a declaration.
func Settle(ctx context.Context, s *snapshot.Snapshot, p *program.Program) *program.Program {
	var poppy []wasm.Owner
	for function, item := range p.Module.Owners(wasm.FuncSpace) {
		if item.Import == nil && p.ProfileOf(function) == wasm.Poppy {
			poppy = append(poppy, function)
		}
	}
	p = p.With(p.Module, p.Rewrite(ctx, poppy, func(w *program.Worker) *program.Change {
		if p.Changes[w.Owner] == nil && (p.Module == s.Header().Module || popsStillHold(s, w)) {
			return nil
		}
		return withPops(w)
	}))
	var changed []wasm.Owner
	for owner, change := range p.Changes {
		if owner.Space == wasm.FuncSpace && mayNeedNames(s.Fields()[s.Header().Home(owner)], change.Body) {
			changed = append(changed, owner)
		}
	}
	p = p.With(p.Module, p.Rewrite(ctx, changed, func(w *program.Worker) *program.Change { return named(s, w) }))
	return p.With(repair.WithDeclared(p.Module, namedImplicitTypes(s, p)), nil)
}

// popsStillHold reports whether the pops of a function that no pass has changed fit the types as they are now.
func popsStillHold(s *snapshot.Snapshot, w *program.Worker) bool {
	written, exists := s.Written(w.Owner), true
	wasm.Mapper(func(space wasm.Space, i wasm.Index) wasm.Index {
		exists = exists && (space != wasm.TypeSpace || !w.Module.Types[i].Removed)
		return i
	}).Body(written)
	return exists && !new(validate.Checker).Code(w.WithPops(), w.Owner, written, nil).HasErrors()
}

// withPops gives each operand a pop.
func withPops(w *program.Worker) *program.Change {
	repair.StrictBody(w)
	patch := repair.NewPatch(w)
	for n, in := range w.Body.Instrs {
		at := int32(n)
		operands := w.Trace().Operands(at)
		switch {
		case in.Op == wasm.OpPop:
			patch.Dissolve(at)
			continue
		case in.Op == wasm.OpIf:
			operands = operands[len(operands)-1:]
		case in.Op.Structural():
			continue
		case hasNoType(w, at):
			patch.Replace(at, repair.Unreachable)
			continue
		}
		for k, wanted := range patch.TypesOf(operands) {
			patch.Before(at, wasm.Instr{Op: wasm.OpPop, A: uint32(popType(w, in, operands[k], wanted))})
		}
	}
	change := patch.Apply()
	change.Layout = program.Folded
	return change
}

// hasNoType reports whether an instruction cannot run, and is valid only because nothing gives its operands a type.
func hasNoType(w *program.Worker, at int32) bool {
	if w.Body.Instrs[at].Op == wasm.OpBrTable {
		operands := w.Trace().Operands(at)
		return slices.ContainsFunc(operands[:len(operands)-1], func(operand validate.Use) bool { return operand.Type.IsMadeUp() })
	}
	if in := w.Body.Instrs[at]; in.Op == wasm.OpArrayNewFixed {
		return len(w.Trace().Operands(at)) < int(in.B) // the trace stops at the first that is missing
	}
	if op := w.Body.Instrs[at].Op; w.Uses&wasm.SharedEverything != 0 && (op == wasm.OpAnyConvertExtern || op == wasm.OpExternConvertAny) {
		return w.Trace().Operands(at)[0].Type.IsMadeUp() || at > 0 && hasNoType(w, at-1) // nothing says whether it is shared
	}
	return slices.ContainsFunc(w.Trace().Results(at), wasm.Type.IsMadeUp)
}

// popType returns an operand's own type if text can name it, and else the one that its user wants.
func popType(w *program.Worker, user wasm.Instr, operand validate.Use, wanted wasm.Type) wasm.Type {
	t, space := w.Nameable(operand.Type), user.Op.Info().A
	switch {
	case t.IsMadeUp() && wanted.IsRef():
		return wanted.NonNull() // which gives the narrowest result
	case t.IsMadeUp(), t.HasIndex() && w.Module.Types[t.Index()].Implicit && !wanted.HasIndex() && space != wasm.NoSpace && space != wasm.LabelSpace:
		return wanted
	}
	return t
}

func isNewBlock(in *wasm.Instr) bool { return in.Origin == (wasm.Span{}) && in.Op.Opens() }

// mayNeedNames reports whether a function has names, and a local or a block that is new.
func mayNeedNames(written *syntax.Field, body *wasm.Body) bool {
	if written.Name == "" && len(body.Names)+len(body.Notes) == 0 {
		return false
	}
	for n := range body.Instrs {
		if isNewBlock(&body.Instrs[n]) {
			return true
		}
	}
	return len(body.Locals) > len(written.Body.Locals)
}

// named gives names to those.
func named(s *snapshot.Snapshot, w *program.Worker) *program.Change {
	chunk, body := s.Fields()[s.Header().Home(w.Owner)], &w.Body
	taken, changed := map[string]bool{}, false
	fresh := func(base string) string {
		name := base
		for n := len(taken); taken[name]; n++ {
			name = base + strconv.Itoa(n)
		}
		taken[name], changed = true, true
		return name
	}
	for _, name := range body.Names {
		taken[name.Text] = true
	}
	for _, note := range body.Notes {
		taken[note.Text] = true
	}
	patch := repair.NewPatch(w)
	for n := len(chunk.Body.Locals); n < len(body.Locals); n++ {
		if index := wasm.Index(patch.Params() + n); body.LocalName(index) == "" {
			at, _ := slices.BinarySearchFunc(body.Names, index, func(name wasm.Name, i wasm.Index) int { return int(name.Index) - int(i) })
			body.Names = slices.Insert(body.Names, at, wasm.Name{Index: index, Text: fresh("tmp")})
		}
	}
	for n := range body.Instrs {
		if in := &body.Instrs[n]; isNewBlock(in) {
			at := uint32(len(chunk.Text) + n) // where no text is
			in.Origin, body.Notes = wasm.Span{Start: at, End: at}, append(body.Notes, wasm.Note{At: at, Kind: wasm.LabelNote, Text: fresh("join")})
		}
	}
	if !changed {
		return nil
	}
	return patch.Apply()
}

// namedImplicitTypes lists those that text must refer to by index. Their numbers follow from
// the inline signatures in the text, and so cannot be relied on once that changes.
func namedImplicitTypes(s *snapshot.Snapshot, p *program.Program) (implicit []wasm.Index) {
	m := p.Module
	note := func(i wasm.Index) {
		if def := &m.Types[m.Declaration(i)]; def.Implicit && def.Kind == wasm.FuncKind && !def.Removed {
			implicit = append(implicit, m.Declaration(i))
		}
	}
	if !m.HasImplicitTypes() {
		return nil
	}
	for i := range p.Types.Distinct {
		if m.Types[i].Implicit && isCaptured(p, i) {
			note(i)
		}
	}
	shifts := m != s.Header().Module
	for owner := range p.Changes {
		if !shifts {
			chunk := s.Doc.Chunk(s.Header().Home(owner))
			shifts = slices.ContainsFunc(chunk.Refs[chunk.HeaderRefs:], func(ref syntax.Ref) bool { return ref.Form == syntax.BySignature })
		}
	}
	for chunk := range s.Doc.Chunks {
		for _, ref := range chunk.Refs {
			if shifts && ref.Space == wasm.TypeSpace && ref.Form == syntax.ByNumber {
				note(wasm.Index(ref.Value))
			}
		}
	}
	noteType := func(t wasm.Type) {
		if t.HasIndex() && t.IsRef() {
			note(t.Index())
		}
	}
	for owner, change := range p.Changes {
		if m.Item(owner.Space, owner.Index).Removed {
			continue
		}
		noteType(m.Item(owner.Space, owner.Index).Type)
		for _, t := range change.Locals {
			noteType(t)
		}
		for n := range change.Instrs {
			for _, slot := range change.Instrs[n].TypeSlots() {
				if slot != nil {
					noteType(wasm.Type(*slot))
				}
			}
		}
	}
	return implicit
}
