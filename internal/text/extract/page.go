package extract

import (
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// page is a parsed HTML document as a list of boxes in document order, so that a subtree is a range of the list.
// Box 0 is the document.
type page struct {
	boxes []box
	depth int32 // of the deepest element
	// What the first title, base, refresh tag and frame say.
	title, base, refresh, frame string
	scripted                    bool
	// styles holds the rules of the page's style sheets that strike text out.
	styles []byte

	trimmed, text []byte // room to work in
	classes       map[string]name
}

// box is an element or a piece of text, with the measures of all that is in it.
type box struct {
	node        *html.Node
	parent, end int32 // end is the first box that is not inside this one

	chars  int32 // of text, spaces aside
	linked int32 // the chars inside links and controls
	prose  int32 // the chars in blocks of some length, outside links
	weight int32 // the prose that is not in chrome
	run    int32 // of a block: the chars that flow directly in it, outside links
	links  int32
	number int32 // of a list item
	holds  content
	names  name
	block  bool

	why     reason // for leaving it out
	rescued bool   // it is read although it lies in furniture
}

// content is a set of things that a box holds.
type content uint32

const (
	hasDigit    content = 1 << iota
	hasCurrency         // a currency's sign, perhaps with no amount
	hasPrice
	hasTitle // an h1 that is no link
	hasHeading
	hasMain
	hasTable
	hasField // something to type into
	hasPassword
	hasCopyright
	hasDocument // a link to a file such as a PDF
	hasOffer    // something that is named as one
	hasButton
	hasLink
	hasAddress // a link to another page
	hasCode
	hasTeaser // a link around a heading
	hasChoice // a checkbox
)

// proseChars is the length from which a block counts as prose and not as a label.
const proseChars = 70

var pages = sync.Pool{New: func() any { return &page{classes: map[string]name{}} }}

// release gives the page's memory to a later read.
func (p *page) release() {
	const worthKeeping = 4 << 20
	if p == nil || cap(p.trimmed)+cap(p.text) > worthKeeping || cap(p.boxes) > worthKeeping/64 {
		return
	}
	clear(p.boxes)
	clear(p.classes)
	*p = page{boxes: p.boxes[:0], trimmed: p.trimmed[:0], text: p.text[:0], classes: p.classes}
	pages.Put(p)
}

// add appends the boxes of n, and returns how much of its text, links aside, belongs to the block around it.
func (p *page) add(n *html.Node, parent, depth int32, inLink bool) (run int32) {
	i := int32(len(p.boxes))
	p.boxes = append(p.boxes, box{node: n, parent: parent})
	b := &p.boxes[i]
	if n.Type == html.TextNode {
		b.chars, b.holds = measure(n.Data)
		if inLink {
			b.linked = b.chars
		}
		run = b.chars - b.linked
	} else {
		p.depth = max(p.depth, depth)
		inLink = p.describe(b, inLink) || inLink
		for child := n.FirstChild; child != nil && !isOpaque(n); child = child.NextSibling {
			if child.Type == html.TextNode || child.Type == html.ElementNode {
				run += p.add(child, i, depth+1, inLink)
			}
		}
		b = &p.boxes[i]
	}
	b.end = int32(len(p.boxes))
	if b.holds&(hasDigit|hasCurrency) == hasDigit|hasCurrency && b.chars < proseChars {
		b.holds |= hasPrice
	}
	if b.names&nameFormer != 0 && b.chars <= proseChars/2 {
		b.names |= nameStruck
	}
	if b.block {
		if run >= proseChars {
			b.prose += run
		}
		b.run, run = run, 0
	}
	switch n.DataAtom {
	case atom.H1:
		if b.linked < b.chars {
			b.holds |= hasTitle
		}
	case atom.Ol:
		p.numberItems(i)
	}
	if i > 0 {
		outer := &p.boxes[parent]
		outer.chars += b.chars
		outer.linked += b.linked
		outer.prose += b.prose
		outer.links += b.links
		outer.holds |= b.holds
	}
	return run
}

// describe notes what an element is in itself, and reports whether it is a link or control.
func (p *page) describe(b *box, inLink bool) (link bool) {
	n := b.node
	b.block, b.names = isBlock(n.DataAtom), p.namesOf(n)
	if b.names&nameMain != 0 {
		b.holds |= hasMain
	}
	if b.names&nameOffer != 0 {
		b.holds |= hasOffer
	}
	if b.names&nameRow != 0 {
		b.block = true
		b.holds |= hasTable
	}
	if isHeading(n) {
		if b.holds |= hasHeading; inLink {
			b.holds |= hasTeaser
		}
	}
	switch n.DataAtom {
	case atom.A:
		href := attribute(n, "href")
		if link = href != ""; link {
			b.holds |= hasLink
		}
		if link && href[0] != '#' {
			b.holds |= hasAddress
		}
		if isDocumentLink(href) {
			b.holds |= hasDocument
		}
	case atom.Button:
		b.holds |= hasButton
		link = true
	case atom.Select:
		link = true
	case atom.Pre:
		b.holds |= hasCode
	case atom.Input, atom.Textarea:
		switch strings.ToLower(attribute(n, "type")) {
		case "password":
			b.holds |= hasField | hasPassword
		case "checkbox":
			b.holds |= hasChoice
		case "", "text", "email", "search", "tel":
			b.holds |= hasField
		}
	default:
		p.noteHead(n)
	}
	if link && !inLink {
		b.links = 1
	}
	return link
}

// noteHead keeps what an element says of the whole page.
func (p *page) noteHead(n *html.Node) {
	switch n.DataAtom {
	case atom.Title:
		if p.title == "" {
			p.title = oneLine(textOf(n))
		}
	case atom.Base:
		if p.base == "" {
			p.base = attribute(n, "href")
		}
	case atom.Meta:
		if p.refresh == "" && strings.EqualFold(attribute(n, "http-equiv"), "refresh") {
			p.refresh = attribute(n, "content")
		}
	case atom.Iframe, atom.Frame:
		if p.frame == "" {
			p.frame = attribute(n, "src")
		}
	case atom.Script:
		p.scripted = true
	case atom.Style:
		p.styles = append(p.styles, strikingRules([]byte(textOf(n)))...)
	}
}

// children calls yield with the index of each box directly inside box i.
func (p *page) children(i int32) func(yield func(int32) bool) {
	return func(yield func(int32) bool) {
		for child := i + 1; child < p.boxes[i].end; child = p.boxes[child].end {
			if !yield(child) {
				return
			}
		}
	}
}

func (p *page) contains(outer, inner int32) bool { return outer <= inner && inner < p.boxes[outer].end }

// within reports whether a box around box i passes the test.
func (p *page) within(i int32, test func(*box) bool) bool {
	for i > 0 {
		if i = p.boxes[i].parent; test(&p.boxes[i]) {
			return true
		}
	}
	return false
}

// wordsOf returns the text of box i as one line, furniture included.
func (p *page) wordsOf(i int32) string {
	var words strings.Builder
	for _, b := range p.boxes[i:p.boxes[i].end] {
		if b.node.Type == html.TextNode {
			words.WriteString(b.node.Data)
		} else if b.block || b.node.DataAtom == atom.Br {
			words.WriteByte(' ')
		}
	}
	return oneLine(words.String())
}
