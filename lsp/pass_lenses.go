package lsp

import (
	"context"
	"errors"
	"slices"

	"go.lsp.dev/protocol"

	"wattle/analysis/document"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer"
)

// passLenses open the preview of each pass that would change the module, a type or a function.
var passLenses = lensSource{list: func(s *server, ctx context.Context, v view) ([]lens, error) {
	if v.file.Modules[v.module].Asserted || v.file.Config.Hints.NoPasses {
		return nil, nil
	}
	lenses, err := s.inBackground(ctx, v, v.passLenses)
	note := "No passes to preview"
	if errors.Is(err, optimizer.ErrInvalid) {
		note, err = "Fix the errors to preview passes", nil
	}
	if at, written := v.opening(); written && len(lenses) == 0 { // without a lens, the lines would jump as one types
		lenses = []lens{{at, protocol.Command{Title: note}}}
	}
	return lenses, err
}}

// opening returns the keyword that starts the module, or its first field if none is written.
func (v view) opening() (at document.Range, written bool) {
	first := v.Snapshot.Doc.Chunk(0)
	return first.Range(first.Keyword()), first.Kind == syntax.ModuleKind
}

// offers returns the passes that are quick enough to analyze after each edit, and have something to do.
func (v view) offers(ctx context.Context) (offers []offer, err error) {
	for _, pass := range optimizer.Passes {
		if pass.Kind > optimizer.OnCode || pass == optimizer.TypeRefiningGUFA {
			continue
		}
		found, err := v.offersOf(ctx, pass)
		if err != nil {
			return nil, err
		}
		offers = append(offers, found...)
	}
	return offers, nil
}

// optimizeTargets returns the worlds in which -O has something to do. Only running it can tell,
// so for a large module they are those in which any pass has.
func (v view) optimizeTargets(ctx context.Context, offers []offer) (_ []target, err error) {
	if !v.large() {
		offers, err = v.offersOf(ctx, optimizer.Optimize)
	}
	return slices.DeleteFunc(v.inEachWorld(optimizer.Optimize), func(t target) bool {
		return !slices.ContainsFunc(offers, func(o offer) bool { return o.ClosedWorld == t.ClosedWorld || v.file.Config.ClosedWorld })
	}), err
}

func (v view) passLenses(ctx context.Context) (lenses []lens, err error) {
	offers, err := v.offers(ctx)
	if err != nil || len(offers) == 0 {
		return nil, err
	}
	// A line names each pass once: in the file's own world if it can.
	addLine := func(at document.Range, targets []target) {
		for n, t := range targets {
			title := t.mark(t.flags())
			if n == 0 {
				title = "Preview " + title
			} else if t.Pass == targets[n-1].Pass && t.Pass != optimizer.Optimize.Name {
				continue
			}
			lenses = append(lenses, lens{at, t.latest().command(previewCommand, title)})
		}
	}
	all, err := v.optimizeTargets(ctx, offers)
	if err != nil {
		return nil, err
	}
	for _, o := range offers {
		all = append(all, o.target)
	}
	at, _ := v.opening()
	addLine(at, all)

	header := v.Snapshot.Header()
	for chunk := range v.Snapshot.Doc.Chunks {
		if len(lenses) > mostLenses {
			break
		}
		if chunk.Index == 0 || chunk.Type == nil && chunk.Kind != syntax.FuncKind {
			continue
		}
		var targets []target
		for _, owner := range header.Owners(chunk.Index, chunk.Field) {
			for _, o := range offers {
				if (owner.Space == wasm.TypeSpace || owner.Space == wasm.FuncSpace) && o.Touches(owner) {
					if optimizer.Lookup(o.Pass).Kind == optimizer.OnCode {
						o.Only = owner
					}
					targets = append(targets, o.target)
				}
			}
		}
		addLine(chunk.Range(chunk.Keyword()), targets)
	}
	return lenses, ctx.Err()
}
