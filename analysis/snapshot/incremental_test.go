package snapshot_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"wattle/analysis/document"
	"wattle/analysis/facts"
	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/internal/fixture"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

type observed struct {
	Chunks      []string
	Lines       []int
	Diagnostics []snapshot.Diagnostic
	Types       int
}

func observe(t *rapid.T, s *snapshot.Snapshot) (o observed) {
	for chunk := range s.Doc.Chunks {
		o.Chunks, o.Lines = append(o.Chunks, chunk.Text), append(o.Lines, s.Doc.LineOf(chunk.End()))
	}
	o.Diagnostics, _ = s.Diagnostics(t.Context())
	o.Types = len(s.Header().Module.Types)
	return o
}

func TestEditsEqualFreshOpen(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		typist := fixture.NewTypist(t)
		s := snapshot.Open(typist.Text, wasm.Options{})
		for range rapid.IntRange(1, 25).Draw(t, "edits") {
			s = s.Edit(typist.Edit(t))
			if rapid.IntRange(0, 3).Draw(t, "wait") == 0 {
				continue
			}
			if diff := cmp.Diff(observe(t, snapshot.Open(typist.Text, wasm.Options{})), observe(t, s)); diff != "" {
				t.Fatalf("-fresh +edited:\n%s\n%q", diff, typist.Text)
			}
		}
	})
}

func TestManyEditsAtOnceEqualFreshOpen(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		typist := fixture.NewTypist(t)
		for range rapid.IntRange(0, 2).Draw(t, "earlier edits") {
			typist.Edit(t)
		}
		s := snapshot.Open(typist.Text, wasm.Options{})
		var edits []document.Edit
		for range rapid.IntRange(0, 8).Draw(t, "edits") {
			same := *typist
			edit := same.Edit(t)
			if !slices.ContainsFunc(edits, func(other document.Edit) bool { return other.Start < edit.End && edit.Start < other.End }) {
				edits = append(edits, edit)
			}
		}
		slices.SortFunc(edits, func(a, b document.Edit) int {
			return 2*(a.Start-b.Start) + min(a.End-a.Start, 1) - min(b.End-b.Start, 1)
		})
		want := typist.Text
		for _, edit := range slices.Backward(edits) {
			want = want[:edit.Start] + edit.Text + want[edit.End:]
		}
		if diff := cmp.Diff(observe(t, snapshot.Open(want, wasm.Options{})), observe(t, s.Apply(edits, wasm.Options{}))); diff != "" {
			t.Fatalf("-fresh +edited:\n%s\n%q", diff, want)
		}
	})
}

func TestSummariesMadeWhileCheckingEqualLaterOnes(t *testing.T) {
	agree := func(t rapid.TB, text string) {
		early, late := snapshot.Open(text, wasm.Options{}), snapshot.Open(text, wasm.Options{})
		early.ExpectSummaries(facts.AllParts)
		got, _ := early.Diagnostics(context.Background())
		want, _ := late.Diagnostics(context.Background())
		diff := cmp.Diff(want, got)
		if !snapshot.HasErrors(want) {
			got, _ := early.Summaries(context.Background(), facts.AllParts)
			want, _ := late.Summaries(context.Background(), facts.AllParts)
			diff += cmp.Diff(want, got, cmp.AllowUnexported(facts.Node{}))
		}
		if diff != "" {
			t.Fatalf("-later +while checking:\n%s\n%q", diff, text)
		}
	}
	agree(t, `(import "binaryen-intrinsics" "call.without.effects" (func $call (param funcref)))
		(import "m" "g" (global $g (ref null $unknown))) (func (call $call (global.get $g)))`)
	fixture.Check(t, func(t *rapid.T) {
		typist := fixture.NewTypist(t)
		for range rapid.IntRange(0, 3).Draw(t, "edits") {
			typist.Edit(t)
		}
		agree(t, typist.Text)
	})
}

