// Package suite finds what tests need from outside this repository.
package suite

import (
	"os"
	"testing"
)

// The environment variables that name outside things.
const (
	SpecVariable      = "WATTLE_SPEC_DIR"      // the official WebAssembly testsuite
	ProposalsVariable = "WATTLE_PROPOSALS_DIR" // scripts of proposals that it lacks; always optional
	ModulesVariable   = "WATTLE_MODULES_DIR"   // real modules, for benchmarks
)

// Path returns what an environment variable names. If it is not set the test is
// skipped, or fails where WATTLE_NO_SKIP is set.
func Path(t testing.TB, variable string) string {
	t.Helper()
	path := os.Getenv(variable)
	if path == "" && os.Getenv("WATTLE_NO_SKIP") != "" {
		t.Fatalf("%s is not set", variable)
	} else if path == "" {
		t.Skipf("%s is not set", variable)
	}
	return path
}
