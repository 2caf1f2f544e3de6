package extract

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// renderer writes the boxes of a page as lines.
type renderer struct {
	*page
	out lines
	// base is set where link targets are compared.
	base *url.URL
	// omit, if set, is told of each box that is left out.
	omit func(i int32)
	// skipRescued leaves out what was rescued from furniture, for showing the furniture itself.
	skipRescued bool
	// How many of each kind of element are open.
	inPre, inControl, inItem int
	// notes are lines that follow the current block.
	notes []string
}

// root writes box i as lines of its own, with the looks that it inherits, and whatever was marked on it.
func (r *renderer) root(i int32) {
	r.out.struck = r.within(i, func(b *box) bool { return b.names&nameStruck != 0 })
	if r.inPre = 0; r.within(i, func(b *box) bool { return keepsLines(b.node) }) {
		r.inPre = 1
	}
	r.show(i)
	r.endBlock()
}

func (r *renderer) inside(i int32) {
	previous := int32(-1)
	for child := i + 1; child < r.boxes[i].end; child = r.boxes[child].end {
		if previous >= 0 && r.standApart(previous, child) {
			r.out.space = true
		}
		r.box(child)
		previous = child
	}
}

func (r *renderer) box(i int32) {
	b := &r.boxes[i]
	if b.rescued && r.skipRescued {
		return
	}
	if b.why == kept {
		r.show(i)
		return
	}
	if r.omit != nil {
		r.omit(i)
	}
	if b.block {
		r.endBlock()
	}
	for j := i + 1; j < b.end && b.why != whyExcluded; j++ {
		if inner := &r.boxes[j]; inner.why == whyExcluded {
			j = inner.end - 1
		} else if inner.rescued {
			r.box(j)
			j = inner.end - 1
		}
	}
}

func (r *renderer) show(i int32) {
	b := &r.boxes[i]
	switch {
	case b.node.Type != html.TextNode:
	case r.inPre > 0 && r.out.inCell == 0:
		r.out.literal(b.node.Data)
		return
	default:
		r.out.text(b.node.Data)
		return
	}
	if b.block {
		r.endBlock()
	}
	struck := r.out.struck
	r.out.struck = struck || b.names&nameStruck != 0
	r.notePeriodPrices(b.node)
	switch {
	case b.names&nameRow != 0 && r.isDataRow(i):
		r.row(i)
	case b.names&(nameRaised|nameCents) != 0 && !b.block, b.node.DataAtom == atom.Sub:
		r.shifted(i)
	default:
		r.element(i)
	}
	r.out.struck = struck
	if b.block {
		r.endBlock()
	}
}

func (r *renderer) element(i int32) {
	b := &r.boxes[i]
	n := b.node
	if address, ok := revealAddress(attribute(n, "data-cfemail")); ok {
		r.out.text(address)
		return
	}
	switch n.DataAtom {
	case atom.Br:
		r.out.endLine()
	case atom.Li:
		r.item(i)
	case atom.Input:
		r.input(n)
	case atom.A, atom.Button:
		r.control(i)
	case atom.Option, atom.Optgroup, atom.Meter, atom.Progress:
		r.labelled(i)
	default:
		if keepsLines(n) {
			r.inPre++
			r.inside(i)
			r.inPre--
			return
		}
		if b.chars == 0 && r.icon(i) {
			return
		}
		r.markedState(b)
		r.inside(i)
	}
}

func (r *renderer) endBlock() {
	r.out.endLine()
	if r.out.inCell > 0 {
		return
	}
	for _, note := range r.notes {
		r.out.text(note)
		r.out.endLine()
	}
	r.notes = r.notes[:0]
}

func keepsLines(n *html.Node) bool {
	return n.DataAtom == atom.Pre || n.DataAtom == atom.Listing || n.DataAtom == atom.Xmp || n.DataAtom == atom.Plaintext
}

// standApart reports whether two neighbours with no space between them are laid out as two things, like the
// spans of a price row. Glued together, "1" and "25" would read like "12" and "5". In running text markup splits
// words at random, and they stay whole.
func (r *renderer) standApart(left, right int32) bool {
	a, b := &r.boxes[left], &r.boxes[right]
	if a.node.Type != html.ElementNode || b.node.Type != html.ElementNode || b.block || b.chars == 0 || r.out.space || r.inPre > 0 {
		return false
	}
	if a.node.DataAtom == atom.A && b.node.DataAtom == atom.A {
		return attribute(a.node, "href") != attribute(b.node, "href")
	}
	if b.names&(nameRaised|nameCents) != 0 || b.node.DataAtom == atom.Sub || !isAlphanumeric(r.out.last()) {
		return false
	}
	switch r.boxes[a.parent].node.DataAtom {
	case atom.Div, atom.Li, atom.A, atom.Button, atom.Label, atom.Dd, atom.Td:
	default:
		return false
	}
	first, _ := utf8.DecodeRuneInString(r.firstText(right))
	classA, classB := attribute(a.node, "class"), attribute(b.node, "class")
	numbers := a.holds&b.holds&hasDigit != 0 && a.node.DataAtom == b.node.DataAtom && classA != ""
	return isAlphanumeric(first) && (numbers || classA != classB && classA != "" && classB != "")
}

// firstText returns the first piece of text in box i that is not blank, without the spaces around it.
func (p *page) firstText(i int32) string {
	for j := i; j < p.boxes[i].end; j++ {
		if b := &p.boxes[j]; b.node.Type == html.TextNode && b.chars > 0 {
			return strings.TrimSpace(b.node.Data)
		}
	}
	return ""
}