func TestAPassValidatesItsInputOnceAndParsesOnlyWhatItChanged(t *testing.T) {
	s := snapshot.Open(moduleOfSize(50<<10), wasm.Options{})
	s.ExpectSummaries(facts.AllParts)
	if _, err := optimizer.New(s).Run(t.Context(), []*optimizer.Pass{optimizer.TypeRefining}, program.Assumptions{ClosedWorld: true}); err != nil {
		t.Fatal(err)
	}
	if checked, again := s.Work.Checked.Load(), s.Work.Summarized.Load(); checked != int64(s.Doc.Len()) || again != 0 {
		t.Errorf("%d of %d chunks were checked, and %d read again", checked, s.Doc.Len(), again)
	}
	var edits []document.Edit
	for _, chunk := range []int{10, 11, 200} {
		at := s.Doc.Chunk(chunk).Offset + strings.Index(s.Doc.Chunk(chunk).Text, "(drop")
		edits = append(edits, document.Edit{Start: at, End: at, Text: "nop "})
	}
	after := s.Apply(edits, wasm.Options{})
	if problems, _ := after.Diagnostics(t.Context()); len(problems) > 0 || after.Work.Headers.Load() != 0 || after.Work.Checked.Load() != 3 {
		t.Errorf("%d headers were built and %d chunks checked: %v", after.Work.Headers.Load(), after.Work.Checked.Load(), problems)
	}
}

func moduleOfSize(size int) string {
	var text strings.Builder
	text.WriteString("(module\n  (type $box (struct (field anyref)))\n  (type (func (result i32 i32)))")
	for n := 0; text.Len() < size; n++ {
		fmt.Fprintf(&text, "\n  ;; Function %d\n  (func $f%[1]d (param $x i32)\n%s)", n,
			strings.Repeat("    (drop (struct.new $box (ref.i31 (local.get $x))))\n", 2+size>>20))
	}
	return text.String() + ")\n"
}

func TestBodyEditCostsOneBody(t *testing.T) {
	for _, size := range []int{1 << 10, 50 << 20} {
		text := moduleOfSize(size)
		s := snapshot.Open(text, wasm.Options{})
		// edit returns how many chunks were parsed, headers built, chunks checked and bodies summarized.
		edit := func(at, removed int, typed string) [4]int64 {
			count := func() [4]int64 {
				return [4]int64{s.Work.Parsed.Load(), s.Work.Headers.Load(), s.Work.Checked.Load(), s.Work.Summarized.Load()}
			}
			before := count()
			s = s.Edit(document.Edit{Start: at, End: at + removed, Text: typed})
			_, _ = optimizer.New(s).Field(t.Context(), snapshot.Member{}, program.Assumptions{})
			after := count()
			for i := range after {
				after[i] -= before[i]
			}
			return after
		}
		edit(0, 0, "")

		places := map[string]int{
			"middle":   len(text)/2 + strings.Index(text[len(text)/2:], "(drop"),
			"last":     strings.LastIndex(text, "(drop"),
			"comments": len(text)/2 + strings.Index(text[len(text)/2:], " Function"),
		}
		for place, at := range places {
			for _, typed := range []string{"nop ", "(", ")", `"`, "(;", ";;", "(@", "i32.ad ", "😀", "\n ;;", "(block (result i32 i32) unreachable) drop drop"} {
				typing, undoing := edit(at, 0, typed), edit(at, len(typed), "")
				if typing[3] = 1; typing != [4]int64{1, 0, 1, 1} || undoing != typing {
					t.Errorf("%d bytes, %q in the %s: %v to type and %v to undo", size, typed, place, typing, undoing)
				}
			}
		}
		if work := edit(places["middle"], 0, "(block (result f32 f32) unreachable) drop drop"); work[0] != 1 || work[1] != 1 {
			t.Errorf("%d bytes: a new implicit type must parse one chunk and rebuild the header, but cost %v", size, work)
		}
	}
}
