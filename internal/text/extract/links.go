package extract

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// baseURL returns the address that the page's links are relative to.
func (p *page) baseURL(address string) *url.URL {
	base, err := url.Parse(address)
	if err != nil {
		base = &url.URL{}
	}
	if stated := resolve(base, p.base); stated != nil {
		return stated
	}
	return base
}

// resolve returns the absolute form of a link, or nil.
func resolve(base *url.URL, href string) *url.URL {
	href = strings.Map(func(r rune) rune {
		if r == '\n' || r == '\r' || r == '\t' {
			return -1
		}
		return r
	}, strings.TrimSpace(href))
	target, err := base.Parse(href)
	if href == "" || err != nil {
		return nil
	}
	return target
}

// linkTargets returns each web address that the page links to, once, in the page's order.
func (p *page) linkTargets(base *url.URL) []string {
	var targets []string
	seen := map[string]bool{}
	for i := range p.boxes {
		href := ""
		switch n := p.boxes[i].node; n.DataAtom {
		case atom.A, atom.Area:
			href = attribute(n, "href")
		case atom.Frame:
			href = attribute(n, "src")
		}
		if href == "" {
			continue
		}
		if target := resolve(base, href); target != nil && (target.Scheme == "http" || target.Scheme == "https") {
			if address := target.String(); !seen[address] {
				seen[address], targets = true, append(targets, address)
			}
		}
	}
	return targets
}

// comparedTarget returns a link's target as the links key compares it: absolute, and without the parameters that
// only count clicks. It is empty for a link that leads nowhere else.
func comparedTarget(base *url.URL, href string) string {
	href = strings.TrimSpace(href)
	if _, scrambled, ok := strings.Cut(href, "/cdn-cgi/l/email-protection"); ok {
		if address, ok := revealAddress(strings.TrimPrefix(scrambled, "#")); ok {
			return "mailto:" + address
		}
		return ""
	}
	if strings.HasPrefix(href, "#") || hasPrefixFold(href, "javascript:") {
		return ""
	}
	target := resolve(base, href)
	if target == nil {
		return href
	}
	target.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(target.RawQuery, "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return strings.HasPrefix(key, "utm_") || key == "gclid" || key == "fbclid" || key == "_ga" || key == "_gl"
	}), "&")
	return target.String()
}

func isDocumentLink(href string) bool {
	href, _, _ = strings.Cut(href, "?")
	switch extension := href[max(0, len(href)-4):]; strings.ToLower(extension) {
	case ".pdf", ".csv", ".xls", "xlsx", ".doc", "docx":
		return true
	}
	return false
}
