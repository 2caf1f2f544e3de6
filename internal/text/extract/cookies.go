package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxBannerChars is the length past which a site's own words on cookies are a policy, even in a dialog.
const maxBannerChars = 800

var (
	cookieWords    = []string{"cookie", "traceur", "témoins", "ciasteczk", "çerez", "eväste", "sütik", "kakor", "куки", "クッキー", "쿠키"}
	consentAnswers = []string{
		"accept", "agree", "allow", "got it", "reject", "decline", "akzept", "zustimm", "einverstanden", "ablehnen",
		"refuser", "acept", "rechaz", "accett", "aceit", "akkoord", "akcept", "godkänn", "souhlas", "súhlas", "принять", "同意",
	}
)

// isCookieBanner tells a request for consent from a cookie policy, and from a bakery's list of cookies.
func (p *page) isCookieBanner(i, root int32) bool {
	b, all := &p.boxes[i], &p.boxes[root]
	if b.names&(nameConsent|nameDialog) == 0 || b.chars == 0 || b.holds&hasMain != 0 || !b.block ||
		2*b.chars > all.chars && (b.holds&hasTitle != 0 || b.chars == all.chars) {
		return false
	}
	named, floats, vendor := b.names&nameConsent != 0, b.names&(nameBanner|nameDialog) != 0, b.names&nameVendor != 0
	if !vendor && (b.chars > maxBannerChars || b.holds&hasPrice != 0) || !floats && b.holds&hasTable != 0 {
		return false
	}
	speaks, asks, paragraphs := false, false, 0
	for j := i; j < b.end; j++ {
		switch inner := &p.boxes[j]; {
		case inner.node.Type == html.TextNode && inner.chars > 0:
			words := strings.ToLower(inner.node.Data)
			speaks = speaks || containsAny(words, cookieWords)
			asks = asks || (inner.linked > 0 || floats && p.boxes[inner.parent].chars < proseChars/2 && b.holds&hasHeading == 0) &&
				inner.chars < proseChars/2 && (containsAny(words, consentAnswers) || plainWords(words) == " ok ")
		case inner.run >= proseChars:
			paragraphs++
		case inner.node.DataAtom == atom.Button:
			asks = asks || named && (floats || b.holds&hasHeading == 0)
		}
	}
	switch {
	case !vendor && b.holds&hasChoice != 0 && paragraphs > 1:
		return false // the site's own account of each kind of cookie that it sets
	case asks:
		return speaks || named && floats
	}
	// With nothing to click, it could as well be the "Cookie notice" section of a policy.
	return speaks && named && floats && (b.holds&hasHeading == 0 || vendor && b.links > 0) && b.holds&hasTable == 0 &&
		!p.within(i, func(b *box) bool { return b.names&nameMain != 0 || b.node.DataAtom == atom.Article })
}
