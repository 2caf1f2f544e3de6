package lines

import (
	"strconv"
	"strings"
)

// Number writes the number of a list's item in the kind that "1", "a", "A", "i" or "I" starts.
func Number(number int, kind string) string {
	text := ""
	switch {
	case number > 0 && strings.EqualFold(kind, "a"):
		for ; number > 0; number = (number - 1) / 26 {
			text = string(rune('a'+(number-1)%26)) + text
		}
	case number > 0 && number < 4000 && strings.EqualFold(kind, "i"):
		numerals := []string{"m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"}
		for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
			text += strings.Repeat(numerals[i], number/value)
			number %= value
		}
	default:
		text = strconv.Itoa(number)
	}
	if kind == "A" || kind == "I" {
		text = strings.ToUpper(text)
	}
	return text
}
