package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// control writes a link or button, and the link's target where targets are compared.
func (r *renderer) control(i int32) {
	b := &r.boxes[i]
	button := b.node.DataAtom == atom.Button
	r.out.space = r.out.space || button
	if button || b.links > 0 {
		r.inControl++
		defer func() { r.inControl-- }()
	}
	r.inside(i)
	r.out.space = r.out.space || button
	if r.base != nil && !button {
		if target := comparedTarget(r.base, attribute(b.node, "href")); target != "" {
			r.out.space = true
			r.out.text("<" + target + ">")
		}
	}
}

// labelled writes an element that may show an attribute in place of text.
func (r *renderer) labelled(i int32) {
	b := &r.boxes[i]
	if b.chars == 0 || b.node.DataAtom == atom.Optgroup {
		label := attribute(b.node, "label")
		if !b.block {
			label = attribute(b.node, "value")
		}
		r.out.word(label)
	}
	r.inside(i)
}

// input writes the value that a field shows. Hidden fields and tokens differ with every reply, and stay out.
func (r *renderer) input(n *html.Node) {
	value := attribute(n, "value")
	switch strings.ToLower(attribute(n, "type")) {
	case "hidden", "password", "file", "color", "search":
	case "checkbox", "radio":
		if r.out.inCell == 0 && !hasAttribute(n, "disabled") { // a choice of the visitor's, not a statement
			return
		}
		if hasAttribute(n, "checked") {
			r.out.word("[x]")
		} else {
			r.out.word("[ ]")
		}
	case "image":
		r.out.word(attribute(n, "alt"))
	default:
		if value != "" && !isToken(value) {
			r.out.word(value)
		}
	}
}

// isToken reports whether a word is a machine's: a time stamp, a hash or an id.
func isToken(word string) bool {
	digits, switches := 0, 0
	for i := range len(word) {
		c := word[i]
		if !isDigit(c) && !isLetter(c) && !strings.ContainsRune("-_+/=", rune(c)) {
			return false
		}
		if isDigit(c) {
			digits++
		}
		if i > 0 && (isDigit(c) && isLetter(word[i-1]) || isLetter(c) && isDigit(word[i-1])) {
			switches++
		}
	}
	return digits == len(word) && digits >= 10 || len(word) >= 16 && switches >= 4
}

// notePeriodPrices keeps the prices that a monthly-or-yearly switch would swap in from data attributes.
func (r *renderer) notePeriodPrices(n *html.Node) {
	var prices []string
	for i := range n.Attr {
		if a := &n.Attr[i]; isPeriodPrice(a.Key) && len(a.Val) <= maxLabel && strings.ContainsAny(a.Val, "0123456789") && !isToken(strings.TrimSpace(a.Val)) {
			prices = append(prices, strings.TrimPrefix(a.Key, "data-")+": "+a.Val)
		}
	}
	if prices != nil {
		slices.SortFunc(prices, cmp.Compare)
		r.notes = append(r.notes, "["+strings.Join(prices, ", ")+"]")
	}
}

func isPeriodPrice(key string) bool {
	rest, ok := strings.CutPrefix(key, "data-")
	if !ok || strings.HasSuffix(rest, "id") {
		return false
	}
	for word := range strings.SplitSeq(rest, "-") {
		switch word {
		case "monthly", "quarterly", "yearly", "annual", "annually":
			return true
		case "month", "year":
			return strings.Contains(rest, "price")
		}
	}
	return false
}
