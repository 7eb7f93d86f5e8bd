package snapshot_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wattle/analysis/diag"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/internal/suite"
)

var malformed = []diag.Code{
	diag.InvalidCharacter, diag.InvalidEncoding, diag.InvalidEscape, diag.UnclosedString, diag.UnclosedComment,
	diag.UnclosedParen, diag.UnexpectedToken, diag.UnknownInstruction, diag.LiteralRange, diag.LabelMismatch,
	diag.UndefinedName, diag.DuplicateName, diag.SignatureMismatch, diag.ImportOrder, diag.MultipleStarts,
}

type specModule struct {
	text, verdict string
	offset        int
}

// textModules cuts the text and quoted modules out of a script.
func textModules(script string) (modules []specModule) {
	tokens := slices.Collect(syntax.Tokens(script, wasm.Span{End: uint32(len(script))}))
	if first := tokens[0].Word(script); first != "module" && !strings.HasPrefix(first, "assert_") {
		return []specModule{{script, "valid", 0}}
	}
	for i, token := range tokens {
		if token.Kind != syntax.Open || token.Word(script) != "module" {
			continue
		}
		module := specModule{verdict: "valid", offset: token.Start}
		if i > 0 && slices.Contains([]string{"assert_invalid", "assert_malformed"}, tokens[i-1].Word(script)) {
			module.verdict = strings.TrimPrefix(tokens[i-1].Word(script), "assert_")
		}
		end := i
		for depth := 1; depth > 0; {
			end++
			depth += map[syntax.TokenKind]int{syntax.Open: 1, syntax.Close: -1}[tokens[end].Kind]
		}
		body := tokens[i+1 : end+1]
		for body[0].Kind == syntax.ID || body[0].Word(script) == "definition" {
			body = body[1:]
		}
		switch body[0].Word(script) {
		case "binary", "instance":
			continue
		case "quote":
			for _, part := range body[1 : len(body)-1] {
				module.text += syntax.NameOf("$"+part.Word(script)) + " "
			}
		default:
			module.text = "(module " + script[body[0].Start:tokens[end].End]
		}
		modules = append(modules, module)
	}
	return modules
}

func TestSpecSuite(t *testing.T) {
	dir := suite.Path(t, suite.SpecVariable)
	core, _ := filepath.Glob(filepath.Join(dir, "*.wast"))
	legacy, _ := filepath.Glob(filepath.Join(dir, "legacy", "*.wast"))
	if len(core) == 0 || len(legacy) == 0 {
		t.Fatalf("%s is not the testsuite", dir)
	}
	counts := map[string]int{}
	for _, path := range append(core, legacy...) {
		script, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, module := range textModules(string(script)) {
			diagnostics, _ := snapshot.Open(module.text, snapshot.DefaultOptions).Diagnostics(t.Context())
			verdict := "valid"
			if slices.ContainsFunc(diagnostics, func(d snapshot.Diagnostic) bool { return slices.Contains(malformed, d.Code) }) {
				verdict = "malformed"
			} else if snapshot.HasErrors(diagnostics) {
				verdict = "invalid"
			}
			if counts[module.verdict]++; verdict != module.verdict {
				line := 1 + strings.Count(string(script[:module.offset]), "\n")
				t.Errorf("%s:%d: got %s, want %s: %v", filepath.Base(path), line, verdict, module.verdict, diagnostics)
			}
		}
	}
	t.Log(counts)
}
