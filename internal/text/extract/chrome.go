package extract

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// reason says why a box is left out.
type reason uint8

const (
	kept reason = iota
	whyExcluded
	whyNavigation
	whyHeader
	whyFooter
	whySidebar
	whyCookies
	whyRelated
	whyForm
	whyStamp
	whyCopyright
)

func (r reason) String() string {
	return [...]string{
		"", "exclude", "navigation", "page header", "page footer", "sidebar", "cookie banner", "related links",
		"form or widget", "counter or stamp", "copyright line",
	}[r]
}

func (p *page) unmark() {
	for i := range p.boxes {
		p.boxes[i].why, p.boxes[i].rescued = kept, false
	}
}

// markChrome marks the furniture inside box root. It takes what the page declares as such first, then finds the
// content among the rest, and then judges what is left by its name, its shape and its place beside the content.
func (p *page) markChrome(root int32) {
	p.mark(root, func(i int32) reason { return p.landmark(i, root) })
	s := survey{page: p, root: root}
	s.findContent()
	p.mark(root, s.furniture)
}

// mark asks judge about each element inside root that is not left out yet, outermost first.
// Code and the values of a table are never asked about.
func (p *page) mark(root int32, judge func(int32) reason) {
	for i := root + 1; i < p.boxes[root].end; i++ {
		b := &p.boxes[i]
		if b.node.Type != html.ElementNode {
			continue
		}
		if b.why == kept {
			if b.why = judge(i); b.why != kept {
				p.rescue(i)
			}
		}
		if b.why != kept || b.node.DataAtom == atom.Pre || b.names&nameRow != 0 && p.isDataRow(i) && b.links <= cardLinks {
			i = b.end - 1
		}
	}
}

// landmark returns the kind of chrome that box i declares itself to be, or is as a cookie banner.
func (p *page) landmark(i, root int32) reason {
	b := &p.boxes[i]
	why := kept
	switch b.node.DataAtom {
	case atom.Nav:
		why = whyNavigation
	case atom.Search:
		why = whyForm
	case atom.Header:
		if p.belongsToPage(i) {
			why = whyHeader
		}
	case atom.Footer:
		if p.belongsToPage(i) {
			why = whyFooter
		}
	case atom.Aside:
		offers := b.holds&hasPrice != 0 && 2*b.linked < b.chars
		if !offers && !p.within(i, func(b *box) bool { return b.node.DataAtom == atom.Article || b.names&(nameMain|nameDialog) != 0 }) {
			why = whySidebar
		}
	}
	switch roleOf(b.node) {
	case "navigation":
		why = whyNavigation
	case "banner":
		why = whyHeader
	case "contentinfo":
		why = whyFooter
	case "search":
		why = whyForm
	}
	switch all := &p.boxes[root]; {
	case p.isCookieBanner(i, root):
		return whyCookies
	case why == whyNavigation && b.holds&hasPrice != 0 && (b.holds&hasAddress == 0 || p.within(i, isMain)):
		return kept // a choice of plans or billing periods
	case b.holds&hasMain != 0 && b.chars > b.linked, b.prose > 0 && b.prose == all.prose && 2*b.chars > all.chars && 2*b.linked < b.chars,
		b.prose > longText && 2*b.prose > all.prose:
		return kept // an end tag is missing, or the tag is misused: this is the page
	}
	return why
}

func isMain(b *box) bool { return b.names&nameMain != 0 }

// belongsToPage reports whether a header or footer is the page's own, and not that of a card or section.
func (p *page) belongsToPage(i int32) bool {
	if p.within(i, func(b *box) bool {
		switch b.node.DataAtom {
		case atom.Article, atom.Aside, atom.Nav, atom.Section, atom.Blockquote, atom.Figure, atom.Details, atom.Li:
			return true
		}
		return b.names&(nameMain|nameDialog) != 0 && b.chars < p.boxes[0].chars || b.node.DataAtom == atom.Main
	}) {
		return false
	}
	b := &p.boxes[i]
	host := &p.boxes[b.parent]
	for host.chars == b.chars && host != &p.boxes[0] {
		host = &p.boxes[host.parent]
	}
	if b.holds&hasCopyright != 0 || b.links > 2 || host.node.DataAtom == atom.Body || host == &p.boxes[0] {
		return true
	}
	rest := host.chars - host.linked - (b.chars - b.linked)
	return rest == 0 || 3*host.chars > 2*p.boxes[0].chars && (host.holds&hasPrice == 0 || host.chars > longText || b.links > 0)
}
