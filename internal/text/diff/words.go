package diff

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"fineprint.example/fineprint/internal/text/value"
)

// maxWordBytes is the longest stretch of a line that is compared word by word.
const maxWordBytes = 256 << 10

// edit is a place where old[oldFrom:oldTo] became new[newFrom:newTo], in bytes.
type edit struct{ oldFrom, oldTo, newFrom, newTo int }

func (e edit) size() int { return max(e.oldTo-e.oldFrom, e.newTo-e.newFrom) }

// compareWords spells two lines as one run of spans.
func compareWords(old, now string) []Span {
	var spans []Span
	add := func(op Op, text string) {
		if text != "" {
			spans = append(spans, Span{op, text})
		}
	}
	at := 0
	edits := wordEdits(old, now)
	for i, e := range edits {
		limit := len(old)
		if i+1 < len(edits) {
			limit = edits[i+1].oldFrom
		}
		if value.StartsWithDigit(old[e.oldFrom:e.oldTo]) && value.StartsWithDigit(now[e.newFrom:e.newTo]) {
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

func wordEdits(old, now string) []edit {
	head, tail := sameEnds(old, now)
	if max(len(old), len(now))-head-tail > maxWordBytes {
		return []edit{{head, len(old) - tail, head, len(now) - tail}}
	}
	a, b := value.Tokens(old[head:len(old)-tail]), value.Tokens(now[head:len(now)-tail])
	var edits []edit
	var next match
	e := edit{head, head, head, head}
	for _, m := range append(align(a, b), match{len(a), len(b)}) {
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
		n := value.TokenLen(a[head:])
		if n != value.TokenLen(b[head:]) || a[head:head+n] != b[head:head+n] {
			break
		}
		head += n
	}
	for n := 1; n <= min(len(a), len(b))-head && a[len(a)-n] == b[len(b)-n]; n++ {
		if c := a[len(a)-n]; c == '"' || c == ' ' && !value.StartsWithDigit(a[len(a)-n+1:]) {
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
