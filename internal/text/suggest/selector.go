package suggest

import (
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html/atom"

	"fineprint.example/fineprint/internal/text/html"
)

// Selector returns a selector for a page's text that a rebuild is unlikely to break, or "". The page has its
// border drawn.
func Selector(page *html.Page) string {
	for around := aroundText(page); around.Parent != nil && !around.Is(atom.Body); around = around.Parent {
		for _, selector := range selectorsOf(around) {
			if compiled, err := cascadia.Compile(selector); err == nil && slices.Equal(page.Find(compiled), []*html.Box{around}) {
				return selector
			}
		}
	}
	return ""
}

// aroundText returns the smallest box that holds all of the text.
func aroundText(page *html.Page) *html.Box {
	var around *html.Box
	page.Root().Walk(func(b *html.Box) bool {
		if b.IsText() && b.Chars > 0 && b.Place == html.InText {
			if around == nil {
				around = b.Parent
			}
			around = around.Closest(func(outer *html.Box) bool { return outer.Contains(b) })
		}
		return b.Place == html.InText
	})
	if around == nil {
		return page.Root()
	}
	return around
}

// selectorsOf returns the ways to name an element that a person chose and no tool made up, the most lasting first.
func selectorsOf(b *html.Box) (selectors []string) {
	switch {
	case b.Is(atom.Main, atom.Article):
		selectors = append(selectors, b.Node.Data)
	case b.Role == html.Main:
		selectors = append(selectors, "[role=main]")
	}
	if id := b.Attr("id"); isChosenName(id) {
		selectors = append(selectors, "#"+id)
	}
	for class := range strings.FieldsSeq(b.Attr("class")) {
		namesText := func(word string) bool { return strings.Contains(class, word) }
		if isChosenName(class) && slices.ContainsFunc([]string{"content", "main", "article", "terms", "legal", "policy", "pric"}, namesText) {
			selectors = append(selectors, "."+class)
		}
	}
	return selectors
}

// isChosenName reports whether an id or class is lower-case words, with no hash or counter in it.
func isChosenName(name string) bool {
	return len(name) >= 3 && name[0] >= 'a' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-_") == "" && !strings.Contains(name, "__")
}
