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

// setConsentAside finds each request for consent, going outwards from the words on cookies in it.
func (p *page) setConsentAside(root *html.Box) {
	judged, unanswered := map[*html.Box]bool{root: true}, map[*html.Box]bool{}
	root.Walk(func(b *html.Box) bool {
		if b != root && p.size(b).controls == 0 && p.size(b.Parent).chars > maxBannerChars && b.Closest(p.isDialog) == nil {
			return false // the paragraphs of a long text, with no button near
		}
		if !b.IsText() || b.Chars == 0 || !containsAny(b.Node.Data, cookieWords) {
			return b.Place == html.InText
		}
		var request *html.Box
		for around := b.Parent; !judged[around] && p.size(around).mains == 0 && !around.Is(atom.Body); around = around.Parent {
			judged[around] = true
			named := p.isNamedAsRequest(around)
			if p.mayBeRequest(around, named) && (request != nil && named || request == nil && holdsAnswer(around, named, unanswered)) {
				request = around
			}
		}
		if request != nil && !p.isClause(request) {
			p.setAside(request, html.InConsent)
		}
		return false
	})
}

func (p *page) isNamedAsRequest(b *html.Box) bool {
	return p.isDialog(b) || containsAny(strings.ToLower(b.Attr("class")+b.Attr("id")), []string{"cookie", "consent", "gdpr"})
}

// mayBeRequest reports whether a box has the size of a request, and not that of a cookie policy.
func (p *page) mayBeRequest(b *html.Box, named bool) bool {
	own := p.size(b)
	if !b.Block || own.controls == 0 || !named && (own.chars > maxBannerChars || own.headings > 1) {
		return false
	}
	return p.isDialog(b) || b.First(isH1) == nil && (own.prose < longText || 2*own.prose <= p.size(p.root).prose)
}

// holdsAnswer looks for an answer in b, but not again in the named boxes that had none.
func holdsAnswer(b *html.Box, named bool, unanswered map[*html.Box]bool) (found bool) {
	b.Walk(func(inner *html.Box) bool {
		found = found || isAnswer(inner, named)
		return !found && !unanswered[inner]
	})
	unanswered[b] = named && !found
	return found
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
	if p.isDialog(b) {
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
