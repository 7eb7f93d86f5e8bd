package main

import (
	"context"

	"wattle/analysis/diag"
	"wattle/optimizer/lint"
)

// lint adds the lints to the diagnostics of a text. Next to an error, only those that the user has made errors are worth reading.
func (in *input) lint(ctx context.Context, hints bool) error {
	least := diag.Info
	switch {
	case in.text == nil:
		return nil
	case in.hasErrors():
		least = diag.Error
	case hints:
		least = diag.Hint
	}
	report, err := lint.File(ctx, in.text, least, nil)
	if err == nil {
		in.diagnostics = report.After(in.diagnostics)
	}
	return err
}
