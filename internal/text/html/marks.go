package html

import (
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/html/atom"

	"fineprint.example/fineprint/internal/text/value"
)

// maxShiftedChars is the length past which raised text is a matter of style.
const maxShiftedChars = 70

// shifted writes a superscript, a subscript or the small cents of a price, with a mark where running them into
// the text before would change its meaning.
func (w *writer) shifted(b *Box) {
	words := ""
	if b.Chars > 0 && b.Chars <= maxShiftedChars && b.Len() <= maxShiftedChars {
		words = b.Words()
	}
	switch {
	case !w.out.NeedsMark(words, b.looks&raised != 0):
		w.element(b)
	case b.Is(atom.Sub):
		w.out.Shift('_', func() { w.element(b) })
	default:
		w.out.Shift('^', func() { w.element(b) })
	}
}

// relativeTime writes the date behind words such as "3 days ago", which move while the date stands still, and
// reports whether it did. The words go to the margin without their count.
func (w *writer) relativeTime(b *Box) bool {
	stated := strings.TrimSpace(b.Attr("datetime"))
	if stated == "" && b.Is(atom.Abbr) { // its title is what its words stand for
		stated = strings.TrimSpace(b.Attr("title"))
	}
	if len(stated) < len(time.DateOnly) || b.Chars > maxValueChars || b.Is(atom.Ins, atom.Del) {
		return false
	}
	words := b.Words()
	if _, err := time.Parse(time.DateOnly, stated[:len(time.DateOnly)]); err != nil || statesDate(words) {
		return false
	}
	w.out.Text(stated)
	w.note("time", maskNumbers(words))
	return true
}

// statesDate reports whether words name a day or an hour by themselves: they have two numbers, a year or a month.
func statesDate(words string) bool {
	numbers := strings.FieldsFunc(words, func(r rune) bool { return !unicode.IsDigit(r) })
	isDate := func(v value.Value) bool { return v.Kind == value.Date && value.HasDigit(words[v.From:v.To]) }
	return len(numbers) > 1 && !strings.ContainsFunc(words, unicode.IsLetter) || value.HoldsYear(words) || value.HoldsPrice(words) ||
		slices.ContainsFunc(value.Find(words), isDate)
}

// scrambledAddress writes an e-mail address that Cloudflare has scrambled, and reports whether it did.
func (w *writer) scrambledAddress(b *Box) bool {
	address, ok := unscramble(b.Attr("data-cfemail"))
	w.out.Text(address)
	return ok
}

// unscramble decodes such an address, whose key is new in each reply.
func unscramble(scrambled string) (string, bool) {
	if len(scrambled) < 4 {
		return "", false
	}
	data, err := hex.DecodeString(scrambled)
	if err != nil {
		return "", false
	}
	for i := 1; i < len(data); i++ {
		data[i] ^= data[0]
	}
	return string(data[1:]), true
}
