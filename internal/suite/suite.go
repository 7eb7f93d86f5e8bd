// Package suite finds the outside test suites, which are not part of this repository.
package suite

import (
	"os"
	"testing"
)

// SpecVariable names the folder of the official WebAssembly testsuite.
const SpecVariable = "WATTLE_SPEC_DIR"

// ModulesVariable names a folder of real modules, for benchmarks.
const ModulesVariable = "WATTLE_MODULES_DIR"

// Dir returns the folder that an environment variable names, and skips the test if it is not set.
func Dir(t testing.TB, variable string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		t.Skipf("%s is not set", variable)
	}
	return dir
}
