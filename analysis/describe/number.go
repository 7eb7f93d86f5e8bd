package describe

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"wattle/analysis/lazy"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
)

// typedWord matches the name of a constant instruction, or the shape of a vector.
var typedWord = lazy.Pattern(`^([if])(8|16|32|64)(\.const|x\d+)$`)

// Number gives a literal in its other bases, and its bits, one form to a line. The words
// before it are those of its instruction, which say what type it has.
func Number(literal string, before []string) (string, bool) {
	if _, value, isSetting := strings.Cut(literal, "="); isSetting {
		literal, before = value, nil
	}
	size, float := 0, false
	for _, word := range before {
		if match := typedWord().FindStringSubmatch(word); match != nil {
			size, _ = strconv.Atoi(match[2])
			float = match[1] == "f"
		}
	}
	if size == 0 {
		value, ok := syntax.Literal(literal, 64, false)
		return integer(value, max(bits.Len64(value)+7, 8)/8*8, false), ok
	}
	value, ok := syntax.Literal(literal, size, float)
	if float {
		return floating(value, size), ok
	}
	return integer(value, size, true), ok
}

func row(name, value string) string { return fmt.Sprintf("%-9s %s", name, value) }

func integer(value uint64, size int, signed bool) string {
	rows := []string{row("decimal", strconv.FormatUint(value, 10))}
	if negative := int64(value<<(64-size)) >> (64 - size); signed && negative < 0 {
		rows = []string{row("signed", strconv.FormatInt(negative, 10)), row("unsigned", strconv.FormatUint(value, 10))}
	}
	var bytes []string
	for shift := size - 8; shift >= 0; shift -= 8 {
		bytes = append(bytes, fmt.Sprintf("%08b", uint8(value>>shift)))
	}
	rows = append(rows, row("hex", fmt.Sprintf("0x%0*x", size/4, value)), row("bits", spell.Join(bytes...)))
	if signed && ' ' <= value && value <= '~' {
		rows = append(rows, row("character", spell.String(string(rune(value)))))
	}
	return strings.Join(rows, "\n")
}

func floating(value uint64, size int) string {
	number, exponent := math.Float64frombits(value), 11
	if size == 32 {
		number, exponent = float64(math.Float32frombits(uint32(value))), 8
	}
	all := fmt.Sprintf("%0*b", size, value)
	rows := []string{row("raw", fmt.Sprintf("0x%0*x", size/4, value)), row("bits", spell.Join(all[:1], all[1:1+exponent], all[1+exponent:]))}
	if !math.IsNaN(number) && !math.IsInf(number, 0) {
		rows = append([]string{row("decimal", strconv.FormatFloat(number, 'g', -1, size)), row("hex", strconv.FormatFloat(number, 'x', -1, size))}, rows...)
	}
	return strings.Join(rows, "\n")
}
