package optimizer_test

import (
	"strings"
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// Each module has room for its pass until it is given one thing more.
func TestPassesStopAtTheLimitsOfEngines(t *testing.T) {
	const vector = "v128.const i64x2 0 0 drop\n" // of 19 bytes
	for _, c := range []struct {
		limit  string
		pass   *optimizer.Pass
		module func(more int) string
	}{
		{"the number of locals", optimizer.GTO, func(more int) string { // an operand waits in a local
			return `(type $t (struct (field i32 i64)))
				(func $pair (result i32 i64) unreachable)
				(func (param f32) (result i64) (local` + strings.Repeat(" f32", 50_000-2+more) + `) (struct.get $t 1 (struct.new $t (call $pair))))`
		}},
		{"the size of a function", optimizer.TypeRefiningGUFA, func(more int) string { // the locals, the code and its cast take 13 bytes
			const room = 7_654_321 - 13
			return `(type $box (struct (field anyref)))
				(func (call $make (ref.i31 (i32.const 0))))
				(func $make (param anyref) (local f32) (drop (struct.new $box (local.get 0)))
				` + strings.Repeat(vector, room/19) + strings.Repeat("nop\n", room%19+more) + ")"
		}},
	} {
		for more, want := range []string{"", c.limit} {
			outcome, err := optimizer.New(snapshot.Open(c.module(more), wasm.Options{})).Run(t.Context(), []*optimizer.Pass{c.pass}, program.Assumptions{})
			if err != nil {
				t.Fatal(err)
			}
			if step := outcome.Steps[0]; step.Limit != want || outcome.Changed() != (want == "") {
				t.Errorf("%s, with %d more: %s", c.limit, more, step)
			}
		}
	}
}
