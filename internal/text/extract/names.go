package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// name is a set of things that an element calls itself by its tag, role, class, id or style. A name is a hint:
// a restaurant's "menu" and a card's "footer" are content, so chrome.go asks for more before it drops anything.
type name uint32

const (
	nameMain name = 1 << iota
	nameRow
	nameCell
	nameDialog
	nameStruck
	nameFormer // struck out if it is short enough to be a value
	nameRaised
	nameCents
	nameIcon
	nameTick
	nameCross
	nameFootnote
	nameOffer

	nameMenu
	nameHeader
	nameFooter
	nameSidebar
	nameRelated
	nameSocial
	nameConsent
	nameBanner
	nameWidget
	nameFeedback
	nameVendor // of a consent tool
	nameLanguage
	nameCounter
	nameSkip

	// Words that mean something only beside another.
	namePrice
	nameOld
)

func (p *page) namesOf(n *html.Node) (names name) {
	switch n.DataAtom {
	case atom.Main:
		names = nameMain
	case atom.Tr:
		names = nameRow
	case atom.Td, atom.Th:
		names = nameCell
	case atom.Dialog:
		names = nameDialog
	case atom.S, atom.Del, atom.Strike:
		names = nameStruck
	case atom.Sup:
		names = nameRaised
	case atom.Html, atom.Body: // their classes tell the state of the page, such as "menu-closed"
		return 0
	}
	for i := range n.Attr {
		switch value := n.Attr[i].Val; n.Attr[i].Key {
		case "class":
			inClass, known := p.classes[value]
			if !known {
				inClass = namesInClass(value)
				p.classes[value] = inClass
			}
			names |= inClass
		case "id":
			if inID := namesInClass(value) &^ (nameStruck | nameFormer | nameRaised | nameCents | nameTick | nameCross); inID != 0 && !isHeadingSlug(n, value) {
				names |= inID
			}
		case "data-icon":
			names |= namesInClass(value)&(nameTick|nameCross) | nameIcon
		case "role":
			names |= nameOfRole(roleOf(n))
		case "style":
			names |= namesInStyle(value)
		}
	}
	return names
}

// isHeadingSlug reports whether an id is made from the words of a heading, which tell the subject of a section
// and not what kind of thing it is.
func isHeadingSlug(n *html.Node, id string) bool {
	const reach = 8
	visited := 0
	for inner := range n.Descendants() {
		if inner.Type == html.ElementNode {
			visited++
		}
		if visited > reach || inner.Type == html.ElementNode && isOpaque(inner) {
			break
		}
		if inner.Type == html.TextNode && strings.TrimSpace(inner.Data) != "" {
			letters := func(s string) string {
				return strings.Join(strings.Fields(strings.Trim(plainWords(s), " 0123456789")), "")
			}
			return letters(inner.Data) == letters(id)
		}
	}
	return false
}

func roleOf(n *html.Node) string {
	role, _, _ := strings.Cut(strings.TrimSpace(attribute(n, "role")), " ")
	return strings.ToLower(role)
}

func nameOfRole(role string) name {
	switch role {
	case "main":
		return nameMain
	case "row":
		return nameRow
	case "cell", "gridcell", "columnheader", "rowheader":
		return nameCell
	case "dialog", "alertdialog":
		return nameDialog
	case "deletion":
		return nameStruck
	case "superscript":
		return nameRaised
	case "img":
		return nameIcon
	case "menu", "menubar":
		return nameMenu
	case "complementary":
		return nameSidebar
	case "doc-footnote", "doc-endnotes":
		return nameFootnote
	}
	return 0
}

func namesInStyle(style string) (names name) {
	for declaration := range strings.SplitSeq(style, ";") {
		property, value, _ := strings.Cut(strings.TrimSpace(declaration), ":")
		switch {
		case hasPrefixFold(property, "text-decoration") && strings.Contains(strings.ToLower(value), "line-through"):
			names |= nameStruck
		case hasPrefixFold(property, "vertical-align") && hasPrefixFold(strings.TrimSpace(value), "super"):
			names |= nameRaised
		}
	}
	return names
}

