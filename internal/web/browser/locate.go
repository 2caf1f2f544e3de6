package browser

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

// A text and the page that it was read from differ in spacing, in the marks that stand for markup, and in the
// furniture. So a place in the text is found on the page by a short piece of it, and of several hits the one is
// taken around which both go on alike for longest.
const (
	pieceLength = 24  // bytes
	maxAlike    = 400 // bytes on each side; more tells two places no better apart
)

// span is a stretch of a page's text nodes, in the UTF-16 units that JavaScript counts.
type span struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// compared reports whether a character of the text also stands on the page.
func compared(r rune) bool {
	return !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) && !strings.ContainsRune(`|~^\←↑`, r)
}

func squash(text string) string {
	return strings.Map(func(r rune) rune {
		if compared(r) {
			return r
		}
		return -1
	}, text)
}

// locate returns where on the page the place's marks are, in their order. It leaves out those that it cannot find.
func locate(page string, place Place) []span {
	squashed, lines := squash(page), strings.SplitAfter(place.Text, "\n")
	starts := make([]int, len(lines)+1)
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line)
	}
	var spans []span
	for _, mark := range place.Marks[:min(len(place.Marks), maxMarks)] {
		line := min(mark.Line, len(lines)-1)
		from, to := min(starts[line]+mark.From, starts[line+1]), min(starts[line]+mark.To, starts[line+1])
		before := squash(strings.ToValidUTF8(place.Text[max(0, from-2*maxAlike):from], ""))
		after := squash(strings.ToValidUTF8(place.Text[to:min(len(place.Text), to+2*maxAlike)], ""))
		if start, end, found := find(squashed, before, squash(place.Text[from:to]), after); found {
			spans = append(spans, unsquash(page, start, end))
		}
	}
	return spans
}

// find returns the part of page that is the marked text, which stands between before and after.
func find(page, before, marked, after string) (start, end int, found bool) {
	text, from, to := before+marked+after, len(before), len(before)+len(marked)
	size := min(len(marked), pieceLength)
	pieces := [][2]int{{(from + to - size) / 2, size}, {from, size}, {to - size, size}}
	if marked == "" {
		pieces = [][2]int{{max(0, from-pieceLength), min(from, pieceLength)}, {to, min(len(after), pieceLength)}}
	}
	longest := min(len(text), pieceLength) - 1 // less than this may be chance
	for _, piece := range pieces {
		at, words := piece[0], text[piece[0]:piece[0]+piece[1]]
		for hit := strings.Index(page, words); hit >= 0 && words != ""; hit = nextIndex(page, words, hit) {
			left, right := alikeBefore(text[:at], page[:hit]), alikeAfter(text[at:], page[hit:])
			if left+right > longest {
				longest, found = left+right, true
				start, end = hit+max(from-at, -left), hit+min(to-at, right)
			}
			if left+right == len(text) {
				return start, end, true
			}
		}
	}
	return start, end, found
}

func nextIndex(s, words string, after int) int {
	if i := strings.Index(s[after+1:], words); i >= 0 {
		return after + 1 + i
	}
	return -1
}

func alikeBefore(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

func alikeAfter(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// unsquash turns a range of bytes in the squashed page into a span of the page.
func unsquash(page string, start, end int) (s span) {
	bytes, units := 0, 0
	for _, r := range page {
		next := units + utf16.RuneLen(r)
		if compared(r) {
			if bytes <= start {
				s = span{units, units}
			}
			if bytes >= end {
				break
			}
			bytes, s.To = bytes+len(string(r)), next
		}
		units = next
	}
	if start == end {
		s.To = s.From
	}
	return s
}
