package data

import (
	"cmp"
	"context"
	"net/mail"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"

	"fineprint.example/fineprint/internal/record"
	markup "fineprint.example/fineprint/internal/text/html"
	"fineprint.example/fineprint/internal/text/lines"
)

// itemMark starts the first line of an item. Its other lines are indented.
const itemMark = "• "

// dateNames are the elements that date an item or a feed, the most telling first.
var dateNames = []string{"published", "pubdate", "date", "issued", "updated", "modified", "lastbuilddate"}

// unsaid are the elements that say nothing to a reader: ids, counters, and what made the file.
var unsaid = []string{"guid", "id", "comments", "commentrss", "total", "community", "generator", "items", "post-id"}

// OnlyDropped reports whether a feed's text is an earlier one less its oldest items. Feeds drop those to stay short.
func OnlyDropped(earlier, text string) bool {
	rest, found := strings.CutPrefix(earlier, text)
	return found && strings.HasPrefix(rest, itemMark)
}

// feedIn returns the root element of an RSS or Atom feed, or nil for other XML.
func feedIn(root *html.Node) *html.Node {
	for n := range root.ChildNodes() {
		isRSS := (n.Data == "rss" || n.Data == "rdf") && child(n, "channel") != nil
		if isRSS || n.Data == "feed" && (child(n, "entry") != nil || child(n, "updated") != nil && child(n, "id") != nil) {
			return n
		}
	}
	return nil
}

func child(parent *html.Node, name string) *html.Node {
	for n := range parent.ChildNodes() {
		if n.Type == html.ElementNode && n.Data == name {
			return n
		}
	}
	return nil
}

func attribute(n *html.Node, name string) string {
	if at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); at >= 0 {
		return n.Attr[at].Val
	}
	return ""
}

// asIs leaves the text of an element unescaped, so that HTML in it counts as HTML.
var asIs = strings.NewReplacer()

type item struct {
	title, date string
	at          time.Time
	lines       []string
}

type feedReader struct {
	ctx     context.Context
	failure *record.Failure
}

// readFeed writes a feed's title and description, and then its items from the newest.
func readFeed(ctx context.Context, feed *html.Node) (Document, *record.Failure) {
	r := &feedReader{ctx: ctx}
	channel := cmp.Or(child(feed, "channel"), feed)
	var head, margin, made []string
	var items []item
	for _, parent := range slices.Compact([]*html.Node{channel, feed}) { // RSS 1.0 has its items beside the channel
		for n := range parent.ChildNodes() {
			switch {
			case n == channel, n.Type != html.ElementNode, n.Data == "link":
			case n.Data == "item" || n.Data == "entry":
				items = append(items, r.item(n))
			case slices.Contains(dateNames, n.Data):
				date, _ := dateOf(n)
				made = append(made, date)
			case n.Data == "title" || n.Data == "description" || n.Data == "subtitle":
				head = append(head, strings.Join(r.prose(n), " "))
			default:
				margin = append(margin, r.fields(n)...)
			}
		}
	}
	if !slices.ContainsFunc(items, func(i item) bool { return i.at.IsZero() }) {
		slices.SortStableFunc(items, func(a, b item) int { return b.at.Compare(a.at) })
	}
	// Some feeds give every item the time at which the file was made.
	isDated := slices.ContainsFunc(items, func(i item) bool { return !slices.Contains(made, i.date) })
	var text strings.Builder
	text.WriteString(cmp.Or(strings.Join(head, "\n"), "[feed]") + "\n")
	for _, i := range items {
		text.WriteString(itemMark + cmp.Or(i.title, "[untitled]") + "\n")
		if isDated {
			text.WriteString("  " + i.date + "\n")
		}
		for _, line := range i.lines {
			text.WriteString("  " + line + "\n")
		}
	}
	return Document{lines.Literal(text.String()), lines.Join(margin), true}, r.failure
}

func (r *feedReader) item(parent *html.Node) item {
	var i item
	for _, name := range dateNames {
		if n := child(parent, name); n != nil && i.date == "" {
			i.date, i.at = dateOf(n)
		}
	}
	var prose, fields []string
	for n := range parent.ChildNodes() {
		switch {
		case n.Type != html.ElementNode, slices.Contains(dateNames, n.Data):
		case n.Data == "title" && i.title == "":
			i.title = strings.Join(r.prose(n), " ")
		case n.FirstChild != nil && slices.Contains([]string{"description", "summary", "content", "encoded"}, n.Data):
			prose = append(prose, r.prose(n)...)
		default:
			fields = append(fields, r.fields(n)...)
		}
	}
	slices.Sort(fields)
	i.lines = slices.Concat(prose, slices.Compact(fields))
	return i
}

// prose returns the lines of an element that holds text. That is HTML in RSS, and in Atom where it says so.
func (r *feedReader) prose(n *html.Node) []string {
	kind, isAtom := attribute(n, "type"), n.Parent.Data == "entry" || n.Parent.Data == "feed"
	text := innerMarkup(n, asIs)
	switch {
	case kind == "xhtml":
		text = innerMarkup(n, strings.NewReplacer("<", "&lt;", "&", "&amp;"))
	case isAtom && !strings.Contains(kind, "html"), !isAtom && n.Data == "title", !strings.ContainsAny(text, "<&"):
		return lines.Split(lines.One(text))
	}
	said, failure := markup.Fragment(r.ctx, text)
	r.failure = cmp.Or(r.failure, failure)
	return lines.Split(said)
}

// fields returns a line with its name for each value in an element.
func (r *feedReader) fields(n *html.Node) []string {
	if n.Type != html.ElementNode || slices.Contains(unsaid, n.Data) || n.Data == "thumbnail" {
		return nil
	}
	var all []string
	for inner := range n.ChildNodes() {
		if isWords(inner) {
			all = []string{n.Namespace + ": " + withoutCounters(lines.One(innerMarkup(n, asIs)))}
			break
		}
		all = append(all, r.fields(inner)...)
	}
	address := cmp.Or(attribute(n, "href"), attribute(n, "url"), attribute(n, "src"))
	if value := lines.One(cmp.Or(withoutCounters(address), attribute(n, "term"))); value != "" && len(all) == 0 {
		all = []string{n.Namespace + ": " + value}
	}
	return all
}

// withoutCounters cuts the query off an address that has a path to tell it by. It holds click counters and signatures.
func withoutCounters(text string) string {
	address, _, found := strings.Cut(text, "?")
	if found && strings.HasPrefix(address, "http") && strings.Count(strings.TrimSuffix(address, "/"), "/") > 2 &&
		!strings.HasSuffix(address, ".php") && !strings.Contains(text, " ") {
		return address
	}
	return text
}

// dateOf returns a date in one spelling, or as it is written and a zero time if it has none of the usual ones.
func dateOf(n *html.Node) (string, time.Time) {
	written := lines.One(innerMarkup(n, asIs))
	at, err := time.Parse(time.RFC3339, written)
	if err != nil {
		at, err = mail.ParseDate(written)
	}
	if err != nil {
		at, _ = time.Parse(time.DateOnly, written)
		return written, at
	}
	return at.UTC().Format("2006-01-02 15:04 UTC"), at
}
