package convert

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/spell"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// Obstacle says what the repairs have had to leave in a program, or in one item of it. Functions can always be repaired.
func Obstacle(ctx context.Context, p *program.Program, only wasm.Owner) error {
	p = p.Under(wasm.Binaryen)
	var checker validate.Checker
	for tag := range p.Module.Owners(wasm.TagSpace) {
		if err := refusal(p, tag, checker.Declaration(p.Context, tag, false)); err != nil && only == (wasm.Owner{}) {
			return err
		}
	}
	return unrepaired(ctx, p, p.Holders(only, wasm.GlobalSpace, wasm.ElemSpace, wasm.DataSpace))
}

// Unmended says which mistake of syntax, that only Binaryen accepts, would stay in the standard text of a program.
func Unmended(doc *document.Document, p *program.Program) error {
	if !p.Standardized || p.Profile.Lenient() {
		return nil
	}
	for chunk := range doc.Chunks {
		for _, flaw := range chunk.Flaws {
			if flaw.Tolerated && len(flaw.Remedies) == 0 && flaw.Unless&p.Proposals == 0 {
				return noStandardForm(fmt.Sprint("line ", doc.LineOf(chunk.Range(flaw.At.Span).Start)+1), flaw.Message)
			}
		}
	}
	return nil
}

func noStandardForm(what, why string) error {
	return fmt.Errorf("%s has no standard form: %s", what, why)
}

func unrepaired(ctx context.Context, p *program.Program, owners []wasm.Owner) error {
	return cmp.Or(p.Map(ctx, owners, func(w *program.Worker) error {
		if len(w.Trace().Leniencies) == 0 {
			return nil
		}
		return refusal(p, w.Owner, new(validate.Checker).Code(p.Context, w.Owner, &w.Body, nil))
	})...)
}

func refusal(p *program.Program, owner wasm.Owner, problems diag.List) error {
	for _, problem := range problems {
		if problem.Code == diag.Lenient {
			return noStandardForm(spell.Owner(p.Module, owner), strings.TrimPrefix(problem.Message, diag.LenientPrefix))
		}
	}
	return nil
}
