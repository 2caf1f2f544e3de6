package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"fineprint.example/fineprint/internal/record"
)

// A page that stands in for another says little. Past these lengths, a page is taken at its word whatever it
// speaks of or embeds.
const (
	maxNoticeChars = 1200
	// maxBareChars is the length up to which any words of the text count, and a headline as plain as "Error".
	maxBareChars = 300
)

// notice is a page short enough to stand in for another.
type notice struct {
	text string
	// headlines are the parts of its title, and its first headings or short first line.
	headlines []string
	// headed is set where it has a heading, and password where it asks for one.
	headed, password bool
	// unfilled is set where the place for an application is empty.
	unfilled bool
	// anchor is the source's. Words that it holds are expected on the page, and are no sign of anything.
	anchor string
}

// notice returns nil for a page that says too much to be one.
func (p *page) notice() *notice {
	n, chars := &notice{}, int32(0)
	var headings []string
	for i := int32(0); int(i) < len(p.boxes); i++ {
		switch b := &p.boxes[i]; {
		case b.why != kept:
			n.password = n.password || b.why == whyForm && b.holds&hasPassword != 0 && b.names&nameDialog == 0
			i = b.end - 1
		case b.end == i+1:
			n.password = n.password || b.holds&hasPassword != 0
			n.unfilled = n.unfilled || isMountPoint(b.node)
			if chars += b.chars; chars > maxNoticeChars {
				return nil
			}
		case b.node.DataAtom == atom.H1 && len(headings) < 2, b.node.DataAtom == atom.H2 && len(headings) == 0:
			headings = append(headings, p.wordsOf(i))
		}
	}
	n.text, n.headed = p.textOf(0), len(headings) > 0
	first, _, _ := strings.Cut(n.text, "\n")
	if !n.headed && len(first) <= maxLabel {
		headings = []string{first}
	}
	n.headlines = append(titleParts(p.title), headings...)
	return n
}

// isMountPoint reports whether an element is where the common frameworks put their application.
func isMountPoint(n *html.Node) bool {
	switch attribute(n, "id") {
	case "root", "app", "__next", "__nuxt", "___gatsby":
		return true
	}
	return n.Type == html.ElementNode && n.Data == "app-root"
}

// standIn returns why a page sent as a success is not the one that was asked for, or nil.
func (p *page) standIn(body []byte, resp *record.Response, opts Options) *record.Failure {
	n := p.notice()
	if n != nil {
		n.anchor = plainWords(opts.Anchor)
		if failure := n.wall(body); failure != nil {
			return failure
		}
	}
	if !resp.Rendered && isCutOff(body) {
		return fail(record.ReasonCutOff, "The page stops before its end.")
	}
	if n == nil {
		return nil
	}
	if target := refreshTarget(p.refresh); target != "" && len(n.text) <= maxBareChars {
		failure := fail(record.ReasonRedirectPage, "The page only sends its visitors on to another.")
		if address := resolve(p.baseURL(resp.URL), target); address != nil {
			failure.Hint = "If that is where the page went, set url = " + quote(address.String()) + "."
		}
		return failure
	}
	mayBeShell := p.scripted && !holdsPrice(n.text)
	unstarted := mayBeShell && !n.headed && !resp.Rendered
	// An application carries its words for a failed start in every reply, but not under a heading.
	if mayBeShell && n.says(scriptPhrases, true) != "" || unstarted && n.says(mishapPhrases, true) != "" {
		return scriptShell(opts)
	}
	if failure := n.failure(); failure != nil {
		return failure
	}
	if unstarted && n.unfilled && !slices.ContainsFunc(splitLines(n.text), func(line string) bool { return len(line) > 2*proseChars }) {
		return scriptShell(opts)
	}
	if n.text == "" && !opts.Rules.KeepChrome && p.boxes[0].chars == 0 {
		return p.emptyShell(opts)
	}
	return nil
}

// noticeInText recognises an error that a server sends as a line or two of plain text.
func noticeInText(text, anchor string) *record.Failure {
	first, rest, _ := strings.Cut(text, "\n")
	if len(text) > maxBareChars || strings.Count(rest, "\n") > 1 || !strings.Contains(first, " ") { // one word is a value
		return nil
	}
	n := notice{headlines: []string{first}, anchor: plainWords(anchor)}
	return n.failure()
}

func (n *notice) wall(body []byte) *record.Failure {
	if holdsPrice(n.text) && n.says(wallPhrases, false) == "" {
		return nil
	}
	if failure := vendorWall(body); failure != nil {
		return failure
	}
	if words := cmp.Or(n.says(wallPhrases, true), n.isCalled(wallHeadlines)); words != "" {
		return fail(record.ReasonBotWall, "A bot check came in place of the page: it says %s.", quote(words))
	}
	return nil
}

