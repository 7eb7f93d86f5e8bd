package suite

import (
	"os"
	"path/filepath"
	"testing"
)

// BenchTexts runs a benchmark on each of the outside modules that is text.
func BenchTexts(b *testing.B, bench func(b *testing.B, data []byte)) {
	paths, _ := filepath.Glob(filepath.Join(Path(b, ModulesVariable), "*.wat"))
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			data, err := os.ReadFile(path)
			if err != nil {
				b.Fatal(err)
			}
			bench(b, data)
		})
	}
}
