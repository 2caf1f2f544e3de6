package lines

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// NeedsMark reports whether words that are set off from the line would change their meaning by running into it: a
// superscript other than "st" or "®", or a digit after a digit.
func (b *Builder) NeedsMark(words string, isRaised bool) bool {
	first, _ := utf8.DecodeRuneInString(words)
	return unicode.IsDigit(b.Last()) && unicode.IsDigit(first) ||
		isRaised && strings.ContainsFunc(words, IsAlphanumeric) && !isOrdinalEnding(strings.TrimSpace(words))
}

// Raised adds a superscript.
func (b *Builder) Raised(s string) { b.shifted('^', s) }

// Lowered adds a subscript.
func (b *Builder) Lowered(s string) { b.shifted('_', s) }

func (b *Builder) shifted(mark byte, s string) {
	if b.NeedsMark(s, mark == '^') {
		b.Shift(mark, func() { b.Text(s) })
	} else {
		b.Text(s)
	}
}

// isOrdinalEnding reports whether letters read the same raised or not, as in "1st" and "1er".
func isOrdinalEnding(letters string) bool {
	switch strings.ToLower(letters) {
	case "st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "eme", "º", "ª", "tm":
		return true
	}
	return false
}
