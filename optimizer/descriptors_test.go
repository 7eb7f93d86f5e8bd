package optimizer_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wattle/analysis/diag"
	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// outside opens one of the modules with descriptors that may lie beside the repository.
func outside(t *testing.T, name string) *snapshot.Snapshot {
	text, err := os.ReadFile("../../shared/data/descriptors/" + name)
	if err != nil {
		t.Skip(err)
	}
	return snapshot.Open(string(text), wasm.Options{})
}

// links gives the supertypes and the descriptor of each type, by name.
func links(s *snapshot.Snapshot) map[string][]string {
	types, found := s.Header().Module.Types, map[string][]string{}
	for _, def := range types {
		for _, super := range def.Supers {
			found[def.Name] = append(found[def.Name], "sub "+types[super].Name)
		}
		if def.Descriptor != wasm.Void {
			found[def.Name] = append(found[def.Name], "descriptor "+types[def.Descriptor.Index()].Name)
		}
	}
	return found
}

func TestPlaceholderHasTheSoundShape(t *testing.T) {
	result := apply(t, outside(t, "placeholder.before.wat"), program.Assumptions{}, optimizer.GTO)
	if diff := cmp.Diff(links(outside(t, "placeholder.after.wat")), links(snapshot.Open(result, wasm.Options{}))); diff != "" {
		t.Error(diff)
	}
}

func TestDescriptorOfAnUnrelatedTypeCannotBeExtended(t *testing.T) {
	diagnostics, _ := outside(t, "pr7888-chain.wat").Diagnostics(t.Context())
	failures := slices.DeleteFunc(slices.Clone(diagnostics), func(d snapshot.Diagnostic) bool { return d.Severity != diag.Error })
	if len(failures) != 1 || !strings.Contains(failures[0].Message, "describes $16, which must then be a subtype of $1") {
		t.Error(diagnostics)
	}
}

func TestUnreachableAllocationLosesItsDescriptor(t *testing.T) {
	s := outside(t, "pr7888-unreachable.wat")
	for _, closedWorld := range []bool{false, true} {
		assumptions := program.Assumptions{ClosedWorld: closedWorld}
		for _, pass := range optimizer.Passes {
			if pass.Kind != optimizer.Conversion {
				apply(t, s, assumptions, pass)
			}
		}
		if result := apply(t, s, assumptions, optimizer.GTO, optimizer.Unsubtyping); closedWorld && strings.Contains(result, "(descriptor ") {
			t.Error(result)
		}
	}
}
