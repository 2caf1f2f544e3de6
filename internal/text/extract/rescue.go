package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// minSentence is the length from which words around a number say something, unlike "Basket 0,00 €".
const minSentence = 20

// priceWords mark a note such as "All prices include tax".
var priceWords = []string{" prices ", " preise ", " prix ", " precios ", " prezzi ", " preços ", " prijzen ", " ceny ", " priser "}

// rescue keeps the fine print that pages put into their furniture: footnotes, sentences and tables with a price,
// offers, dialogs, and the date under a title.
func (p *page) rescue(furniture int32) {
	outer := &p.boxes[furniture]
	if outer.why == whyCookies || outer.why == whyStamp || outer.why == whyCopyright {
		return
	}
	for i := furniture; i < outer.end; i++ {
		b := &p.boxes[i]
		if !b.block || b.chars == b.linked {
			continue
		}
		if p.isFinePrint(i, outer) {
			if i == furniture {
				b.why = kept
				return
			}
			b.rescued, i = true, b.end-1
		}
	}
}

func (p *page) isFinePrint(i int32, furniture *box) bool {
	b := &p.boxes[i]
	own := b.chars - b.linked
	switch {
	case own <= b.linked:
		return false
	case b.names&nameFootnote != 0, b.node.DataAtom == atom.Table && b.holds&hasPrice != 0, b.names&nameOffer != 0 && b.holds&hasDigit != 0:
		return true
	case b.names&nameDialog != 0 && b != furniture && b.holds&hasField == 0 && furniture.why != whyForm:
		return own >= minSentence && !p.isCookieBanner(i, 0)
	case !p.isParagraph(i):
		return false
	case b.holds&hasPrice != 0:
		underTitle := furniture.why == whyHeader && furniture.holds&hasTitle != 0 && furniture.links == 0 // no basket stands here
		return (own >= minSentence || underTitle) && b.holds&hasCopyright == 0
	case furniture.why == whyHeader && furniture.holds&hasTitle != 0 && b.holds&(hasDigit|hasCopyright) == hasDigit:
		return own >= minSentence || holdsYear(p.wordsOf(i))
	case furniture.why == whyForm:
		return b.prose > 0 && b.holds&hasDigit != 0
	case own < minSentence/2:
		return false
	case own >= minSentence && b.run > 0 && containsAny(plainWords(p.wordsOf(i)), priceWords):
		return true
	}
	first := i
	for p.boxes[first].node.Type != html.TextNode || p.boxes[first].chars == 0 {
		if first++; p.boxes[first].names&nameRaised != 0 && p.boxes[first].holds&hasDigit != 0 {
			return true
		}
	}
	return startsAsFootnote(p.firstText(i))
}

// startsAsFootnote reports whether a text opens with a sign such as *, or with a number such as 1), (1) or [1].
func startsAsFootnote(text string) bool {
	number := strings.TrimLeft(text, "([")
	rest := strings.TrimLeft(number, "0123456789")
	digits := len(number) - len(rest)
	isPhone := strings.IndexAny(strings.TrimLeft(rest, ")] "), "0123456789") == 0
	return strings.IndexAny(text, "*†‡¹²³⁴⁵⁶⁷⁸⁹※") == 0 || digits > 0 && digits <= 2 && strings.IndexAny(rest, ")]") == 0 && !isPhone
}

// isParagraph reports whether box i has no block with text inside it.
func (p *page) isParagraph(i int32) bool {
	for j := i + 1; j < p.boxes[i].end; j++ {
		if p.boxes[j].block && p.boxes[j].chars > 0 {
			return false
		}
	}
	return true
}
