package optimizer_test

import (
	"slices"
	"testing"

	"wattle/internal/fixture"
	"wattle/optimizer"
)

func TestTypeRefining(t *testing.T) {
	fixture.Golden(t, "testdata/refine-*.txtar", func(t *testing.T, c fixture.Case) string {
		result := optimize(t, c.Text, slices.Contains(c.Flags, "closed"), optimizer.TypeRefining)
		if result.Text == c.Text {
			return "unchanged\n"
		}
		return result.Text
	})
}