func (n *notice) failure() *record.Failure {
	if holdsPrice(n.text) && n.isCalled(errorHeadlines) == "" {
		return nil
	}
	if words := cmp.Or(n.says(maintenancePhrases, true), n.isCalled(maintenanceHeadlines)); words != "" {
		return fail(record.ReasonMaintenancePage, "A maintenance notice came in place of the page: it says %s.", quote(words))
	}
	if words := cmp.Or(n.says(errorPhrases, true), n.says(mishapPhrases, true), n.isCalled(errorHeadlines)); words != "" {
		return fail(record.ReasonErrorPage, "An error came in place of the page: it says %s.", quote(words))
	}
	if n.password && (len(n.text) < minDocumentChars || n.says(loginPhrases, false) != "") || n.says(loginDemands, true) != "" {
		return fail(record.ReasonLoginPage, "A login form came in place of the page.")
	}
	return nil
}

// says returns the first of the phrases that a headline holds, or, if bare is set, the text of a very short page.
// A headline that goes on much longer than the phrase only speaks of it.
func (n *notice) says(phrases []string, bare bool) string {
	places := make([]string, 0, len(n.headlines)+1)
	for _, headline := range n.headlines {
		if words := plainWords(headline); len(words) <= 100 && !containsAny(words, discussionWords) {
			places = append(places, words)
		}
	}
	if bare && len(n.text) <= maxBareChars && !containsAny(plainWords(n.text), discussionWords) {
		places = append(places, plainWords(n.text))
	}
	for _, phrase := range phrases {
		for _, place := range places {
			if holdsPhrase(place, phrase) && !holdsPhrase(n.anchor, phrase) {
				return phrase
			}
		}
	}
	return ""
}

// isCalled returns the first of the names that is a whole headline. A real page can be called "Maintenance", so
// all but the shortest must also talk like a notice.
func (n *notice) isCalled(names []string) string {
	if len(n.text) > maxBareChars && !containsAny(plainWords(n.text), noticeWords) {
		return ""
	}
	for _, headline := range n.headlines {
		words := strings.TrimSpace(plainWords(headline))
		for _, name := range names {
			if words == name && !holdsPhrase(n.anchor, name) {
				return name
			}
		}
	}
	return ""
}

// plainWords returns the words of text in lower case, each between single spaces.
func plainWords(text string) string {
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isAlphanumeric(r) }), " ") + " "
}

// holdsPhrase looks for whole words, except in scripts that put no spaces between them.
func holdsPhrase(words, phrase string) bool {
	const firstIdeographByte = 0xE3
	if phrase[0] >= firstIdeographByte {
		return strings.Contains(words, phrase)
	}
	return strings.Contains(words, " "+phrase+" ")
}

// titleParts splits a title such as "Terms | Acme" into the page's name and the site's.
func titleParts(title string) []string {
	for _, separator := range []string{" | ", " - ", " – ", " — ", " · ", " • ", " :: ", " » ", " › ", "｜"} {
		title = strings.ReplaceAll(title, separator, "\n")
	}
	return splitLines(title)
}

// refreshTarget returns the address in the content of a refresh tag, such as "0; url=/terms".
func refreshTarget(content string) string {
	_, target, _ := strings.Cut(content, ";")
	target = strings.TrimSpace(target)
	if hasPrefixFold(target, "url") {
		target = strings.TrimLeft(target[len("url"):], "= ")
	}
	return strings.Trim(target, `'" `)
}

// emptyShell names the cause where a page has too little text because its text is elsewhere, or returns nil.
func (p *page) emptyShell(opts Options) *record.Failure {
	n := p.notice()
	switch {
	case n == nil || len(n.text) >= minDocumentChars:
		return nil
	case p.frame != "" && !p.scripted:
		failure := fail(record.ReasonTooShort, "The page has little text of its own, and shows another in a frame.")
		failure.Hint = "If the frame holds the text, watch its address: " + quote(p.frame) + "."
		return failure
	case p.scripted && !opts.Rules.Render:
		failure := scriptShell(opts)
		if n.headed {
			failure.Hint = "Set render = true to read the page after its scripts ran; if it really is this short, lower min_chars."
		}
		return failure
	}
	return nil
}

func scriptShell(opts Options) *record.Failure {
	failure := fail(record.ReasonScriptShell, "The page has next to no text until its scripts have run.")
	if opts.Rules.Render {
		failure.Detail = "The page has next to no text even after its scripts ran."
		failure.Hint = "Open the page in a browser; raise timeout if it is slow, or set manual and record checks."
	}
	return failure
}
