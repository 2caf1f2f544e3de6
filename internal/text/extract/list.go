package extract

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// items calls yield with each item of list i, also those in a wrapper, but not those of a list inside it.
func (p *page) items(i int32) func(yield func(*box) bool) {
	return func(yield func(*box) bool) {
		for j := i + 1; j < p.boxes[i].end; j++ {
			b := &p.boxes[j]
			if b.node.DataAtom == atom.Li && !yield(b) {
				return
			}
			if b.node.DataAtom == atom.Li || isList(b.node) {
				j = b.end - 1
			}
		}
	}
}

func isList(n *html.Node) bool {
	return n.DataAtom == atom.Ol || n.DataAtom == atom.Ul || n.DataAtom == atom.Menu
}

// numberItems counts the items of the ordered list i as a browser does.
func (p *page) numberItems(i int32) {
	list := p.boxes[i].node
	number, step := int32(1), int32(1)
	if hasAttribute(list, "reversed") {
		number, step = 0, -1
		for range p.items(i) {
			number++
		}
	}
	number = integer(list, "start", number)
	for item := range p.items(i) {
		item.number = integer(item.node, "value", number)
		number = item.number + step
	}
}

func integer(n *html.Node, key string, otherwise int32) int32 {
	text := strings.TrimSpace(attribute(n, key))
	if text == "" {
		return otherwise
	}
	value, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return otherwise
	}
	return int32(value)
}

// item writes a list item, after its number if it has one: clauses refer to each other by these.
func (r *renderer) item(i int32) {
	b := &r.boxes[i]
	list := b.parent
	for list > 0 && !isList(r.boxes[list].node) {
		list = r.boxes[list].parent
	}
	outer, before := r.out.prefix, len(r.out.buf)
	if n := r.boxes[list].node; n.DataAtom == atom.Ol {
		r.out.prefix += formatNumber(int(b.number), numbering(b.node, numbering(n, "1")))
	}
	r.inItem++
	r.markedState(b)
	r.inside(i)
	r.inItem--
	if len(r.out.buf) == before {
		r.out.prefix = outer
	}
}

// numbering returns how a list or item numbers, as a value of the type attribute.
func numbering(n *html.Node, otherwise string) string {
	if _, style, ok := strings.Cut(strings.ToLower(attribute(n, "style")), "list-style"); ok {
		style, _, _ = strings.Cut(style, ";")
		for _, known := range [][2]string{
			{"lower-alpha", "a"}, {"lower-latin", "a"}, {"upper-alpha", "A"}, {"upper-latin", "A"},
			{"lower-roman", "i"}, {"upper-roman", "I"}, {"decimal", "1"},
		} {
			if strings.Contains(style, known[0]) {
				return known[1]
			}
		}
	}
	if kind := attribute(n, "type"); kind != "" {
		return kind
	}
	return otherwise
}

func formatNumber(number int, kind string) string {
	text := ""
	switch {
	case number > 0 && strings.EqualFold(kind, "a"):
		for ; number > 0; number = (number - 1) / 26 {
			text = string(rune('a'+(number-1)%26)) + text
		}
	case number > 0 && number < 4000 && strings.EqualFold(kind, "i"):
		numerals := []string{"m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"}
		for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
			text += strings.Repeat(numerals[i], number/value)
			number %= value
		}
	default:
		text = strconv.Itoa(number)
	}
	if kind == "A" || kind == "I" {
		text = strings.ToUpper(text)
	}
	return text + ". "
}
