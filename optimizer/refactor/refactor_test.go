package refactor_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"wattle/analysis/document"
	"wattle/analysis/graph"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/internal/generate"
	"wattle/internal/suite"
	"wattle/optimizer"
	"wattle/optimizer/program"
	"wattle/optimizer/refactor"
)

var places = flag.Int("places", 6, "at how many places of each module to try every action")

// trial is a module, its refactored forms, and the calls that must go the same in each.
type trial struct {
	Calls    [][]string // an export, and the text of each argument
	Binaries [][]byte
	titles   []string
}

// selections yields cursors, and ranges from a token to one a little later in the same parentheses.
func selections(text string, random *rand.Rand) (ranges []document.Range) {
	tokens := slices.Collect(syntax.Tokens(text, wasm.Span{End: uint32(len(text))}))
	for range min(len(tokens)/2, *places*(1+len(tokens)/2000)) {
		first := random.IntN(len(tokens))
		ranges = append(ranges, document.Range{Start: tokens[first].Start, End: tokens[first].Start})
		depth, parts := 0, 1+random.IntN(5)
		for _, token := range tokens[first:] {
			if depth += token.Nesting(); depth < 0 || parts == 0 {
				break
			} else if depth == 0 {
				ranges, parts = append(ranges, document.Range{Start: tokens[first].Start, End: token.End}), parts-1
			}
		}
	}
	return ranges
}

func build(t *testing.T, s *snapshot.Snapshot) []byte {
	t.Helper()
	outcome, err := optimizer.New(s).Run(t.Context(), nil, program.Assumptions{})
	var data []byte
	if err == nil {
		data, err = outcome.Binary(t.Context())
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, s.Doc.Text())
	}
	return data
}

func countComments(text string) int { return strings.Count(text, ";;") + strings.Count(text, "(;") }

// tryAll applies each action at some places of a module, and visits the results.
func tryAll(t *testing.T, place string, s *snapshot.Snapshot, visit func(title, text string)) {
	t.Helper()
	seen := map[string]bool{}
	for _, at := range selections(s.Doc.Text(), rand.New(rand.NewPCG(uint64(s.Doc.Size()), 0))) {
		for _, action := range refactor.At(s, at) {
			title := fmt.Sprintf("%s: %s at %q, line %d", place, action.Title, s.Doc.Slice(document.Range{Start: at.Start, End: min(at.End+20, s.Doc.Size())}), s.Doc.LineOf(at.Start)+1)
			edits, err := action.Edits(t.Context())
			if err != nil && !errors.Is(err, refactor.ErrTypesChange) {
				t.Errorf("%s: %v", title, err)
			}
			if text := s.Doc.Applied(edits); err == nil && !seen[text] {
				seen[text] = true
				visit(title, text)
			}
		}
	}
}

func newTrial(t *testing.T, place string, s *snapshot.Snapshot) *trial {
	tr := &trial{Binaries: [][]byte{build(t, s)}, titles: []string{place}}
	tryAll(t, place, s, func(title, text string) {
		if countComments(text) != countComments(s.Doc.Text()) && !strings.Contains(title, "export") {
			t.Errorf("%s: the comments changed", title)
		}
		if data := build(t, snapshot.Open(text, s.Options)); !bytes.Equal(data, tr.Binaries[0]) {
			tr.Binaries, tr.titles = append(tr.Binaries, data), append(tr.titles, title)
		}
	})
	return tr
}

// compare runs the trials, and fails unless at least some refactored modules ran.
func compare(t *testing.T, trials []*trial, atLeast int) {
	logs := suite.Node[[][]string](t, "testdata/run.mjs", trials)
	ran := 0
	for n, tr := range trials {
		for k := 1; k < len(logs[n]); k++ {
			if ran++; logs[n][k] != logs[n][0] {
				t.Errorf("%s: the behaviour changed", tr.titles[k])
			}
		}
	}
	if t.Log(ran, "refactored modules ran"); ran < atLeast {
		t.Errorf("wanted at least %d", atLeast)
	}
}

