package history

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The report searches in a browser, so its assets/words.js repeats the rules of this file and of query.go. A test in a
// browser holds the two together.

// fold returns the spelling of a text that a search compares: case, accents, vowel points, width, and the style of
// quotes, dashes, spaces and digits do not count.
func fold(text string) string {
	folded := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf {
			folded, i = append(folded, foldedASCII[c]), i+1
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		parts := text[i : i+size]
		if decomposed := norm.NFKD.PropertiesString(parts).Decomposition(); decomposed != nil {
			parts = string(decomposed)
		}
		for _, r := range parts {
			folded = appendFolded(folded, r)
		}
		i += size
	}
	return string(folded)
}

var foldedASCII = func() (table [utf8.RuneSelf]byte) {
	for c := range table {
		table[c] = byte(unicode.ToLower(rune(c)))
	}
	table['\t'] = ' '
	return table
}()

// Respellings holds the characters that people type for one another, and that Unicode does not relate.
var Respellings = map[rune]string{
	'ß': "ss", 'ς': "σ", 'ı': "i", 'ø': "o", 'ł': "l", 'đ': "d", 'æ': "ae", 'œ': "oe",
	'‘': "'", '’': "'", 'ʼ': "'", '“': `"`, '”': `"`, '„': `"`, '‐': "-", '–': "-", '—': "-", '−': "-",
	'ى': "ي", 'ی': "ي", 'ک': "ك", 'ة': "ه", 'ٱ': "ا", 'ـ': "",
}

func appendFolded(folded []byte, r rune) []byte {
	const lastRespelled, arabicZero, persianZero = '−', '٠', '۰'
	if r = unicode.ToLower(r); r <= lastRespelled {
		if respelled, ok := Respellings[r]; ok {
			return append(folded, respelled...)
		}
	}
	switch {
	case arabicZero <= r && r <= arabicZero+9:
		r += '0' - arabicZero
	case persianZero <= r && r <= persianZero+9:
		r += '0' - persianZero
	case r <= lastOptionalMark && unicode.Is(unicode.Mn, r), unicode.Is(unicode.Cf, r):
		return folded
	}
	return utf8.AppendRune(folded, r)
}

// lastOptionalMark ends the Arabic block. The marks up to here are accents and vowel points that people leave out in
// typing; those of later scripts, such as Devanagari and Thai, spell the word.
const lastOptionalMark = 0x6ff

// A class says how a character forms words.
type class int

const (
	separator class = iota
	// A spaced character belongs to a word that stands between separators.
	spaced
	// A joined character is of a script that has no spaces, or that joins articles and particles to its words.
	joined
)

// JoinedRanges holds the first and last character of Hebrew and Arabic, Thai and Lao, Myanmar, Khmer, the scripts of
// China and Japan, Korean, and the rarer Chinese characters.
var JoinedRanges = [][2]rune{{0x590, 0x6ff}, {0xe00, 0xeff}, {0x1000, 0x109f}, {0x1780, 0x17ff}, {0x3000, 0x9fff}, {0xac00, 0xd7ff}, {0x20000, 0x3ffff}}

// classOf takes a folded character.
func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
		return spaced
	case r < utf8.RuneSelf || !unicode.In(r, unicode.L, unicode.N, unicode.M):
		return separator
	}
	for _, block := range JoinedRanges {
		if block[0] <= r && r <= block[1] {
			return joined
		}
	}
	return spaced
}

// The most characters of a term: of a spaced word, and of joined characters.
const (
	spacedTerm = 16
	joinedTerm = 3
)

// Terms yields what an index must list for a line, so that every Query can find it: the start of each spaced word, and
// among joined characters the few that start at each place. It may repeat a term.
func Terms(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		folded := fold(line)
		previous := separator
		for i, r := range folded {
			class := classOf(r)
			if (class == joined || class == spaced && previous != spaced) && !yield(termAt(folded[i:], class)) {
				return
			}
			previous = class
		}
	}
}

func termAt(text string, of class) string {
	room := spacedTerm
	if of == joined {
		room = joinedTerm
	}
	end := strings.IndexFunc(text, func(r rune) bool {
		room--
		return room < 0 || classOf(r) != of
	})
	if end < 0 {
		return text
	}
	return text[:end]
}

// TermKey returns the start that a term shares with every word that can find it.
func TermKey(term string) string {
	first, size := utf8.DecodeRuneInString(term)
	if classOf(first) == joined {
		return term[:size]
	}
	runes := []rune(term)
	return string(runes[:min(len(runes), shortestStart)])
}
