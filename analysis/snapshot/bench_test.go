package snapshot_test

import (
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/internal/suite"
)

func BenchmarkCheck(b *testing.B) {
	suite.EachText(b, func(b *testing.B, text string) {
		b.SetBytes(int64(len(text)))
		b.ReportAllocs()
		for b.Loop() {
			if diagnostics, _ := snapshot.Open(text, wasm.Options{}).Diagnostics(b.Context()); len(diagnostics) > 0 {
				b.Fatal(diagnostics[0].Message)
			}
		}
	})
}
