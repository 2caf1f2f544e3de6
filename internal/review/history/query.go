package history

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// shortestStart is the fewest characters that find the start of a longer word. Fewer must be the whole word, or "AI"
// would find every "aim" and "air".
const shortestStart = 3

// Query is the words that a line must all hold, in any order.
type Query []phrase

// phrase is one word of a query, or several that were in double quotes. It is folded.
type phrase struct {
	text string
	// These say whether the line must have the start of a word, and the end of one, at the phrase's ends.
	starts, ends bool
}

// ParseQuery reads what a person typed. A word matches at the start of words; in Chinese, Japanese, Korean, Thai, Arabic
// and Hebrew, anywhere. Words in double quotes match whole, and in that order.
func ParseQuery(typed string) Query {
	var query Query
	for i, part := range strings.Split(fold(typed), `"`) {
		words, quoted := strings.Fields(part), i%2 == 1
		if quoted && len(words) > 0 {
			words = []string{strings.Join(words, " ")}
		}
		for _, word := range words {
			first, _ := utf8.DecodeRuneInString(word)
			lastPart := utf8.RuneCountInString(word[len(strings.TrimRightFunc(word, isSpaced)):])
			query = append(query, phrase{word, isSpaced(first), lastPart > 0 && (quoted || lastPart < shortestStart)})
		}
	}
	return query
}

func isSpaced(r rune) bool { return classOf(r) == spaced }

// Matches reports whether a line holds all the words.
func (q Query) Matches(line string) bool {
	folded := fold(line)
	return !slices.ContainsFunc(q, func(p phrase) bool { return p.index(folded, 0) < 0 })
}

// index returns where the phrase next stands in a folded line, or -1.
func (p phrase) index(folded string, from int) int {
	for {
		at := strings.Index(folded[from:], p.text)
		if at < 0 {
			return -1
		}
		at += from
		before, _ := utf8.DecodeLastRuneInString(folded[:at])
		after, _ := utf8.DecodeRuneInString(folded[at+len(p.text):])
		if (!p.starts || !isSpaced(before)) && (!p.ends || !isSpaced(after)) {
			return at
		}
		from = at + 1
	}
}

// Split cuts a line into parts, of which every second one is what the words match, starting with the second.
func (q Query) Split(line string) []string {
	var folded strings.Builder
	var origin []int // of each folded byte: where its character starts in the line
	for i, r := range line {
		n, _ := folded.WriteString(fold(string(r)))
		origin = append(origin, slices.Repeat([]int{i}, n)...)
	}
	matched := make([]bool, len(origin))
	for _, p := range q {
		for at := p.index(folded.String(), 0); at >= 0; at = p.index(folded.String(), at+len(p.text)) {
			for i := range len(p.text) {
				matched[at+i] = true
			}
		}
	}
	var parts []string
	start := 0
	for i, in := range matched {
		if in != (len(parts)%2 == 1) {
			parts, start = append(parts, line[start:origin[i]]), origin[i]
		}
	}
	return append(parts, line[start:])
}
