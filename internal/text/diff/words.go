package diff

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWordBytes is the longest stretch of a line that is compared word by word.
const maxWordBytes = 256 << 10

// tokens cuts a line into words, numbers with their separators ("9,90", "12:30", "1 000"), and single other
// characters. In scripts that use no spaces, each character is a word.
func tokens(line string) []string {
	all := make([]string, 0, len(line)/3+1)
	for line != "" {
		n := tokenLen(line)
		all, line = append(all, line[:n]), line[n:]
	}
	return all
}

func tokenLen(s string) int {
	first, n := utf8.DecodeRuneInString(s)
	spaced := isWordRune(first) && !unspaced(first)
	for last := first; n < len(s); {
		r, size := utf8.DecodeRuneInString(s[n:])
		switch {
		case r >= utf8.RuneSelf && unicode.IsMark(r):
		case !spaced:
			return n
		case isWordRune(r) && !unspaced(r):
		case unicode.IsDigit(last) && strings.ContainsRune(".,:/-^'’٫٬", r) && startsWithDigit(s[n+size:]):
		case r == ' ' && groupsThousands(s[:n], s[n+size:]):
		default:
			return n
		}
		last, n = r, n+size
	}
	return n
}

// groupsThousands reports whether a space lies inside a number such as "12 500".
func groupsThousands(before, after string) bool {
	const digits = "0123456789"
	group := before[strings.LastIndexByte(before, ' ')+1:]
	after = after[:min(len(after), 4)]
	return len(group) <= 3 && strings.Trim(group, digits) == "" && len(after)-len(strings.TrimLeft(after, digits)) == 3
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func unspaced(r rune) bool {
	return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

func startsWithDigit(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsDigit(r)
}

func hasDigit(s string) bool { return strings.ContainsFunc(s, unicode.IsDigit) }

// edit is a place where old[oldFrom:oldTo] became new[newFrom:newTo], in bytes.
type edit struct{ oldFrom, oldTo, newFrom, newTo int }

func (e edit) size() int { return max(e.oldTo-e.oldFrom, e.newTo-e.newFrom) }

// compareWords spells two lines as one run of spans.
func compareWords(old, now string, work *budget) []Span {
	var spans []Span
	add := func(op Op, text string) {
		if text != "" {
			spans = append(spans, Span{op, text})
		}
	}
	at := 0
	edits := wordEdits(old, now, work)
	for i, e := range edits {
		limit := len(old)
		if i+1 < len(edits) {
			limit = edits[i+1].oldFrom
		}
		if startsWithDigit(old[e.oldFrom:e.oldTo]) && startsWithDigit(now[e.newFrom:e.newTo]) {
			e = withSigns(e, old[at:e.oldFrom], old[e.oldTo:limit])
		}
		add(Same, old[at:e.oldFrom])
		add(Removed, old[e.oldFrom:e.oldTo])
		add(Added, now[e.newFrom:e.newTo])
		at = e.oldTo
	}
	add(Same, old[at:])
	return spans
}

// withSigns widens the edit of a number over a sign that is written against it, so that "$5" becomes "$7".
func withSigns(e edit, before, after string) edit {
	if r, size := utf8.DecodeLastRuneInString(before); unicode.Is(unicode.Sc, r) && (size < len(before) || e.oldFrom == size) {
		e.oldFrom, e.newFrom = e.oldFrom-size, e.newFrom-size
	}
	if r, size := utf8.DecodeRuneInString(after); r == '%' || unicode.Is(unicode.Sc, r) {
		e.oldTo, e.newTo = e.oldTo+size, e.newTo+size
	}
	return e
}

func wordEdits(old, now string, work *budget) []edit {
	head, tail := sameEnds(old, now)
	if max(len(old), len(now))-head-tail > maxWordBytes {
		return []edit{{head, len(old) - tail, head, len(now) - tail}}
	}
	a, b := tokens(old[head:len(old)-tail]), tokens(now[head:len(now)-tail])
	var edits []edit
	var next match
	e := edit{head, head, head, head}
	for _, m := range append(align(a, b, work), match{len(a), len(b)}) {
		for _, token := range a[next.old:m.old] {
			e.oldTo += len(token)
		}
		for _, token := range b[next.new:m.new] {
			e.newTo += len(token)
		}
		if e.size() > 0 {
			edits = appendEdit(edits, e, old)
		}
		if m.old < len(a) {
			n := len(a[m.old])
			e = edit{e.oldTo + n, e.oldTo + n, e.newTo + n, e.newTo + n}
		}
		next = match{m.old + 1, m.new + 1}
	}
	return edits
}

// sameEnds returns how many bytes of whole words two lines share at their start and at their end.
func sameEnds(a, b string) (head, tail int) {
	for head < len(a) && head < len(b) {
		n := tokenLen(a[head:])
		if n != tokenLen(b[head:]) || a[head:head+n] != b[head:head+n] {
			break
		}
		head += n
	}
	for n := 1; n <= min(len(a), len(b))-head && a[len(a)-n] == b[len(b)-n]; n++ {
		if c := a[len(a)-n]; c == '"' || c == ' ' && !startsWithDigit(a[len(a)-n+1:]) {
			tail = n
		}
	}
	return head, tail
}

// appendEdit joins an edit to those before it where only a scrap lies between them, since a rewritten sentence
// reads better whole than around each "the" that it happens to keep.
func appendEdit(edits []edit, e edit, old string) []edit {
	for len(edits) > 0 {
		last := edits[len(edits)-1]
		between := old[last.oldTo:e.oldFrom]
		scrap := len(between) <= 24 && 2*len(between) <= min(last.size(), e.size()) && !strings.Contains(between, "|")
		if between != " " && !scrap {
			break
		}
		e.oldFrom, e.newFrom = last.oldFrom, last.newFrom
		edits = edits[:len(edits)-1]
	}
	return append(edits, e)
}
