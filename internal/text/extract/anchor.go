package extract

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"fineprint.example/fineprint/internal/record"
)

const (
	maxAnchorWords = 6
	// recurring is how often a text must use a phrase for the phrase to outlive an edit.
	recurring = 3
	// minCompound is how many bytes longer than its first part a word must be to have a second.
	minCompound = 6
	// anchorReach is how far into a text, in bytes, an anchor is looked for.
	anchorReach = 200_000
)

// kindWords start the words that say what kind of text a page is. A page keeps its kind when it gets a new name.
var kindWords = []string{
	"terms", "conditions", "agreement", "policy", "privacy", "statement", "notice", "legal", "guidelines", "pricing", "price",
	"fees", "tariff", "agb", "geschäftsbedingungen", "nutzungsbedingungen", "datenschutz", "impressum", "preis", "cgu", "cgv",
	"politique", "confidentialité", "mentions", "tarif", "contrat", "términos", "condiciones", "política", "privacidad", "precios",
	"termini", "condizioni", "informativa", "termos", "voorwaarden", "regulamin", "podmienky", "podmínky",
}

// demonstratives are the words by which a text points at itself. Forms of other cases are left out, since they come
// and go with the sentence around them.
var demonstratives = []string{
	"this", "these", "diese", "présente", "présentes", "présent", "cette", "ces",
	"esta", "estas", "estos", "presente", "presentes", "questa", "questi", "presenti", "estes", "deze", "dessa", "denna", "disse",
}

// bestAnchor returns words of the document that also occur in other, or "" where none would serve. An anchor must
// outlast every edit and yet be missing from the site's other pages. Best is what a long text calls itself over and
// over, such as "these Terms", since an index or a footer has only its name. Else it is that name.
func (d *document) bestAnchor(other string) string {
	var names []string
	var surroundings string
	text := d.Text[:min(len(d.Text), anchorReach)]
	switch {
	case d.page != nil:
		names, surroundings = d.page.ownNames(), fold(d.page.textAroundContent())
	case d.media.format == formatPDF:
		first, _, _ := strings.Cut(text, "\n")
		names = []string{first}
	default: // data has no name, and a wrong reply seldom has its type
		return ""
	}
	folded, title, other := fold(text), fold(d.Title), fold(other)
	serves := func(words string) bool {
		return strings.Contains(other, words) && !strings.Contains(surroundings, words)
	}
	best, bestScore := "", 0
	if phrase, uses := selfReference(text); uses >= recurring && serves(fold(phrase)) {
		if best = phrase; uses >= 2*recurring { // with fewer, one rewrite may take them all, and a name is safer
			return best
		}
	}
	for rank, name := range names {
		for _, phrase := range phrasesOf(name) {
			length, whole, kind := len(strings.Fields(phrase)), fold(phrase) == fold(name), namesKind(phrase)
			if length == 1 {
				phrase = stem(phrase)
			}
			words := fold(phrase)
			uses := strings.Count(folded, words)
			if uses == 0 || !serves(words) || !whole && length == 1 && !kind {
				continue
			}
			score := points(800, kind) + points(400, whole || length > 1) + points(200, uses >= recurring) +
				points(100, strings.Contains(title, words)) + points(25, whole) + 10*(len(names)-rank+min(length, 3)) - length
			if score > bestScore {
				best, bestScore = phrase, score
			}
		}
	}
	return best
}

func namesKind(phrase string) bool {
	words := plainWords(phrase)
	return slices.ContainsFunc(kindWords, func(kind string) bool { return strings.Contains(words, " "+kind) })
}

// selfReference returns the phrase by which a text most often speaks of itself, and how often.
func selfReference(text string) (string, int) {
	words := strings.Fields(text)
	counts, spellings := map[string]int{}, map[string]string{}
	best := ""
	for i := 0; i+1 < len(words); i++ {
		pointer := strings.ToLower(words[i])
		if !slices.Contains(demonstratives, pointer) || !namesKind(words[i+1]) {
			continue
		}
		phrase := pointer + " " + stem(trimToLetters(words[i+1]))
		key := fold(phrase)
		if counts[key]++; counts[key] == 1 {
			spellings[key] = phrase
		}
		if counts[key] > counts[best] && !strings.ContainsFunc(phrase, unicode.IsDigit) {
			best = key
		}
	}
	return spellings[best], counts[best]
}

