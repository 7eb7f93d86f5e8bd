package words_test

import (
	"testing"

	"pgregory.net/rapid"

	"wattle/analysis/words"
	"wattle/internal/fixture"
)

// Few letters make words that differ only in their middle, or in their length.
var word = rapid.StringOfN(rapid.RuneFrom([]rune("ab")), 1, 24, -1)

func TestTablesAgreeWithAMap(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		added := rapid.SliceOf(word).Draw(t, "added")
		want, keywords, names := map[string]int32{}, words.NewKeywords[int32](len(added)), words.Names{}
		for n, w := range added {
			if _, known := want[w]; !known {
				want[w] = int32(n)
			}
			keywords.Add(w, int32(n))
			names.Add(w, words.HashOf(w), int32(n))
		}
		asked := rapid.SliceOf(word).Draw(t, "asked")
		for _, w := range added {
			asked = append(asked, w, w[:len(w)/2]+"c"+w[len(w)/2+1:])
		}
		for _, w := range asked {
			number, known := want[w]
			if got, ok := keywords.Find(w); ok != known || ok && got != number {
				t.Fatalf("keyword %q is %d, %t", w, got, ok)
			}
			if got, ok := names.Of(w); ok != known || ok && got != number {
				t.Fatalf("name %q is %d, %t", w, got, ok)
			}
		}
	})
}
