package optimizer

import (
	"strings"
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

func TestATextThatSaysSomethingElseIsRefused(t *testing.T) {
	const right = `(type $s (struct (field i32) (field i32)))
		(func $a) (func $b)
		(func (export "f") (param (ref $s) i32 i32) (result i32) (local i64)
		  (call $a) (call $b) (drop (struct.get $s 0 (local.get 0))) (i32.add (local.get 1) (i32.const 1)))`
	before := snapshot.Open("(func $unused)"+right, wasm.Options{})
	outcome, err := New(before).Run(t.Context(), []*Pass{RemoveUnusedElements}, program.Assumptions{})
	if err != nil {
		t.Fatal(err)
	}
	verify := func(text string) error {
		return verifyText(t.Context(), outcome.After, before, snapshot.Open(text, wasm.Options{}))
	}
	if err := verify(right); err != nil {
		t.Fatal(err)
	}
	for _, mistake := range [][2]string{
		{"call $a", "call $b"}, {"(func $a) (func $b)", "(func $b) (func $a)"}, {"$s 0", "$s 1"}, {"get 1", "get 2"},
		{"const 1", "const 2"}, {"i32.add", "i32.sub"}, {"local i64", "local f64"}, {"(func $a)", "(func $a nop)"},
		{"(field i32))", "(field i64))"}, {"(func $b)", "(func $b) (func)"},
	} {
		if err := verify(strings.Replace(right, mistake[0], mistake[1], 1)); err == nil || strings.HasPrefix(err.Error(), "line") {
			t.Errorf("%q for %q: %v", mistake[1], mistake[0], err)
		}
	}
}
