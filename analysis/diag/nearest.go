package diag

import (
	"iter"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word is most likely a misspelling of, or "".
func Nearest(word string, candidates iter.Seq[string]) string {
	const longest = 200 // the distance takes quadratic time
	best, limit := "", min(1+len(word)/4, 3)
	if len(word) > longest {
		return ""
	}
	for candidate := range candidates {
		if abs(len(candidate)-len(word)) > limit {
			continue
		}
		if d := levenshtein.ComputeDistance(word, candidate); d < limit || d == limit && (best == "" || candidate < best) {
			best, limit = candidate, d
		}
	}
	return best
}

func abs(n int) int { return max(n, -n) }
