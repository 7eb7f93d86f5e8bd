package optimizer_test

import (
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
