package diff

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"fineprint.example/fineprint/internal/text/value"
)

// sentenceEnd leaves out a full stop before a small letter or a digit, which is that of an abbreviation.
var sentenceEnd = regexp.MustCompile(`^[.!?؟]["”’)]? [^\p{Ll}\d]|^[。！？].`)

// Sentences splits a line.
func Sentences(line string) []string {
	var all []string
	from := 0
	for at, r := range line {
		if at < from || !strings.ContainsRune(".!?؟。！？", r) {
			continue
		}
		if end := []rune(sentenceEnd.FindString(line[at:min(at+12, len(line))])); len(end) > 0 {
			to := at + len(string(end[:len(end)-1]))
			all, from = append(all, strings.TrimSpace(line[from:to])), to
		}
	}
	return append(all, strings.TrimSpace(line[from:]))
}

// findValues leaves out the number of a clause or footnote. It takes a number for money if it has cents, or has decimals and stands
// alone, as in a table whose header names the currency.
func findValues(text string) []value.Value {
	number, _ := cutNumbering(text)
	values := slices.DeleteFunc(value.Find(text), func(v value.Value) bool {
		isFootnote := v.From == 0 && v.To <= 2 && v.Kind == value.Number && len(text) > shortLine/2 && startsSentence(text[v.To:])
		return v.From < len(number) || isFootnote
	})
	for i, v := range values {
		if own := text[v.From:v.To]; v.Kind == value.Number && (value.HasCents(own) || own == text && strings.Count(own, ".")+strings.Count(own, ",") == 1) {
			values[i].Kind = value.Money
		}
	}
	return values
}

func startsSentence(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
	return unicode.IsUpper(first)
}

// wordsAround returns the words before each value and after the last.
func wordsAround(text string, values []value.Value) []string {
	var all []string
	number, _ := cutNumbering(text)
	at := len(number)
	for _, v := range append(slices.Clip(values), value.Value{From: len(text)}) {
		words := strings.FieldsFunc(strings.ToLower(text[at:v.From]), func(r rune) bool { return !value.IsWordRune(r) && r != '~' })
		all, at = append(all, strings.Join(words, " ")), v.To
	}
	return all
}

func wordsOf(text string) string { return strings.ReplaceAll(withoutValues(text), "~", "") }

// withoutBrackets makes "30 days" of "thirty (30) days".
func withoutBrackets(text string) string {
	if _, digits, ok := strings.Cut(text, "("); ok {
		return strings.Replace(digits, ")", "", 1)
	}
	return text
}

var reference = regexp.MustCompile(`(?i)§|(?:` + clauseWords + `|ziffer|abschnitt|paragraph)s? \pL?\.?\d`)

// footnoteMark follows a word or a number with decimals. After a whole number it would be its cents, or a power.
var footnoteMark = regexp.MustCompile(`([^\d\s]|\d[.,]\d+|^) ?\^(?:\d\d?\b|\([\d,()]+\))`)

// withoutFootnotes drops the marks of footnotes, which are renumbered while nothing else changes.
func withoutFootnotes(text string) string {
	if !strings.Contains(text, "^") {
		return text
	}
	return strings.TrimSpace(footnoteMark.ReplaceAllString(text, "$1"))
}

var stars = strings.NewReplacer("(*)", "", "(**)", "", "(***)", "", "*", "", "†", "", "‡", "")

// withoutStars drops any mark of a footnote from a name.
func withoutStars(name string) string {
	return strings.TrimSpace(stars.Replace(withoutFootnotes(name)))
}

// cutLabel splits a line such as "Set-up: $20".
func cutLabel(line string) (label, rest string, ok bool) {
	label, rest, ok = strings.Cut(line, ": ")
	if !ok {
		label, rest, ok = strings.Cut(line, "：")
	}
	return strings.TrimLeft(label, "•*- "), strings.TrimSpace(rest), ok && hasWord(label) && len(label) <= shortLine && len(rest) <= maxWhole
}

// wording stands for the words of a text around its values, whatever their case and punctuation.
type wording struct {
	exact    key // without the numbers of the weightiest kind of value
	unitless key // without those values, and without any word for a unit that follows them
	words    key // without any value that has a unit, either
	count    int // of the words
}

func wordingOf(text string, values []value.Value) wording {
	var exact, unitless, words strings.Builder
	var w wording
	weightiest := weightiestKind(values)
	number, _ := cutNumbering(text)
	at := len(number)
	addWords := func(to int) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(text[at:to]), func(r rune) bool { return !value.IsWordRune(r) }) {
			exact.WriteString(word + " ")
			if role := value.RoleOf(word); at == len(number) || role != value.Unit && role != value.Period {
				unitless.WriteString(word + " ")
				words.WriteString(word + " ")
				w.count++
			}
		}
	}
	for _, v := range values {
		addWords(v.From)
		meaning := value.Meaning(text[v.From:v.To])
		if v.Kind == weightiest {
			exact.WriteString("#" + strings.TrimLeft(meaning, "-.:0123456789") + " ")
		} else {
			exact.WriteString(meaning + " ")
			unitless.WriteString(meaning + " ")
			if v.Kind == value.Number { // as a rule part of a name: "Fibre 100"
				words.WriteString(meaning + " ")
			}
		}
		at = v.To
	}
	addWords(len(text))
	w.exact, w.unitless, w.words = keyOf(exact.String()), keyOf(unitless.String()), keyOf(words.String())
	return w
}

func weightiestKind(values []value.Value) value.Kind {
	kind := value.Number
	for _, v := range values {
		kind = min(kind, v.Kind)
	}
	return kind
}

func hasWord(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }

// withoutValues returns the words of a short text around its values of the given kinds, or of any.
func withoutValues(text string, kinds ...value.Kind) string {
	var out strings.Builder
	at := 0
	for _, v := range value.Find(text) {
		if kinds == nil || slices.Contains(kinds, v.Kind) {
			out.WriteString(text[at:v.From])
			at = v.To
		}
	}
	return strings.Join(strings.Fields(out.String()+text[at:]), " ")
}
