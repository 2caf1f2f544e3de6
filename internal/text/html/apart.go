package html

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"fineprint.example/fineprint/internal/text/lines"
	"fineprint.example/fineprint/internal/text/value"
)

// standApart reports whether two neighbours with no space between them are shown as two things, like the spans of a
// price row. Glued together, "1" and "25" would read like "12" and "5". But editors split the words and numbers of
// running text at random, and those stay whole.
func (w *writer) standApart(left, right *Box) bool {
	last := w.out.Last()
	if last == 0 || right.Block || right.Chars == 0 || w.inPre > 0 || left.IsText() && right.IsText() ||
		(left.looks|right.looks)&raised != 0 || right.looks&cents != 0 || right.Is(atom.Sub) {
		return false
	}
	if left.Is(atom.A) && right.Is(atom.A) {
		return left.Attr("href") != right.Attr("href")
	}
	if !lines.IsAlphanumeric(last) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(right.firstText())
	if unicode.IsDigit(last) && unicode.IsDigit(first) {
		return value.HoldsPrice(w.out.LastWord()) || !isRunningText(left, right)
	}
	return lines.IsAlphanumeric(first) && areUnlikeLabels(left, right)
}

// isRunningText reports whether two neighbours are pieces of a sentence: one of them is bare text with words in it,
// or they lie in a paragraph or heading that is longer than two values.
func isRunningText(left, right *Box) bool {
	const minChars = 20
	if left.IsText() && hasLetter(left.Node.Data) || right.IsText() && hasLetter(right.Node.Data) {
		return true
	}
	block := left.Closest(func(b *Box) bool { return b.Block })
	return block != nil && block.Chars >= minChars && (block.Is(atom.P) || block.Role == Heading)
}

// areUnlikeLabels reports whether two elements have different classes, in a parent that lays things out.
func areUnlikeLabels(left, right *Box) bool {
	a, b := left.Attr("class"), right.Attr("class")
	return a != b && a != "" && b != "" && left.Parent.Is(atom.Div, atom.Li, atom.A, atom.Button, atom.Label, atom.Dd, atom.Td)
}

func hasLetter(text string) bool {
	for _, r := range text {
		if unicode.IsLetter(r) {
			return true
		}
	}
	return false
}
