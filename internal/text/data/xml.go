package data

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/lines"
)

const (
	maxElements = 1_000_000
	maxDepth    = 512
	// maxWrittenLine is the length in bytes past which a line of XML that is not valid is broken between its tags.
	maxWrittenLine = 500
)

// Selection is a source's select and exclude.
type Selection struct {
	Select, Exclude []cascadia.Selector
	// OrWhole reads all of a document in which Select matches nothing.
	OrWhole bool
}

// XML writes one element a line, with sorted attributes and without prefixes; or a feed's items.
func XML(ctx context.Context, body []byte, chosen Selection) (Document, *record.Failure) {
	root, margin, err := parseXML(body)
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, errTooComplex):
		return Document{}, record.Fail(record.ReasonTooComplex, "The XML has more than %d elements, or more than %d of them nested.", maxElements, maxDepth)
	case isSyntax && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return Document{}, record.Fail(record.ReasonCutOff, "The XML stops before its end.")
	case err != nil && len(chosen.Select)+len(chosen.Exclude) > 0:
		return Document{}, record.Fail(record.ReasonMalformed, "The source has selectors, but the reply is not valid XML: %.120q.", err)
	case err != nil:
		return Document{Text: asWritten(body)}, nil
	}
	// All are matched before any is removed, since a selector may ask about neighbours.
	selected := outermost(root, chosen.Select)
	excluded := outermost(root, chosen.Exclude)
	if len(selected) == 0 && len(chosen.Select) > 0 && !chosen.OrWhole {
		return Document{}, record.Fail(record.ReasonSelectMissing, "No element of the XML matches select.")
	}
	for _, n := range excluded {
		n.Parent.RemoveChild(n)
	}
	if len(selected) == 0 {
		if feed := feedIn(root); feed != nil {
			return readFeed(ctx, feed)
		}
		selected = slices.Collect(root.ChildNodes())
	} else {
		margin = ""
	}
	var text []byte
	for _, n := range selected {
		if slices.Contains(slices.Collect(n.Ancestors()), root) {
			text = appendElement(text, n, "")
		}
	}
	if len(text) > maxTextBytes {
		return Document{}, tooMuchText()
	}
	return Document{Text: lines.Literal(string(text)), Margin: margin}, nil
}

func asWritten(body []byte) string {
	var out lines.Builder
	for line := range strings.Lines(string(body)) {
		if len(line) > maxWrittenLine {
			line = strings.ReplaceAll(line, "><", ">\n<")
		}
		out.Literal(line)
	}
	return out.String()
}

func outermost(parent *html.Node, selectors []cascadia.Selector) []*html.Node {
	var found []*html.Node
	for n := parent.FirstChild; n != nil && len(selectors) > 0; n = n.NextSibling {
		if n.Type == html.ElementNode && slices.ContainsFunc(selectors, func(matches cascadia.Selector) bool { return matches(n) }) {
			found = append(found, n)
		} else {
			found = append(found, outermost(n, selectors)...)
		}
	}
	return found
}

var (
	errTooComplex = errors.New("too many elements")
	// declaration goes before parsing: the body is decoded already, and the parser refuses version 1.1.
	declaration = regexp.MustCompile(`^\s*<\?xml\s[^>]*>`)
)

// parseXML gives the nodes of HTML, on which selectors work. Those know only names in lower case, so an element or
// attribute has its name as written in Namespace. The margin holds the comments and the namespaces.
func parseXML(body []byte) (root *html.Node, margin string, err error) {
	body = body[len(declaration.Find(body)):]
	if isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }; bytes.ContainsFunc(body, isControl) {
		body = bytes.Join(bytes.FieldsFunc(body, isControl), nil)
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	root = &html.Node{Type: html.DocumentNode}
	var aside []string
	for parent, count, depth := root, 0, 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			slices.Sort(aside)
			return root, lines.Literal(strings.Join(slices.Compact(aside), "\n")), nil
		}
		if err != nil {
			return nil, "", err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if count, depth = count+1, depth+1; count > maxElements || depth > maxDepth {
				return nil, "", errTooComplex
			}
			n := &html.Node{Type: html.ElementNode, Data: strings.ToLower(token.Name.Local), Namespace: token.Name.Local}
			for _, a := range token.Attr {
				if a.Name.Space == "xmlns" || a.Name.Local == "xmlns" {
					aside = append(aside, "[namespace] "+a.Value)
				} else {
					n.Attr = append(n.Attr, html.Attribute{Key: strings.ToLower(a.Name.Local), Namespace: a.Name.Local, Val: a.Value})
				}
			}
			slices.SortFunc(n.Attr, func(a, b html.Attribute) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Val, b.Val)) })
			parent.AppendChild(n)
			parent = n
		case xml.EndElement:
			parent, depth = parent.Parent, depth-1
		case xml.CharData:
			parent.AppendChild(&html.Node{Type: html.TextNode, Data: string(token)})
		case xml.Comment:
			aside = append(aside, "[comment] "+lines.One(string(token)))
		case xml.Directive: // may define entities, which are left as they are
			aside = append(aside, "[declaration] "+lines.One(string(token)))
		}
	}
}

func isWords(n *html.Node) bool { return n.Type == html.TextNode && strings.TrimSpace(n.Data) != "" }

// appendElement gives an element that holds text one line, and any other a line for each of its tags and children.
func appendElement(text []byte, n *html.Node, indent string) []byte {
	var hasWords, hasElements bool
	for child := range n.ChildNodes() {
		hasWords, hasElements = hasWords || isWords(child), hasElements || child.Type == html.ElementNode
	}
	switch {
	case n.Type == html.TextNode && !isWords(n), len(text) > maxTextBytes:
		return text
	case hasWords || !hasElements:
		return append(appendInline(append(text, indent...), n), '\n')
	}
	text = append(appendTag(append(text, indent...), n), ">\n"...)
	for child := range n.ChildNodes() {
		text = appendElement(text, child, indent+"  ")
	}
	return append(text, indent+"</"+n.Namespace+">\n"...)
}

func appendInline(text []byte, n *html.Node) []byte {
	if n.Type == html.TextNode {
		return append(text, lines.One(escapeText.Replace(n.Data))...)
	}
	inner := lines.One(innerMarkup(n, escapeText))
	if inner == "" {
		return append(appendTag(text, n), "/>"...)
	}
	return append(appendTag(text, n), ">"+inner+"</"+n.Namespace+">"...)
}

// The text is for people, so only what could be taken for markup is escaped.
var (
	escapeText      = strings.NewReplacer("<", "&lt;")
	escapeAttribute = strings.NewReplacer(`"`, "&quot;")
)

func appendTag(text []byte, n *html.Node) []byte {
	text = append(append(text, '<'), n.Namespace...)
	for _, a := range n.Attr {
		text = append(text, " "+a.Namespace+`="`+lines.One(escapeAttribute.Replace(a.Val))+`"`...)
	}
	return text
}

// innerMarkup returns what an element holds, with its text passed through escape.
func innerMarkup(n *html.Node, escape *strings.Replacer) string {
	var text []byte
	var add func(*html.Node)
	add = func(parent *html.Node) {
		for child := range parent.ChildNodes() {
			switch {
			case child.Type == html.TextNode:
				text = append(text, escape.Replace(child.Data)...)
			case child.FirstChild == nil:
				text = append(appendTag(text, child), "/>"...)
			default:
				text = append(appendTag(text, child), '>')
				add(child)
				text = append(text, "</"+child.Namespace+">"...)
			}
		}
	}
	add(n)
	return string(text)
}
