package binary_test

import (
	"context"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wattle/analysis/binary"
	"wattle/analysis/diag"
	"wattle/analysis/printer"
	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/internal/fixture"
)

// build returns the binary of a text, or else its errors.
func build(text string) (string, []snapshot.Diagnostic) {
	s := snapshot.Open(text, wasm.Options{Profile: wasm.Standard})
	if diagnostics, _ := s.Diagnostics(context.Background()); snapshot.HasErrors(diagnostics) {
		return "", diagnostics
	}
	data, _ := binary.Encode(context.Background(), s.Context().Module, s.Code, s.Doc.Uses())
	return string(data), nil
}

// show returns the text of a binary that is well-formed, and its first error.
func show(data string, fold bool) (string, *binary.Diagnostic) {
	f, failure := binary.Decode(data)
	if failure != nil {
		return "", failure
	}
	checked, diagnostics, _ := f.Check(context.Background(), wasm.Options{})
	if failure = binary.FirstError(diagnostics); failure != nil && (failure.Code.Malformed() || failure.Code == diag.TooLarge) {
		return "", failure
	}
	var text strings.Builder
	f.ReadNames()
	_ = printer.Print(context.Background(), &text, checked, f.Code, printer.Options{Fold: fold})
	return text.String(), failure
}

// FuzzBinary reads any bytes. Those of a valid module print as text that builds, and is then stable.
func FuzzBinary(f *testing.F) {
	for n, text := range fixture.Seeds(f, "../snapshot/testdata/*.txtar", "../../optimizer/testdata/*.txtar", "testdata/*.txtar") {
		if data, errors := build(text); errors == nil {
			f.Add(data, n%2 == 0)
		}
	}
	f.Fuzz(func(t *testing.T, data string, fold bool) {
		text, failure := show(data, fold)
		if failure != nil {
			if failure.Offset > len(data) {
				t.Fatalf("%+v is past the end", failure)
			}
			return
		}
		var texts [2]string
		for n := range texts {
			built, errors := build(text)
			if errors != nil {
				t.Fatalf("%v in\n%s", errors, text)
			}
			if texts[n], failure = show(built, fold); failure != nil {
				t.Fatalf("%+v in the binary of\n%s", failure, text)
			}
			text = texts[n]
		}
		if diff := cmp.Diff(texts[0], texts[1]); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestBuildAndPrint(t *testing.T) {
	fixture.Golden(t, "testdata/*.txtar", func(t *testing.T, c fixture.Case) string {
		data, errors := build(c.Text)
		if errors != nil {
			t.Fatal(errors)
		}
		var text string
		for _, fold := range []bool{false, true} {
			text, _ = show(data, fold)
			if again, errors := build(text); again != data {
				t.Errorf("%v; this builds to other bytes:\n%s", errors, text)
			}
		}
		wantCorruptionIsCheap(t, data)
		return text
	})
}

// wantCorruptionIsCheap cuts a binary at each byte, and puts the largest count there.
func wantCorruptionIsCheap(t *testing.T, data string) {
	const largest, plenty = "\xff\xff\xff\xff\x0f", 1 << 20
	var before, after runtime.MemStats
	for n := range len(data) {
		runtime.ReadMemStats(&before)
		for _, corrupt := range []string{data[:n], data[:n] + largest + data[min(n+len(largest), len(data)):]} {
			_, _ = show(corrupt, true)
		}
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > plenty {
			t.Errorf("corrupting byte %d allocates %d bytes", n, after.TotalAlloc-before.TotalAlloc)
		}
	}
}
