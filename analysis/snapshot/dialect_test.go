package snapshot_test

import (
	"slices"
	"strings"
	"testing"

	"wattle/analysis/diag"
	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
)

func TestDialectNoticeOutlastsManyWarnings(t *testing.T) {
	text := strings.Repeat("(func (result i32) (block (unreachable)))\n", diag.MaxPerFile+1) + "(func (local (tuple i32 i32)))"
	diagnostics, _ := snapshot.Open(text, wasm.Options{}).Diagnostics(t.Context())
	if !slices.ContainsFunc(diagnostics, func(d snapshot.Diagnostic) bool { return d.Code == diag.Dialect }) {
		t.Errorf("none of %d diagnostics is the notice", len(diagnostics))
	}
}
