package extract

import (
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html/atom"
)

// minScraps is how many stray lines around the content make a select worth its risk, which is that a redesign
// makes the source unreadable.
const minScraps = 3

// contentSelector returns a selector for the page's content that a rebuild is unlikely to break, or "".
func (p *page) contentSelector() string {
	s := survey{page: p}
	s.findContent()
	for around := s.around(); around > 0 && p.boxes[around].node.DataAtom != atom.Body; around = p.boxes[around].parent {
		for _, selector := range selectorsOf(&p.boxes[around]) {
			if compiled, err := cascadia.Compile(selector); err == nil && slices.Equal(p.matching([]cascadia.Selector{compiled}), []int32{around}) {
				return selector
			}
		}
	}
	return ""
}

// selectorsOf returns the ways to name an element that a person chose and no tool made up, the most lasting first.
func selectorsOf(b *box) (selectors []string) {
	switch {
	case b.node.DataAtom == atom.Main, b.node.DataAtom == atom.Article:
		selectors = append(selectors, b.node.Data)
	case b.names&nameMain != 0:
		selectors = append(selectors, "[role=main]")
	}
	if id := attribute(b.node, "id"); isChosenName(id) {
		selectors = append(selectors, "#"+id)
	}
	for class := range strings.FieldsSeq(attribute(b.node, "class")) {
		if isChosenName(class) && containsAny(class, []string{"content", "main", "article", "terms", "legal", "policy", "pric"}) {
			selectors = append(selectors, "."+class)
		}
	}
	return selectors
}

// isChosenName reports whether an id or class is lower-case words, with no hash or counter in it.
func isChosenName(name string) bool {
	return len(name) >= 3 && isLetter(name[0]) && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-_") == "" && !strings.Contains(name, "__")
}

// helpfulSelector returns the selector of the page's main element, or "". Only that is proposed unasked: it is
// the page's own word on where its content is, and so where the next offer will be put. A page with dialogs keeps
// text of its own elsewhere.
func (p *page) helpfulSelector() string {
	selector := p.contentSelector()
	if selector != "main" && selector != "[role=main]" {
		return ""
	}
	for i := int32(0); int(i) < len(p.boxes); i++ {
		switch b := &p.boxes[i]; {
		case b.why != kept, b.names&nameMain != 0:
			i = b.end - 1
		case b.names&(nameDialog|nameFootnote|nameOffer) != 0 && b.chars > 0 && b.holds&hasMain == 0:
			return ""
		}
	}
	return selector
}

// losesOnlyScraps reports whether narrowing a text drops enough stray labels to be worth it, and nothing that
// could be a term: no sentence, and no number.
func losesOnlyScraps(whole, narrow string) bool {
	lost := onlyIn(whole, narrow)
	return len(lost) >= minScraps && !slices.ContainsFunc(lost, func(line string) bool {
		chars, holds := measure(line)
		return chars >= proseChars/2 || holds&hasDigit != 0 || strings.HasSuffix(line, ".") || strings.IndexAny(line, "*†‡") == 0
	})
}
