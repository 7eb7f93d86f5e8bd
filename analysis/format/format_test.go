package format_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wattle/analysis/binary"
	"wattle/analysis/config"
	"wattle/analysis/document"
	"wattle/analysis/file"
	"wattle/analysis/format"
	"wattle/analysis/printer"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/internal/fixture"
	"wattle/internal/generate"
	"wattle/internal/suite"
)

// words lists the tokens, comments and annotations of a text.
func words(text string) (list []string) {
	done := uint32(0)
	trivia := func(end uint32) {
		for piece := range syntax.Trivia(text, wasm.Span{Start: done, End: end}) {
			list = append(list, strings.TrimRight(piece.In(text), " \t"))
		}
	}
	for token := range syntax.Tokens(text, wasm.Span{End: uint32(len(text))}) {
		trivia(uint32(token.Start))
		done = token.Gap().Start
		trivia(token.Gap().End)
		list, done = append(list, text[token.Start:token.Start+1]+token.Word(text)), uint32(token.End)
	}
	trivia(uint32(len(text)))
	return list
}

// formatted returns the formatted file, after checking what must hold of any.
func formatted(t *testing.T, name string, f *file.File) *file.File {
	t.Helper()
	result, err := format.File(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	before, text := f.Doc.Text(), result.Text()
	if strings.Join(words(before), "\x00") != strings.Join(words(text), "\x00") {
		t.Fatalf("%s: more than the gaps changed:\n%s", name, cmp.Diff(words(before), words(text)))
	}
	if edited := f.Doc.Applied(result.Edits(f.Doc)); edited != text {
		t.Fatalf("%s: the edits give other text:\n%s", name, cmp.Diff(text, edited))
	}
	after := f.Edit(document.Edit{End: len(before), Text: text})
	if again, _ := format.File(t.Context(), after); again.Changed() && !result.Incomplete {
		t.Fatalf("%s: a second run changes more:\n%s", name, cmp.Diff(text, again.Text()))
	}
	return after
}

func TestLayout(t *testing.T) {
	fixture.Golden(t, "testdata/*.txtar", func(t *testing.T, c fixture.Case) string {
		return formatted(t, "", c.Open()).Doc.Text()
	})
}

func built(t *testing.T, f *file.File) (binaries []string) {
	t.Helper()
	for _, m := range f.Modules {
		if !m.Asserted {
			data, err := binary.Encode(t.Context(), m.Header().Module, m.Code, m.Doc.Uses())
			if err != nil {
				t.Fatal(err)
			}
			binaries = append(binaries, string(data))
		}
	}
	return binaries
}

var styles = []config.Layers{
	{},
	{Above: []config.Setting{{Key: "format.closing-parens", Value: "same-line"}, {Key: "format.line-width", Value: "30"}}},
	{Above: []config.Setting{{Key: "format.closing-parens", Value: "own-line"}, {Key: "format.line-width", Value: "50"}, {Key: "format.indent", Value: "tabs"}}},
}

func TestSpecSuiteKeepsItsMeaning(t *testing.T) {
	n := 0
	for s := range suite.Scripts(t) {
		n++
		f := s.WithLayers(config.Layers{Below: s.Layers.Above, Above: styles[n%len(styles)].Above})
		if !cmp.Equal(built(t, f), built(t, formatted(t, s.Name, f))) {
			t.Errorf("%s: a binary differs", s.Name)
		}
	}
	t.Log(n, "scripts")
}

func TestRealModulesKeepTheirMeaning(t *testing.T) {
	suite.EachText(t, func(t *testing.T, text string) {
		if f := file.Open("a.wat", text, styles[len(text)%len(styles)]); !cmp.Equal(built(t, f), built(t, formatted(t, t.Name(), f))) {
			t.Error("the binary differs")
		}
	})
}

func TestRandomProgramsWholeAndCutShort(t *testing.T) {
	for seed := range uint64(60) {
		text, _ := generate.Module(seed)
		style := styles[int(seed)%len(styles)]
		f := file.Open("a.wat", text, style)
		after := formatted(t, text, f)
		if !cmp.Equal(built(t, f), built(t, after)) {
			t.Errorf("seed %d: the binary differs", seed)
		}
		if out := after.Doc.Text(); strings.Contains(text, "\r\n") && strings.Count(out, "\n") != strings.Count(out, "\r\n") {
			t.Errorf("seed %d: mixed line ends", seed)
		}
		random := rand.New(rand.NewPCG(seed, 0))
		cut := random.IntN(len(text))
		for _, name := range []string{"a.wat", "a.wast"} {
			formatted(t, text[:cut], file.Open(name, text[:cut], style))
			damaged := text[:cut] + []string{"(", ")", `"`, "(;", "(@a", "\x00"}[random.IntN(6)] + text[cut:]
			formatted(t, damaged, file.Open(name, damaged, style))
		}
	}
}

func TestIndentationStopsGrowing(t *testing.T) {
	const depth = 20_000
	text := "(func " + strings.Repeat("(block ", depth) + strings.Repeat(")", depth+1)
	if size := formatted(t, "", file.Open("a.wat", text, config.Layers{})).Doc.Size(); size > depth*(2*printer.MaxIndent+len("(block)\n")) {
		t.Errorf("got %d bytes", size)
	}
}
