package render_test

import (
	"runtime"
	"strings"
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/render"
	"wattle/optimizer/repair"
)

// retargeting returns the bytes that it takes to render a change to a br_table with a comment for each label.
func retargeting(t *testing.T, labels int) uint64 {
	s := snapshot.Open("(func block i32.const 0 br_table"+strings.Repeat(" 0 (;@1;)", labels)+" 0 end)", wasm.Options{})
	var w program.Worker
	w.Load(program.New(s.Context(), 0, s.Code), wasm.Owner{Space: wasm.FuncSpace})
	for label := range w.Body.Labels(&w.Body.Instrs[2]) {
		*label = 1
	}
	change := repair.NewPatch(&w).Apply()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	edits := render.Code(s, w.Program, w.Owner, change)
	runtime.ReadMemStats(&after)
	if text := s.Doc.Applied(edits); strings.Count(text, " 1") != labels+1 || strings.Count(text, "(;@1;)") != labels {
		t.Fatalf("got %.100s", text)
	}
	return after.TotalAlloc - before.TotalAlloc
}

func TestCommentsInAnInstructionTakeLinearMemory(t *testing.T) {
	if few, many := retargeting(t, 500), retargeting(t, 5000); many > 20*few {
		t.Errorf("ten times the labels take %d bytes instead of %d", many, few)
	}
}