// namesInClass reads each class as words: "siteFooter__links" is "site", "footer" and "links".
func namesInClass(classes string) (names name) {
	for class := range strings.FieldsSeq(classes) {
		if strings.ContainsAny(class, ":[") { // a utility that applies only at times, such as "hover:line-through"
			continue
		}
		if names |= namesInWords(class); class == "line-through" || strings.HasSuffix(class, "-line-through") {
			names |= nameStruck
		}
	}
	return names
}

func namesInWords(class string) (names name) {
	var buf [24]byte
	for i := 0; i < len(class); {
		word := buf[:0]
		for ; i < len(class) && isLetter(class[i]); i++ {
			if len(word) > 0 && class[i] < 'a' && class[i-1] >= 'a' {
				break
			}
			if len(word) < len(buf) {
				word = append(word, class[i]|0x20)
			}
		}
		switch string(word) {
		case "":
			i++
		case "has", "with", "no", "not", "without": // what follows is somewhere else, or nowhere
			return names
		default:
			names |= nameOfWord(word)
		}
	}
	if names&(namePrice|nameOld) == namePrice|nameOld {
		names |= nameFormer
	}
	return names
}

func nameOfWord(word []byte) name {
	switch string(word) {
	case "modal", "dialog", "popup", "popover", "tooltip", "lightbox":
		return nameDialog
	case "strike", "striked", "struck", "crossed", "streichpreis", "tachado", "oldprice":
		return nameFormer
	case "strikethrough", "strikeout", "linethrough", "durchgestrichen":
		return nameStruck
	case "sup", "superscript":
		return nameRaised
	case "cents", "cent", "decimal", "decimals", "fraction", "super":
		return nameCents
	case "icon", "icons", "ico", "fa", "fas", "far", "bi", "glyphicon", "lucide", "mdi", "octicon", "dashicons":
		return nameIcon
	case "check", "checkmark", "tick", "yes", "included", "available":
		return nameTick
	case "cross", "times", "xmark", "excluded", "unavailable":
		return nameCross
	case "footnote", "footnotes", "fineprint", "smallprint", "fussnote", "fussnoten":
		return nameFootnote
	case "offer", "offers", "promo", "promotion", "deal", "deals", "plan", "plans", "pricing", "tariff", "tarif", "feature":
		return nameOffer
	case "price", "prices", "preis", "prix", "precio":
		return namePrice
	case "old", "was", "former", "previous", "original", "compare":
		return nameOld
	case "nav", "navbar", "navigation", "navi", "menu", "menubar", "megamenu", "submenu", "subnav", "topnav", "sidenav",
		"breadcrumb", "breadcrumbs", "pagination", "pager", "toc", "offcanvas":
		return nameMenu
	case "header", "masthead", "topbar":
		return nameHeader
	case "footer", "colophon", "copyright":
		return nameFooter
	case "sidebar":
		return nameSidebar
	case "related", "recent", "recommended", "recommendations", "trending", "popular", "latest":
		return nameRelated
	case "share", "sharing", "social", "socials":
		return nameSocial
	case "cookie", "cookies", "consent", "gdpr", "cli", "cc":
		return nameConsent
	case "onetrust", "cookiebot", "didomi", "usercentrics", "cmplz", "cky", "osano", "truste", "tarteaucitron", "axeptio",
		"borlabs", "klaro":
		return nameConsent | nameBanner | nameVendor
	case "cookiebanner", "cookiebar", "cookieconsent", "cookienotice":
		return nameConsent | nameBanner
	case "banner", "bar", "notice", "notification", "overlay", "window", "alert":
		return nameBanner
	case "newsletter", "chat", "chatbot", "livechat", "search", "login", "signin", "signup", "password", "rating":
		return nameWidget
	case "feedback", "votes", "helpful":
		return nameFeedback
	case "lang", "language", "languages", "locale", "locales":
		return nameLanguage
	case "visitors", "visitor", "hitcounter", "host", "hostname", "build":
		return nameCounter
	case "skip", "skiplink":
		return nameSkip
	}
	return 0
}
