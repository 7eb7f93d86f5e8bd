package diag

import (
	"iter"
	"math/bits"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word is most likely a misspelling of, or "".
func Nearest(word string, candidates iter.Seq[string]) string {
	const longest = 200 // the distance takes quadratic time
	best, limit := "", min(1+len(word)/4, 3)
	if len(word) > longest {
		return ""
	}
	letters := lettersOf(word)
	for candidate := range candidates {
		if abs(len(candidate)-len(word)) > limit {
			continue
		}
		if others := lettersOf(candidate); max(bits.OnesCount64(letters&^others), bits.OnesCount64(others&^letters)) > limit {
			continue
		}
		if d := levenshtein.ComputeDistance(word, candidate); d < limit || d == limit && (best == "" || candidate < best) {
			best, limit = candidate, d
		}
	}
	return best
}

func abs(n int) int { return max(n, -n) }

// lettersOf is a rough set of a word's characters. Each that only one of two words has takes an edit.
func lettersOf(word string) (set uint64) {
	for _, r := range word {
		set |= 1 << (r & 63)
	}
	return set
}
