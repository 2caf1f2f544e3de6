package standin

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// isCutOff reports whether a page stops before its end. HTML may leave out its last end tags, so their absence
// alone proves nothing: the page must also stop inside something, or have shown that it closes what it opens.
func isCutOff(body []byte) bool {
	end := bytes.ToLower(body[max(0, len(body)-64):])
	if bytes.Contains(end, []byte("</html")) || bytes.Contains(end, []byte("</body")) || bytes.Contains(body[max(0, len(body)-8192):], []byte("</html>")) {
		return false
	}
	var (
		tokens     = html.NewTokenizer(bytes.NewReader(body))
		document   bool // it began as a whole document
		tidy       bool // it writes end tags that it could leave out
		containers int  // open elements whose end tag is required
		inRawText  bool
		inText     bool
	)
	for {
		kind := tokens.Next()
		switch kind {
		case html.ErrorToken:
			inTag := len(tokens.Raw()) > 0
			return inTag || inRawText || document && (containers > 1 || inText && (tidy || containers > 0))
		case html.TextToken:
			inText = inText || len(bytes.TrimSpace(tokens.Raw())) > 0
		case html.CommentToken:
			inRawText = !bytes.HasSuffix(tokens.Raw(), []byte(">"))
		case html.StartTagToken, html.EndTagToken:
			name, _ := tokens.TagName()
			opens := kind == html.StartTagToken
			inText, inRawText = false, false
			switch atom.Lookup(name) {
			case atom.Html, atom.Body:
				if !opens {
					return false
				}
				document = true
			case atom.Head, atom.P, atom.Li:
				tidy = tidy || !opens
			case atom.Script, atom.Style, atom.Title:
				inRawText = opens
			case atom.Div, atom.Main, atom.Section, atom.Article, atom.Table, atom.Ul, atom.Ol:
				if opens {
					containers++
				} else {
					containers = max(0, containers-1)
				}
			}
		}
	}
}
