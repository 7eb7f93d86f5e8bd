package optimizer_test

import (
	"strings"
	"testing"

	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

func TestFindingsOutliveEditsThatOnlyMoveCode(t *testing.T) {
	const write = "struct.new $box"
	s := snapshot.Open(`(type $box (struct (field anyref)))
(func $wrap (param anyref) (drop (struct.new $box (local.get 0))))
(func (export "run") (call $wrap (ref.i31 (i32.const 0))))`, wasm.Options{})
	for _, step := range []struct {
		before, typed string
		analyses      int64
	}{
		{"(drop", "", 1},
		{"(drop", "nop ", 1},
		{"(call", "(drop (i32.const 1)) ", 1},
		{"(drop", ";; a comment\n", 1},
		{"(call", "(call $wrap (ref.null any)) ", 2}, // only the flows differ
		{"(drop", "nop ", 2},
		{"(call", "(drop (struct.new_default $box)) ", 3},
	} {
		at := strings.Index(s.Doc.Text(), step.before)
		s = s.Edit(document.Edit{Start: at, End: at, Text: step.typed})
		outlook, err := optimizer.New(s).Outlook(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		finding, err := outlook.Basis.Field(t.Context(), snapshot.Member{}, program.Assumptions{})
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Doc.Slice(outlook.Locate(finding.Reasons[0].At)); got != write || s.Work.Analyzed.Load() != step.analyses {
			t.Errorf("after %q, the write is at %q, and the analyses are %d, not %d", step.typed, got, s.Work.Analyzed.Load(), step.analyses)
		}
	}
}
