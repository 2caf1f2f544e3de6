package extract

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"fineprint.example/fineprint/internal/record"
)

// loadPage parses and measures a page. The caller releases it.
func loadPage(ctx context.Context, body []byte, untrimmed bool) (*page, *record.Failure) {
	p := pages.Get().(*page)
	if !untrimmed {
		p.trimmed = trim(p.trimmed, body)
		body = p.trimmed
	}
	root, failure := parse(ctx, body)
	if failure != nil {
		return nil, failure
	}
	p.add(root, 0, 0, false)
	p.applyStyles()
	return p, nil
}

func (d *document) readHTML(ctx context.Context, resp *record.Response, rules *rules, opts Options) (failure *record.Failure) {
	d.HTML = true
	body := decode(resp, formatHTML)
	if d.page, failure = loadPage(ctx, body, rules.untrimmed); failure != nil {
		return failure
	}
	p := d.page
	d.Title = p.title
	if opts.Follow {
		d.Links = p.linkTargets(p.baseURL(resp.URL))
	}

	if opts.ListLinks {
		base := p.baseURL(resp.URL)
		for i := range p.boxes {
			href := attribute(p.boxes[i].node, "href")
			if target := resolve(base, href); p.boxes[i].node.Data == "a" && target != nil && strings.HasPrefix(target.Scheme, "http") {
				d.Hyperlinks = append(d.Hyperlinks, Link{URL: target.String(), Words: p.wordsOf(int32(i)), InText: true, Document: isDocumentLink(href)})
			}
		}
	}

	// Whether this is the page at all is judged on the whole of it, whatever the source's rules pick.
	p.markChrome(0)
	if failure := p.standIn(body, resp, opts); failure != nil {
		return failure
	}
	if failure := rules.checkType(d.media, opts); failure != nil {
		return failure
	}

	roots := p.matching(rules.selects)
	d.narrowed = len(roots) > 0
	if !d.narrowed && len(rules.selects) > 0 && !opts.SitePage {
		return cmp.Or(p.emptyShell(opts), p.selectMissing(opts))
	}
	if d.narrowed || opts.Rules.KeepChrome {
		p.unmark()
	}
	for _, root := range roots {
		if !opts.Rules.KeepChrome {
			p.markChrome(root)
		}
	}
	for _, i := range p.matching(rules.excludes) {
		p.boxes[i].why = whyExcluded
	}
	if !d.narrowed {
		roots = []int32{0}
	}
	d.write(roots, resp.URL, opts)
	return nil
}

// write fills in the text of the roots, and what was left out.
func (d *document) write(roots []int32, address string, opts Options) {
	p := d.page
	r := renderer{page: p, out: lines{buf: p.text[:0], markup: true}}
	if opts.Rules.Links {
		r.base = p.baseURL(address)
	}
	var margin strings.Builder
	r.omit = func(i int32) {
		text := p.furnitureText(i)
		if p.boxes[i].why != whyExcluded {
			margin.WriteString(text)
		}
		if opts.Explain {
			d.omit(p.boxes[i].why.String(), splitLines(text)...)
		}
	}
	excluded := func(b *box) bool { return b.why == whyExcluded }
	for _, root := range roots {
		if !excluded(&p.boxes[root]) && !p.within(root, excluded) {
			r.root(root)
		} else if opts.Explain {
			d.omit(whyExcluded.String(), splitLines(p.textOf(root))...)
		}
	}
	d.Text, p.text = r.out.String(), r.out.buf
	d.Margin = margin.String()
	if opts.Explain && d.narrowed {
		d.omit("outside select", splitLines(p.textOutside(roots))...)
	}
}

// textOf returns the lines of box i as it is marked now.
func (p *page) textOf(i int32) string {
	r := renderer{page: p, out: lines{markup: true}}
	r.root(i)
	return r.out.String()
}

// furnitureText returns the lines that leaving out box i loses.
func (p *page) furnitureText(i int32) string {
	r := renderer{page: p, out: lines{markup: true}, skipRescued: p.boxes[i].why != whyExcluded}
	r.root(i)
	return r.out.String()
}

// textOutside returns the lines of the page that lie in none of the roots.
func (p *page) textOutside(roots []int32) string {
	marks := make([]reason, len(roots))
	for n, root := range roots {
		marks[n], p.boxes[root].why = p.boxes[root].why, whyExcluded
	}
	text := p.textOf(0)
	for n, root := range roots {
		p.boxes[root].why = marks[n]
	}
	return text
}

// matching returns the outermost boxes that any of the selectors match, in the page's order.
func (p *page) matching(selectors []cascadia.Selector) []int32 {
	if len(selectors) == 0 {
		return nil
	}
	document := goquery.NewDocumentFromNode(p.boxes[0].node)
	matched := map[*html.Node]bool{}
	for _, selector := range selectors {
		for _, n := range document.FindMatcher(outermost{selector}).Nodes {
			matched[n] = true
		}
	}
	var found []int32
	for i := int32(0); int(i) < len(p.boxes); i++ {
		if matched[p.boxes[i].node] {
			found = append(found, i)
			i = p.boxes[i].end - 1
		}
	}
	return found
}

// outermost is a selector that does not look inside what it has matched.
type outermost struct{ cascadia.Selector }

func (o outermost) MatchAll(n *html.Node) []*html.Node { return o.collect(nil, n) }

func (o outermost) collect(found []*html.Node, n *html.Node) []*html.Node {
	if o.Match(n) {
		return append(found, n)
	}
	for child := range n.ChildNodes() {
		found = o.collect(found, child)
	}
	return found
}

func (p *page) selectMissing(opts Options) *record.Failure {
	failure := fail(record.ReasonSelectMissing, "Nothing on the page matches select %s.", quote(strings.Join(opts.Rules.Select, ", ")))
	failure.Hint = "Open the page in a browser; if it is still the right one, remove select to watch all of its text."
	if selector := p.contentSelector(); selector != "" && !slices.Contains(opts.Rules.Select, selector) {
		failure.Hint = "Open the page in a browser; if it is still the right one, its text is now under select = " + quote(selector) + "."
	}
	return failure
}

// omit records lines that were left out.
func (d *document) omit(why string, lines ...string) {
	if len(lines) == 0 {
		return
	}
	at := slices.IndexFunc(d.LeftOut, func(o Omission) bool { return o.Why == why })
	if at < 0 {
		at, d.LeftOut = len(d.LeftOut), append(d.LeftOut, Omission{Why: why})
	}
	d.LeftOut[at].Lines = append(d.LeftOut[at].Lines, lines...)
}
