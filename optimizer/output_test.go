package optimizer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wattle/analysis/binary"
	"wattle/analysis/snapshot"
	"wattle/analysis/source"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

func TestPackingKeepsAPrivateTypeApartFromAPublicOne(t *testing.T) {
	for _, reads := range []int{1, 10} { // the type that is used more comes first
		text := `(type $public (struct (field i32))) (type $private (struct (field (mut i32))))
			(global (export "g") (ref null $public) (ref.null $public))
			(func (local (ref $public) (ref $public))` + strings.Repeat("(drop (struct.get $private 0 (struct.new_default $private)))", reads) + ")"
		outcome, err := optimizer.New(snapshot.Open(text, wasm.Options{})).Run(t.Context(), []*optimizer.Pass{optimizer.GTO}, program.Assumptions{})
		if err != nil {
			t.Fatal(err)
		}
		data, err := outcome.Binary(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		f, _ := binary.Decode(source.Raw(data))
		checked, _, _ := f.Check(t.Context(), wasm.Options{})
		if distinct := slices.Collect(checked.Types.Distinct); len(distinct) != len(checked.Module.Types) {
			t.Errorf("with %d reads, only %d of %d types are distinct", reads, len(distinct), len(checked.Module.Types))
		}
	}
}

func TestAnyPartOfALoweredTupleCanGo(t *testing.T) {
	for part, want := range []string{"(global $t i32 (i32.const 0))", "(global $t.1 i32 (i32.const 1))", "(global $t.2 i32 (i32.const 2))"} {
		text := fmt.Sprintf(`(global $t (tuple i32 i32 i32) (tuple.make 3 (i32.const 0) (i32.const 1) (i32.const 2)))
			(func (export "f") (result i32) (tuple.extract 3 %d (global.get $t)))`, part)
		got := apply(t, snapshot.Open(text, wasm.Options{}), program.Assumptions{}, optimizer.ToStandard, optimizer.RemoveUnusedElements)
		if !strings.Contains(got, want) || strings.Count(got, "(global ") != 1 {
			t.Errorf("want only %s in\n%s", want, got)
		}
	}
}
