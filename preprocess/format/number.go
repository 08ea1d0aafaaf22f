package format

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
)

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// leadingNumber reads the decimal number that starts text, and returns its length: zero if there is none.
// The decimal mark is a point, or a comma before a digit. The value is the one that strconv gives.
func leadingNumber(text []byte) (value float64, length int) {
	i, sign := 0, uint64(0)
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		i, sign = 1, uint64(text[0]>>2&1)<<63 // without a branch, since signs are unpredictable
	}
	var mantissa uint64
	first := i
	for ; i < len(text) && isDigit(text[i]); i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	digits, exponent, plain := i-first, 0, true
	if i < len(text) && (text[i] == '.' || text[i] == ',' && i+1 < len(text) && isDigit(text[i+1])) {
		plain = text[i] == '.'
		mark := i
		for i++; i < len(text) && isDigit(text[i]); i++ {
			mantissa = mantissa*10 + uint64(text[i]-'0')
		}
		exponent = mark + 1 - i
		digits -= exponent
	}
	if digits == 0 {
		return 0, 0
	}
	if i < len(text) && text[i]|0x20 == 'e' {
		power, n := leadingExponent(text[i+1:])
		if n == 0 {
			return 0, 0
		}
		exponent += power
		i += 1 + n
	}
	if digits > 19 || mantissa > 1<<53 || exponent < -22 || exponent > 22 {
		return longNumber(text[:i], plain)
	}
	// Both operands are exact, so the one rounding of their product or quotient is the right one.
	if value = float64(int64(mantissa)); exponent < 0 {
		value /= exactPowers[-exponent]
	} else {
		value *= exactPowers[exponent]
	}
	return math.Float64frombits(math.Float64bits(value) | sign), i
}

func leadingExponent(text []byte) (power, length int) {
	first := 0
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		first = 1
	}
	i := first
	for ; i < len(text) && isDigit(text[i]); i++ {
		power = min(power*10+int(text[i]-'0'), 1e6)
	}
	if i == first {
		return 0, 0
	}
	if text[0] == '-' {
		power = -power
	}
	return power, i
}

// longestNumber exceeds the length of any float64 that is printed in full.
const longestNumber = 1100

// longNumber hands strconv a number with more digits or a larger exponent than leadingNumber can round.
func longNumber(text []byte, plain bool) (value float64, length int) {
	if len(text) > longestNumber {
		return 0, 0
	}
	if !plain {
		text = bytes.Replace(text, []byte(","), []byte("."), 1)
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, 0
	}
	return value, len(text)
}

// parseNumber reads a whole word as a number, in any of the spellings that programs print.
func parseNumber(word []byte) (float64, bool) {
	if value, n := leadingNumber(word); n == len(word) {
		return value, n > 0
	}
	if len(word) > longestNumber {
		return 0, false
	}
	if rest, ok := bytes.CutPrefix(word, []byte("−")); ok { // the typographic minus
		value, ok := parseNumber(rest)
		return -value, ok
	}
	sign, name := 1, word
	switch word[0] {
	case '-':
		sign, name = -1, word[1:]
	case '+':
		name = word[1:]
	}
	switch {
	case equalFold(name, "nan"), hasPrefixFold(name, "nan("),
		hasPrefixFold(name, "1.#ind"), hasPrefixFold(name, "1.#qnan"), hasPrefixFold(name, "1.#snan"):
		return math.NaN(), true
	case equalFold(name, "inf"), equalFold(name, "infinity"), hasPrefixFold(name, "1.#inf"):
		return math.Inf(sign), true
	}
	if i := bytes.IndexAny(word, "dD"); i > 0 && isDigit(word[i-1]) { // Fortran's exponent
		value, n := leadingNumber([]byte(string(word[:i]) + "e" + string(word[i+1:])))
		return value, n == len(word)
	}
	return 0, false
}

// parseCount reads a whole word as a count, small enough that sums and products with sizes cannot overflow.
func parseCount(word []byte) (int, bool) {
	value, ok := parseNumber(word)
	if !ok || value < 0 || value > 1<<40 || value != math.Trunc(value) {
		return 0, false
	}
	return int(value), true
}

// hasPrefixFold compares ASCII letters without case. The prefix is in lower case.
func hasPrefixFold(text []byte, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if c := text[i]; c != prefix[i] && (c-'A' > 'Z'-'A' || c|0x20 != prefix[i]) {
			return false
		}
	}
	return true
}

func equalFold(word []byte, lower string) bool {
	return len(word) == len(lower) && hasPrefixFold(word, lower)
}

// lowered copies a name from a header, in lower case and at a length that is cheap to keep.
func lowered(word []byte) string { return strings.ToLower(string(start(word, 64))) }