// stem cuts a compound down to its kind: a Datenschutzrichtlinie may be a Datenschutzerklärung next year.
func stem(noun string) string {
	for _, kind := range kindWords {
		if len(noun) > len(kind)+minCompound && strings.EqualFold(noun[:len(kind)], kind) {
			return noun[:len(kind)]
		}
	}
	return noun
}

func trimToLetters(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

func points(worth int, earned bool) int {
	if earned {
		return worth
	}
	return 0
}

// ownNames returns what the page may be called, the likeliest first: its heading, its title without the name of
// the site, and those of its first lines that name a kind of text. Any other line is too easily rewritten.
func (p *page) ownNames() (names []string) {
	heading, content := p.heading()
	parts := titleParts(p.title)
	isSiteName := len(parts) > 1 && fold(heading) == fold(parts[len(parts)-1]) && len(heading) < len(parts[0]) && !namesKind(heading)
	if heading != "" && !isSiteName {
		names = append(names, heading)
	}
	for i, part := range parts {
		if namesKind(part) || i == 0 && len(parts) > 1 && len(strings.Fields(part)) > 1 {
			names = append(names, part)
		}
	}
	const opening = 10
	for i, seen := content, 0; i < p.boxes[content].end && seen < opening; i++ {
		if b := &p.boxes[i]; b.why != kept || b.names&nameDialog != 0 {
			i = b.end - 1
		} else if b.run > 0 {
			if seen++; b.chars >= proseChars {
				continue
			}
			if line := p.wordsOf(i); namesKind(line) && !strings.HasSuffix(line, ".") {
				names = append(names, line)
			}
		}
	}
	return names
}

// heading returns the words of the content's h1, and the box around the content.
func (p *page) heading() (words string, content int32) {
	s := survey{page: p}
	s.findContent()
	for i := s.first; i < s.end; i++ {
		if b := &p.boxes[i]; (b.why != kept || b.names&nameDialog != 0) && i > s.first {
			i = b.end - 1
		} else if b.node.DataAtom == atom.H1 && b.holds&hasTitle != 0 && b.chars < 2*proseChars {
			return p.wordsOf(i), s.around()
		}
	}
	return "", s.around()
}

// textAroundContent returns the lines that are kept although they lie outside the content.
func (p *page) textAroundContent() string {
	s := survey{page: p}
	s.findContent()
	var inside []int32
	for i := max(s.first, 1); i < s.end; i = p.boxes[i].end {
		inside = append(inside, i)
	}
	return p.textOutside(inside)
}

// phrasesOf returns the runs of words in a name that cross no punctuation or number, and that neither start nor
// end on a small word such as "of".
func phrasesOf(name string) (phrases []string) {
	words := strings.Fields(name)
	words = words[:min(len(words), 3*maxAnchorWords)]
	weighty := func(word string) bool {
		chars, _ := measure(trimToLetters(word))
		first, _ := utf8.DecodeRuneInString(trimToLetters(word))
		return chars > 3 || chars == 3 && unicode.IsUpper(first) && !slices.Contains([]string{"the", "and", "our", "for"}, strings.ToLower(trimToLetters(word)))
	}
	for start := range words {
		for end := start; end < min(len(words), start+maxAnchorWords) && weighty(words[start]); end++ {
			word := words[end]
			if strings.ContainsFunc(word, unicode.IsDigit) || trimToLetters(word) == "" && word != "&" || end > start && strings.HasPrefix(word, "(") {
				break
			}
			if phrase := trimToLetters(strings.Join(words[start:end+1], " ")); len(phrase) > 3 && (weighty(word) || end == len(words)-1) {
				phrases = append(phrases, phrase)
			}
			if strings.ContainsAny(word[len(word)-1:], ",.:;!?)") {
				break
			}
		}
	}
	return phrases
}

func (d *document) anchorMissing(anchor string) *record.Failure {
	failure := fail(record.ReasonAnchorMissing, "The text does not hold the anchor %s.", quote(anchor))
	const look = "Open the page in a browser; "
	switch replacement := d.bestAnchor(d.Text); {
	case d.page != nil && containsFolded(d.page.wordsOf(0), fold(anchor)) && replacement != "":
		failure.Hint = look + "the anchor stands only in a part that is left out. If it is the right page, set anchor = " + quote(replacement) + "."
	case replacement != "":
		failure.Hint = look + "if it is still the right one, set anchor = " + quote(replacement) + ", and else update url."
	}
	return failure
}
