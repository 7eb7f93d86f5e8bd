package optimizer_test

import (
	"reflect"
	"strings"
	"testing"

	"wattle/analysis/facts"
	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

func expecting(parts facts.Parts, text string, options wasm.Options) *snapshot.Snapshot {
	s := snapshot.Open(text, options)
	s.ExpectSummaries(parts)
	return s
}

// checkShortcuts checks that a pass on the module needs no more of the summaries than it says, and does not stop too early.
func checkShortcuts(t *testing.T, place, text string, options wasm.Options, assumptions program.Assumptions, pass *optimizer.Pass) {
	t.Helper()
	if pass.Kind != optimizer.OnModule {
		return
	}
	passes := []*optimizer.Pass{pass, pass}
	run := func(parts facts.Parts) *optimizer.Outcome {
		outcome, err := optimizer.New(expecting(parts, text, options)).Run(t.Context(), passes, assumptions)
		if err != nil {
			t.Fatal(place, err)
		}
		return outcome
	}
	lean, whole := run(optimizer.Reads(passes, false)), run(facts.AllParts)
	if !reflect.DeepEqual(lean.After.Module, whole.After.Module) || !reflect.DeepEqual(lean.After.Changes, whole.After.Changes) {
		t.Errorf("%s: whole summaries give another result", place)
	}
	if again := whole.Steps[1]; !again.Tally.Empty() {
		t.Errorf("%s: a second run %s", place, again)
	}
}

func TestAPassRefusesSummariesThatWereMadeForAnother(t *testing.T) {
	s := expecting(facts.Basics, `(func $f) (func (export "g") (call $f))`, wasm.Options{})
	_, err := optimizer.New(s).Run(t.Context(), []*optimizer.Pass{optimizer.RemoveUnusedElements}, program.Assumptions{})
	if err == nil || !strings.Contains(err.Error(), "made for other passes") {
		t.Error(err)
	}
}

func TestOnlyAPassThatMayFindMoreTakesAnotherRound(t *testing.T) {
	const boxes = `(type $box (struct (field (mut anyref)))) (type $outer (struct (field anyref)))`
	for _, c := range []struct {
		pass          *optimizer.Pass
		text, gives   string
		settlesAtOnce bool
	}{
		{
			optimizer.TypeRefining,
			boxes + `(func (drop (struct.new $outer (struct.get $box 0 (struct.new $box (ref.i31 (i32.const 0)))))))`,
			"(type $outer (struct (field (ref i31))))", true,
		},
		{
			optimizer.TypeRefining,
			boxes + `(func (drop (struct.new $box (block $l (result anyref)
				(drop (struct.new $outer (br_if $l (ref.i31 (i32.const 0)) (i32.const 0)))) (ref.null i31)))))`,
			"(type $outer (struct (field i31ref)))", false,
		},
		{optimizer.GTO, boxes + `(func (drop (struct.new $box (ref.null any))))`, "(type $box (struct))", true},
		{
			optimizer.GTO,
			boxes + `(func (drop (struct.new $outer (struct.get $box 0 (struct.new_default $box)))))`,
			"(drop (struct.new $outer))", false,
		},
		{
			optimizer.GTO,
			`(type $a (sub (struct (field (mut i32))))) (type $b (sub $a (struct (field (mut i32))))) (type $c (sub $a (struct (field (mut i32)) (field i64))))
			(func (param (ref $b) (ref $c)) (struct.set $b 0 (local.get 0) (struct.get $b 0 (local.get 0))) (drop (struct.get $c 0 (local.get 1))))`,
			"(type $c (sub $a (struct (field i32))))", false,
		},
		{optimizer.RemoveUnusedElements, `(func $a (call $b)) (func $b) (memory (export "m") 1)`, `(memory (export "m") 1)`, true},
		{
			optimizer.RemoveUnusedElements,
			`(import "" "" (func (param funcref))) (func $f (drop (i32.const 1))) (elem declare func $f) (func (export "g") (drop (ref.func $f)))`,
			"unreachable", false,
		},
	} {
		s, passes, closed := snapshot.Open(c.text, wasm.Options{}), []*optimizer.Pass{c.pass}, program.Assumptions{ClosedWorld: true}
		findings, err := optimizer.New(s).Findings(t.Context(), c.pass, closed)
		if err != nil {
			t.Fatal(err)
		}
		if settled := findings.Rewrite(t.Context()).Settled; settled != c.settlesAtOnce {
			t.Errorf("%s: settled is %t", c.text, settled)
		}
		if result := apply(t, s, closed, passes...); !strings.Contains(result, c.gives) {
			t.Error(result)
		}
	}
}

func TestSummariesHoldOnlyThePartsThatAreExpected(t *testing.T) {
	const text = `(type $box (struct (field anyref))) (func $f (drop (struct.new $box (struct.new_default $box))) (call $f))`
	for parts, want := range map[facts.Parts][3]int{facts.Basics: {1, 0, 0}, facts.AllParts: {3, 2, 1}} {
		code, err := expecting(parts, text, wasm.Options{}).Summaries(t.Context(), parts)
		if err != nil {
			t.Fatal(err)
		}
		if s := code[0].Summary; [3]int{len(s.Uses), len(s.Writes), len(s.Refs)} != want {
			t.Errorf("parts %b give %+v", parts, s)
		}
	}
}
