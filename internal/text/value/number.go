package value

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// wholeNumber matches a number with its thousands and its decimals.
var wholeNumber = regexp.MustCompile(`(?:\pN{1,3}(?:[.,'’٬ ]\pN{3})+|\pN+)(?:[.,٫^]\pN+)?`)

// CutsNumber reports whether any of these places lies inside a number of the text.
func CutsNumber(text string, places ...int) bool {
	return slices.ContainsFunc(places, func(at int) bool { return cutsNumber(text, at) })
}

func cutsNumber(text string, at int) bool {
	const reach = 40 // bytes: no amount is longer
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	if digitAfter := StartsWithDigit(text[at:]); unicode.IsDigit(before) == digitAfter {
		return digitAfter
	}
	inNumber := func(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune(".,'’٬٫^ ", r) }
	low, high := max(at-reach, 0), min(at+reach, len(text))
	from := low + len(strings.TrimRightFunc(text[low:at], inNumber))
	to := high - len(strings.TrimLeftFunc(text[at:high], inNumber))
	for _, match := range wholeNumber.FindAllStringIndex(text[from:to], -1) {
		if start, end := from+match[0], from+match[1]; start < at && at < end {
			// A comma with no space after it, beside the number, shows that commas part the cells of this line.
			inCells := strings.HasSuffix(text[:start], ",") || end+1 < len(text) && text[end] == ',' && text[end+1] > ' '
			return !inCells || before != ',' && text[at] != ','
		}
	}
	return false
}
