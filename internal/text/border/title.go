package border

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"fineprint.example/fineprint/internal/text/html"
	"fineprint.example/fineprint/internal/text/value"
)

// captionChars is the length up to which a box can be a title, a date or a banner.
const captionChars = 250

func isH1(b *html.Box) bool { return b.Is(atom.H1) && b.Chars > 0 }

// titles returns the page's first h1, and the title of its body: the first h1 in it, or else the last before it.
// Either may be nil, or lie in the page's header.
func (p *page) titles(body *html.Box) (first, title *html.Box) {
	p.root.Walk(func(b *html.Box) bool {
		if isH1(b) && b.Place == html.InText {
			first = cmp.Or(first, b)
			isCloser := b.Index < body.Index && !b.Contains(body) || body.Contains(b) && (title == nil || !body.Contains(title))
			if isCloser && !isLogo(b) {
				title = b
			}
		}
		return b.Chars > 0 && (b.Place == html.InText || b.Place == html.InHeader)
	})
	return first, title
}

// isLogo reports whether a heading is the site's name, which leads to its home page.
func isLogo(heading *html.Box) bool {
	isLink := func(b *html.Box) bool { return b.Role == html.Link }
	link := cmp.Or(heading.Closest(isLink), heading.First(isLink))
	if link == nil || link.Chars < heading.Chars || isInContent(heading) {
		return false
	}
	target, err := url.Parse(link.Attr("href"))
	return err != nil || len(target.Path) <= len("/en-us/") && target.Fragment == "" || strings.HasPrefix(target.Path, "/index.")
}

// titleBlock returns a title with what stands between it and its text, such as a date or a summary. In the page's
// header, that is what follows the title there.
func (p *page) titleBlock(title, body *html.Box) (parts []*html.Box) {
	isHeader := func(b *html.Box) bool { return b.Place == html.InHeader }
	header := title.Closest(isHeader)
	around := title.Closest(func(b *html.Box) bool { return b.Contains(body) })
	if body.Contains(title) {
		around = cmp.Or(header, title)
	}
	around.Walk(func(b *html.Box) bool {
		switch own := p.size(b); {
		case b == title:
			parts = append(parts, b)
		case b.Contains(title), b.Contains(body) && b != body:
			return true
		case b.Index < title.Index, b.Index >= body.Index && !body.Contains(title), b.Place != html.InText:
		case p.isMenu(b) && !isInContent(b) && (header != nil || !isWrittenBeside(b, title)):
		case header != nil && header.Contains(b) && (own.linked > own.unlinked() || own.fields > 0): // the header's own controls
		default:
			parts = append(parts, b)
		}
		return false
	})
	return parts
}

// isWrittenBeside reports whether b is a piece of a text, such as a list, in the container of its title.
func isWrittenBeside(b, title *html.Box) bool {
	return isFlow(b) && b.Parent == title.Parent && !b.Parent.Is(atom.Body)
}

// isCaption reports whether b is the title or the date of a text beside it. Many texts have no h1, or their date at
// the end.
func (p *page) isCaption(b, text *html.Box) bool {
	own := p.size(b)
	if own.chars > captionChars || own.linked > own.unlinked() || own.fields > 0 {
		return false
	}
	before, _ := neighbours(text)
	isByTitle := before != nil && before.Role == html.Heading && adjoins(b, before)
	return b == before && own.headings > 0 || (adjoins(b, text) || isByTitle || isInContent(b)) && statesDate(b)
}

// statesDate reports whether b has a date with its year. One with a weekday is taken for today's.
func statesDate(b *html.Box) bool {
	words := b.Words()
	isDay := func(v value.Value) bool { return v.Kind == value.Date && value.HoldsYear(words[v.From:v.To]) }
	isWeekday := func(word string) bool { return value.RoleOf(word) == value.Weekday }
	return slices.ContainsFunc(value.Find(words), isDay) && !slices.ContainsFunc(value.Tokens(words), isWeekday)
}
