package suite

import (
	"os"
	"path/filepath"
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
)

// EachText runs a subtest or a benchmark on each of the outside modules that is text. They are always optional.
func EachText[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, run func(t T, text string)) {
	if os.Getenv(ModulesVariable) == "" {
		t.Skipf("%s is not set", ModulesVariable)
	}
	paths, _ := filepath.Glob(filepath.Join(os.Getenv(ModulesVariable), "*.wat"))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			run(t, string(data))
		})
	}
}

// EachValid is EachText for those that have no errors.
func EachValid(t *testing.T, run func(*testing.T, *snapshot.Snapshot)) {
	EachText(t, func(t *testing.T, text string) {
		s := snapshot.Open(text, wasm.Options{})
		if found, _ := s.Diagnostics(t.Context()); snapshot.HasErrors(found) {
			t.Skip(found[0].Message)
		}
		run(t, s)
	})
}
