package optimizer_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/internal/generate"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// littered returns a text with comments, annotations and line breaks between some of its tokens, or with no space there.
func littered(seed uint64, text string) string {
	litter := []string{" (; aside ;) ", "(;;)", " ;; aside\n", " (@other (tool) \";;\") ", "\n", "\n\n\t", " (; ;; ;) ", "(;\n;)", " (;7;) "}
	var out strings.Builder
	random, done := rand.New(rand.NewPCG(seed, 2)), 0
	for token := range syntax.Tokens(text, wasm.Span{End: uint32(len(text))}) {
		if random.IntN(2+int(seed%4)*5) == 0 {
			out.WriteString(text[done:token.End] + litter[random.IntN(len(litter))])
			done = token.End
		} else if token.Kind != syntax.Word && token.Kind != syntax.ID && token.Kind != syntax.String && seed%3 == 0 {
			out.WriteString(strings.TrimRight(text[done:token.Start], " "))
			done = token.Start
		}
	}
	return out.String() + text[done:]
}

func TestWhatLiesBetweenTokensChangesNoResult(t *testing.T) {
	for _, seed := range chosenSeeds()[:(*seeds+1)/2] {
		p := generate.NewProgram(seed, true)
		clean, odd := optimizer.New(snapshot.Open(p.Text, p.Options)), optimizer.New(snapshot.Open(littered(seed, p.Text), p.Options))
		for _, pass := range optimizer.Passes {
			var binaries []string
			for _, o := range []*optimizer.Optimizer{clean, odd} {
				outcome, err := o.Run(t.Context(), []*optimizer.Pass{pass}, program.Assumptions{ClosedWorld: true})
				var text *optimizer.Text
				if err == nil {
					text, err = outcome.Text(t.Context())
				}
				if err != nil {
					t.Errorf("seed %d, %s: %v", seed, pass.Name, err)
					break
				}
				binaries = append(binaries, build(t, pass.Name, snapshot.Open(text.String(), wasm.Options{Features: p.Options.Features})))
			}
			if len(binaries) == 2 && binaries[0] != binaries[1] {
				t.Errorf("seed %d, %s: the results differ", seed, pass.Name)
			}
		}
	}
}
