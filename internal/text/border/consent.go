package border

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"fineprint.example/fineprint/internal/text/html"
	"fineprint.example/fineprint/internal/text/lines"
)

// maxBannerChars is the length past which words on cookies are a policy, unless their box is named as a request.
const maxBannerChars = 1200

// A request for consent is the one thing that is known by its words, since it comes in every shape and place.
var (
	cookieWords = []string{"ookie", "traceur", "témoins", "ciasteczk", "çerez", "eväste", "sütik", "kakor", "куки", "クッキー", "쿠키"}
	answers     = []string{
		"accept", "agree", "allow", "got it", " ok ", " okay ", "understand", "reject", "decline", "akzept", "zustimm", "einverstanden",
		"ablehnen", "refuser", "accord", "acept", "rechaz", "accett", "aceit", "akkoord", "akcept", "godkänn", "souhlas", "súhlas",
		"принять", "同意", "동의",
	}
)

// setConsentAside finds each request for consent from the words on cookies in it.
func (p *page) setConsentAside(root *html.Box) {
	judged := map[*html.Box]bool{root: true}
	root.Walk(func(b *html.Box) bool {
		if b != root && p.size(b).controls == 0 && p.size(b.Parent).chars > maxBannerChars && b.Closest(isDialog) == nil {
			return false // the paragraphs of a long text, with no button near
		}
		if !b.IsText() || b.Chars == 0 || !containsAny(b.Node.Data, cookieWords) {
			return b.Place == html.InText
		}
		var request *html.Box
		for around := b.Parent; !judged[around] && p.size(around).mains == 0 && !around.Is(atom.Body); around = around.Parent {
			judged[around] = true
			if p.asksForConsent(around, request != nil) {
				request = around
			}
		}
		if request != nil && !p.isClause(request) {
			p.setAside(request, html.InConsent)
		}
		return false
	})
}

// asksForConsent reports whether a box with words on cookies is a request, or the frame of one that lies in it.
func (p *page) asksForConsent(b *html.Box, holdsRequest bool) bool {
	named := isDialog(b) || containsAny(strings.ToLower(b.Attr("class")+b.Attr("id")), []string{"cookie", "consent", "gdpr"})
	switch own := p.size(b); {
	case !b.Block, !named && (holdsRequest || own.chars > maxBannerChars || own.headings > 1):
		return false
	case !isDialog(b) && (b.First(isH1) != nil || own.prose >= longText && 2*own.prose > p.size(p.root).prose):
		return false // a cookie policy
	}
	return b.First(func(b *html.Box) bool { return isAnswer(b, named) }) != nil
}

// isAnswer reports whether b is a button that gives or refuses consent. In a box that is named as a request, a link
// may be one.
func isAnswer(b *html.Box, linksCount bool) bool {
	const maxChars = 40
	isButton := b.Role == html.Button || b.Is(atom.A) && (linksCount || b.Role != html.Link || len(b.Attr("href")) == 1)
	return isButton && b.Chars <= maxChars && containsAny(lines.Words(b.Words()+b.Attr("value")), answers)
}

// isClause reports whether a box on cookies is a part of a policy, for all its buttons: it has a table, stands among
// the paragraphs, or has a heading of its own and goes on from the text before it.
func (p *page) isClause(b *html.Box) bool {
	if isDialog(b) {
		return false
	}
	if p.standsAmongParagraphs(b) || isInContent(b) && b.First((*html.Box).IsDataRow) != nil {
		return true
	}
	before, after := neighbours(b)
	if before == nil || p.size(b).headings == 0 || b.Parent.Is(atom.Body) {
		return false
	}
	return isFlow(before) || isInContent(b) && (b.Is(atom.Section) || after != nil && p.readsLikeText(before) && p.readsLikeText(after))
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
