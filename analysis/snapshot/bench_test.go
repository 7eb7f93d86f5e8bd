package snapshot_test

import (
	"os"
	"path/filepath"
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/internal/suite"
)

func BenchmarkCheck(b *testing.B) {
	paths, _ := filepath.Glob(filepath.Join(suite.Path(b, suite.ModulesVariable), "*.wat"))
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			data, err := os.ReadFile(path)
			if err != nil {
				b.Fatal(err)
			}
			text := string(data)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if diagnostics, _ := snapshot.Open(text, wasm.Options{}).Diagnostics(b.Context()); len(diagnostics) > 0 {
					b.Fatal(diagnostics[0].Message)
				}
			}
		})
	}
}
