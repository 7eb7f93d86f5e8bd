package syntax

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

type numberStatus uint8

const (
	numberOK numberStatus = iota
	notANumber
	outOfRange
	infinite // a float that is too large, with infinity as its value
)

var digitValue = func() (value [256]uint8) {
	for c := range value {
		value[c] = 0xFF
	}
	for i, c := range "0123456789abcdef" {
		value[c] = uint8(i)
	}
	for i, c := range "ABCDEF" {
		value[c] = uint8(10 + i)
	}
	return value
}()

// digitsLen measures the digits at the start of s, with single underscores between them.
func digitsLen(s string, base uint8) int {
	n := 0
	for n < len(s) && (digitValue[s[n]] < base || s[n] == '_' && n > 0 && n+1 < len(s) && digitValue[s[n+1]] < base) {
		n++
	}
	return n
}

func parseDigits(s string, base uint8) (value uint64, status numberStatus) {
	if s == "" || digitsLen(s, base) != len(s) {
		return 0, notANumber
	}
	for i := range len(s) {
		if s[i] != '_' {
			high, low := bits.Mul64(value, uint64(base))
			if value = low + uint64(digitValue[s[i]]); high != 0 || value < low {
				return 0, outOfRange
			}
		}
	}
	return value, numberOK
}

func cutBase(s string) (digits string, base uint8) {
	if digits, hex := strings.CutPrefix(s, "0x"); hex {
		return digits, 16
	}
	return s, 10
}

func cutSign(s string) (rest string, sign byte) {
	if s != "" && (s[0] == '+' || s[0] == '-') {
		return s[1:], s[0]
	}
	return s, 0
}

// parseSmall reads the few decimal digits that most numbers are.
func parseSmall(s string) (value uint64, ok bool) {
	for i := range min(len(s), 9) {
		if s[i]-'0' > 9 {
			return 0, false
		}
		value = value*10 + uint64(s[i]-'0')
	}
	return value, 0 < len(s) && len(s) <= 9
}

func parseUnsigned(s string, size int) (uint64, numberStatus) {
	if small, ok := parseSmall(s); ok && small>>size == 0 {
		return small, numberOK
	}
	value, status := parseDigits(cutBase(s))
	if bits.Len64(value) > size {
		return 0, outOfRange
	}
	return value, status
}

// parseInteger returns the bits of a signed or unsigned literal.
func parseInteger(s string, size int) (uint64, numberStatus) {
	s, sign := cutSign(s)
	value, status := parseUnsigned(s, size)
	switch half := uint64(1) << (size - 1); {
	case sign == '+' && value >= half, sign == '-' && value > half:
		return 0, outOfRange
	case sign == '-':
		value = -value & (half<<1 - 1)
	}
	return value, status
}

// parseFloat returns the bits of a floating-point literal.
func parseFloat(s string, size int) (uint64, numberStatus) {
	s, sign := cutSign(s)
	value, status := parseMagnitude(s, size)
	if sign == '-' {
		value |= 1 << (size - 1)
	}
	return value, status
}

func parseMagnitude(s string, size int) (uint64, numberStatus) {
	infinity, fraction := math.Float64bits(math.Inf(1)), 52
	if size == 32 {
		infinity, fraction = uint64(math.Float32bits(float32(math.Inf(1)))), 23
	}
	switch {
	case s == "inf":
		return infinity, numberOK
	case s == "nan":
		return infinity | 1<<(fraction-1), numberOK
	case strings.HasPrefix(s, "nan:0x"):
		payload, status := parseUnsigned(s[len("nan:"):], fraction)
		if status == numberOK && payload == 0 {
			status = outOfRange
		}
		return infinity | payload, status
	}
	literal, ok := goFloat(s)
	if !ok {
		return 0, notANumber
	}
	f, err := strconv.ParseFloat(literal, size)
	if err != nil {
		return infinity, infinite
	}
	if size == 32 {
		return uint64(math.Float32bits(float32(f))), numberOK
	}
	return math.Float64bits(f), numberOK
}

// goFloat checks an unsigned float against the text format, which is stricter than Go.
func goFloat(s string) (literal string, ok bool) {
	rest, base := cutBase(s)
	whole := digitsLen(rest, base)
	if rest = rest[whole:]; strings.HasPrefix(rest, ".") {
		rest = rest[1+digitsLen(rest[1:], base):]
	}
	markers := "eE"
	if base == 16 {
		markers = "pP"
	}
	switch {
	case whole == 0:
		return "", false
	case rest != "":
		exponent, _ := cutSign(rest[1:])
		if strings.IndexByte(markers, rest[0]) < 0 || exponent == "" || digitsLen(exponent, 10) != len(exponent) {
			return "", false
		}
	case base == 16:
		s += "p0"
	}
	return strings.ReplaceAll(s, "_", ""), true
}
