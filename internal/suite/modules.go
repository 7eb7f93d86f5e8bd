package suite

import (
	"os"
	"path/filepath"
	"testing"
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
