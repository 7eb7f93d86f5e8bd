package refactor

import (
	"math/bits"
	"strconv"
	"strings"

	"wattle/analysis/lazy"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

var memorySetting = lazy.Pattern(`^(offset|align)\s*[=:]?\s*(0x[0-9a-fA-F_]+|[0-9_]+)`)

// memoryArgument mends the spelling and order of an offset and an alignment, and an alignment that is not allowed.
func (s *site) memoryArgument() {
	const longest = 8 // tokens after the name, as in $m seqcst offset = 1 align = 1
	for t := s.cursor; t >= max(s.cursor-longest, 0); t-- {
		if op, isInstr := wasm.Lookup(s.word(t)); isInstr {
			if op.Info().Form == wasm.MemoryForm {
				s.mendSettings(t+1, op.Info())
			}
			return
		}
	}
}

func (s *site) mendSettings(t int, info *wasm.Info) {
	for last := t + 2; t < min(last, len(s.tokens)) && s.tokens[t].Kind >= syntax.Word && !memorySetting().MatchString(s.Text[s.tokens[t].Start:]); t++ {
		if _, isInstr := wasm.Lookup(s.word(t)); isInstr {
			return
		}
	}
	if t == len(s.tokens) {
		return
	}
	settings, written := map[string]string{}, span(s.tokens[t].Start, s.tokens[t].Start)
	for ; t < len(s.tokens); t = s.from(written.End) {
		match := memorySetting().FindStringSubmatch(s.Text[s.tokens[t].Start:])
		if match == nil || settings[match[1]] != "" {
			break
		}
		settings[match[1]], written.End = match[1]+"="+match[2], uint32(s.tokens[t].Start+len(match[0]))
	}
	if digits, given := strings.CutPrefix(settings["align"], "align="); given {
		align, _ := strconv.ParseUint(digits, 0, 64)
		if natural := uint64(1) << info.Align; bits.OnesCount64(align) != 1 || align > natural || info.Feature == wasm.Threads && align != natural {
			settings["align"] = "align=" + strconv.FormatUint(natural, 10)
		}
	}
	right := spell.Join(settings["offset"], settings["align"])
	if right != spell.Join(strings.Fields(s.withoutComments(written))...) && s.tokens[s.cursor].Start < int(written.End) {
		s.offerEdits(Fix, "Write `"+right+"`", s.replace(written, right))
	}
}