func TestSpecModulesStayValidAndBehaveTheSame(t *testing.T) {
	var trials []*trial
	for s := range suite.Scripts(t) {
		if s.Script == nil || strings.Contains(s.Name, "simd") || strings.Contains(s.Name, "const") {
			continue // thousands of modules of one shape
		}
		var current *trial
		for n, modules := 0, s.Script.Modules; n < len(s.Script.Commands); n++ {
			switch c := &s.Script.Commands[n]; {
			case c.Module != nil:
				if m := modules[0]; m.Keyword == "" && m.Snapshot != nil {
					current = newTrial(t, s.Place(m), m.Snapshot)
					trials = append(trials, current)
				} else if m.Keyword == "" {
					current = nil
				}
				modules = modules[1:]
			case c.Action != nil && current != nil && c.Keyword != "assert_exhaustion" && len(current.Calls) < 300:
				call := []string{c.Action.Export.Name}
				for _, argument := range c.Action.Arguments {
					call = append(call, argument.At.In(s.Doc.Text()))
				}
				current.Calls = append(current.Calls, call)
			}
		}
	}
	compare(t, slices.DeleteFunc(trials, func(tr *trial) bool { return tr.Calls == nil || len(tr.Binaries) == 1 }), 300)
}

// refactorMany applies actions one after another, in some fields of a module of any size.
func refactorMany(t *testing.T, s *snapshot.Snapshot) (_ *snapshot.Snapshot, applied int) {
	random := rand.New(rand.NewPCG(uint64(s.Doc.Size()), 0))
	for range 10 * *places {
		chunk := s.Doc.ChunkAt(random.IntN(s.Doc.Size()))
		var actions []refactor.Action
		ranges := selections(chunk.Text, random)
		for _, at := range ranges[:min(len(ranges), 20)] {
			actions = append(actions, refactor.At(s, at.Shift(chunk.Offset))...)
		}
		if len(actions) == 0 {
			continue
		}
		action := actions[random.IntN(len(actions))]
		switch edits, err := action.Edits(t.Context()); {
		case err == nil:
			s, applied = s.Edit(s.Doc.Joined(edits)), applied+1
		case !errors.Is(err, refactor.ErrTypesChange):
			t.Errorf("%s, in the field on line %d: %v", action.Title, s.Doc.LineOf(chunk.Offset)+1, err)
		}
	}
	return s, applied
}

func TestRealModulesStayValid(t *testing.T) {
	suite.EachValid(t, func(t *testing.T, s *snapshot.Snapshot) {
		s, applied := refactorMany(t, s)
		t.Log(applied, "refactorings give a binary of", len(build(t, s)), "bytes")
	})
}

func converted(t *testing.T, s *snapshot.Snapshot, pass *optimizer.Pass) *snapshot.Snapshot {
	outcome, err := optimizer.New(s).Run(t.Context(), []*optimizer.Pass{pass}, program.Assumptions{})
	if err != nil {
		t.Fatal(err)
	}
	text, err := outcome.Text(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return snapshot.Open(text.String(), wasm.Options{})
}

func TestRandomProgramsBehaveTheSameInEachProfile(t *testing.T) {
	var trials []*trial
	for seed := range uint64(60) {
		text, _ := generate.Module(seed)
		s := snapshot.Open(text, wasm.Options{})
		switch seed % 3 {
		case 1:
			s = s.WithOptions(wasm.Options{Profile: wasm.Binaryen})
		case 2:
			s = converted(t, s, optimizer.Poppify)
		}
		trials = append(trials, newTrial(t, fmt.Sprint("seed ", seed), s))
	}
	compare(t, trials, 50)
}

func TestHalfTypedTextGivesNoFailure(t *testing.T) {
	applied := 0
	for seed := range uint64(80) {
		text, _ := generate.Module(seed)
		random := rand.New(rand.NewPCG(seed, 1))
		cut := random.IntN(len(text))
		s := snapshot.Open(text[:cut]+text[min(cut+1+random.IntN(3)*random.IntN(len(text)), len(text)):], wasm.Options{})
		tryAll(t, fmt.Sprint("seed ", seed), s, func(string, string) { applied++ })
		for owner := range s.Header().Module.Owners(wasm.FuncSpace) {
			graph.DOT(s, owner)
		}
	}
	if applied < 50 {
		t.Errorf("only %d actions were offered", applied)
	}
}

func TestListingChecksOneField(t *testing.T) {
	s := snapshot.Open(strings.Repeat("(func (drop (i32.eqz (i32.const 1))))\n", 1000), wasm.Options{})
	if actions := refactor.At(s, document.Range{Start: 14, End: 14}); len(actions) != 1 || s.Work.Checked.Load() != 1 {
		t.Errorf("%d actions, after checking %d fields", len(actions), s.Work.Checked.Load())
	}
}
