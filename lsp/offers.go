package lsp

import (
	"context"
	"slices"

	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer"
)

// offered returns the ways in which a pass would change what is in a range. Unless the
// user has asked, what is true of nearly every function is offered only on its first line.
func (v view) offered(ctx context.Context, pass *optimizer.Pass, at document.Range, asked bool) ([]target, error) {
	if pass == optimizer.TypeRefiningGUFA && !asked { // it reads the whole program
		return nil, nil
	}
	if pass.Kind == optimizer.OnModule {
		return v.worlds(ctx, pass, at)
	}
	if _, err := v.Program(ctx); err != nil {
		return nil, err
	}
	t, chunk := v.target(pass), v.Snapshot.Doc.ChunkAt(at.Start)
	owner, hasCode := v.Snapshot.Header().CodeOwner(chunk.Index, chunk.Field)
	switch {
	case pass.Kind == optimizer.Pipeline && chunk.Kind == syntax.ModuleKind: // finding out would be running it
		return v.inEachWorld(pass), nil
	case pass.Kind == optimizer.Pipeline:
		return nil, nil
	case chunk.Kind == syntax.ModuleKind:
	case hasCode && owner.Space == wasm.FuncSpace:
		t.Only = owner
	default:
		return nil, nil
	}
	if pass.Kind == optimizer.Conversion {
		onFirstLine := v.Snapshot.Doc.LineOf(at.Start) == v.Snapshot.Doc.LineOf(chunk.Range(chunk.Span).Start)
		if (asked || onFirstLine) && converts(v.Snapshot, pass, t.Only) {
			return []target{t}, nil
		}
		return nil, nil
	}
	findings, err := v.Findings(ctx, pass, v.assumptions(t))
	if err != nil || findings.Tally().Empty() {
		return nil, err
	}
	return []target{t}, nil
}

// converts reports whether a conversion has anything to do in a function, or else in the module.
func converts(s *snapshot.Snapshot, pass *optimizer.Pass, function wasm.Owner) bool {
	if function == (wasm.Owner{}) {
		for owner, item := range s.Header().Module.Owners(wasm.FuncSpace) {
			if item.Import == nil && converts(s, pass, owner) {
				return true
			}
		}
		return pass == optimizer.ToStandard && s.Context().Profile.Lenient()
	}
	chunk, profile := s.Doc.Chunk(s.Header().Home(function)), s.Context().ProfileOf(function)
	hasCode := func(folded bool) bool {
		return profile != wasm.Poppy && slices.ContainsFunc(chunk.Body.Instrs, func(in wasm.Instr) bool {
			return in.Op != wasm.OpEnd && folded == (chunk.Text[in.Origin.Start] == '(')
		})
	}
	switch pass {
	case optimizer.Fold:
		return hasCode(false)
	case optimizer.Unfold:
		return hasCode(true)
	case optimizer.Poppify:
		return profile != wasm.Poppy && profile != wasm.Standard && len(chunk.Body.Instrs) > 1
	}
	return s.Context().Profile != wasm.Poppy && (profile == wasm.Poppy || chunk.Uses&wasm.Dialects != 0)
}

// inEachWorld returns a pass in the file's own world, and then in a closed one if that differs.
func (v view) inEachWorld(pass *optimizer.Pass) []target {
	own := v.target(pass)
	closed := own
	closed.ClosedWorld = pass.HeedsWorld()
	return slices.Compact([]target{own, closed})
}

// offer is a pass in one world, and what it finds there.
type offer struct {
	target
	optimizer.Survey
}

// offersOf returns the worlds in which a pass has something to do. The closed world is listed only where it gains more.
func (v view) offersOf(ctx context.Context, pass *optimizer.Pass) (offers []offer, err error) {
	for _, t := range v.inEachWorld(pass) {
		survey, err := v.Survey(ctx, pass, v.assumptions(t))
		if err != nil {
			return nil, err
		}
		if !survey.Tally.Empty() && (offers == nil || !slices.Equal(survey.Tally, offers[0].Tally)) {
			offers = append(offers, offer{t, survey})
		}
	}
	return offers, nil
}

// worlds returns those in which a pass on the module would change what is in a range.
func (v view) worlds(ctx context.Context, pass *optimizer.Pass, at document.Range) (targets []target, err error) {
	offers, err := v.offersOf(ctx, pass)
	for _, o := range offers {
		if touches(v.Snapshot, o.Survey, at) {
			targets = append(targets, o.target)
		}
	}
	return targets, err
}

// touches reports whether findings change a field in the range, or a member that is used
// at its start. The opening of the module stands for all of it, and that of a group for its types.
func touches(text *snapshot.Snapshot, findings optimizer.Survey, at document.Range) bool {
	if member, _, ok := text.MemberAt(at.Start); ok && findings.Touches(wasm.TypeOwner(member.Type)) {
		return true
	}
	inGroup := false
	for chunk := range text.Doc.From(text.Doc.ChunkAt(max(at.Start-1, 0))) {
		inGroup = inGroup && text.Header().InGroup(chunk.Index)
		if chunk.Offset >= at.End && chunk.Index > 0 && !inGroup {
			break
		}
		if chunk.Kind == syntax.ModuleKind {
			return !findings.Tally.Empty()
		}
		inGroup = inGroup || chunk.Kind == syntax.RecKind
		for _, owner := range text.Header().Owners(chunk.Index, chunk.Field) {
			if findings.Touches(owner) {
				return true
			}
		}
	}
	return false
}
