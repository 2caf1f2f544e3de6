package site

import (
	"html/template"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/view/words"
)

const (
	// maxShown bounds the bytes of text on the page of one change, where a row counts as rowCost more.
	maxShown = 1 << 20
	rowCost  = 200
	// longLine is the length from which an edited line shows only the surroundings of its changed words.
	longLine = 3000
	// maxListed bounds the moves and the swaps.
	maxListed = 24
)

// comparison is a diff.Change with what matters first, cut to what a page can bear.
type comparison struct {
	Left, Right    string // the headings of the two sides
	Added, Removed int
	Note           string
	Moves          []diff.Move
	MoreMoves      int
	Swaps          []diff.Swap
	Groups         []passageGroup
	Pages          []wholePage
	Cut            bool
	room           int
}

// passageGroup holds the passages of one weight.
type passageGroup struct {
	Title    string
	Slight   bool // its words are the same, or Swaps tells them
	Plain    bool // its title only sets it off from other groups
	Lines    int
	Passages []passage
}

type passage struct {
	Where string // its pages and its heading
	// Context is its table's header, or else the line above it.
	Context string
	Rows    []diff.Row
}

// wholePage is a page that only one side has.
type wholePage struct {
	Path, Text string
	Status     diff.Status
}

func compare(before, after record.Text, left, right string, alert ...string) comparison {
	change := diff.Compare(before, after, alert...)
	c := comparison{Left: left, Right: right, Added: change.Added, Removed: change.Removed, room: maxShown}
	if lead, rest := words.ShapeNote(change.Shape); lead != "" {
		c.Note = lead + " " + rest
	}
	if before != nil && change.Shape != diff.Replacement {
		c.Moves, c.Swaps = change.Moves[:min(len(change.Moves), maxListed)], change.Swaps[:min(len(change.Swaps), maxListed)]
		c.MoreMoves = len(change.Moves) - len(c.Moves)
	}
	whole := slices.DeleteFunc(slices.Clone(change.Pages), func(p diff.Page) bool { return p.Status == diff.PageChanged })
	change.Pages = slices.DeleteFunc(change.Pages, func(p diff.Page) bool { return p.Status != diff.PageChanged })
	for _, p := range change.Passages() {
		c.addPassage(p)
	}
	for _, page := range whole {
		side := after
		if page.Status == diff.PageRemoved {
			side = before
		}
		c.addPage(page, side)
	}
	return c
}

// addPassage adds as many of a passage's rows as there is room for.
func (c *comparison) addPassage(p diff.Passage) {
	shown := passage{Where: p.Heading, Context: words.FirstWords(p.Above, 2*words.ContextBytes)}
	if p.Table != nil && len(p.Table.Header) > 0 {
		shown.Context = strings.Join(p.Table.Header, " | ")
	}
	if shown.Context == p.Heading {
		shown.Context = ""
	}
	if pages := words.ListOf(p.Paths, 0, words.PageName); len(p.Paths) > 1 {
		shown.Where = "The same edit on " + words.Count(len(p.Paths), "page") + ": " + pages
	} else if p.Paths[0] != "" {
		shown.Where = strings.TrimSuffix(pages+" · "+p.Heading, " · ")
	}
	for _, row := range p.Rows {
		if c.room <= 0 {
			c.Cut = true
			break
		}
		if len(row.New) > longLine {
			row.Spans = words.InContext(row.Spans)
		}
		c.room -= len(row.Old) + len(row.New) + rowCost
		shown.Rows = append(shown.Rows, row)
	}
	if shown.Rows == nil {
		return
	}
	if title := words.WeightTitle(p.Weight); len(c.Groups) == 0 || c.Groups[len(c.Groups)-1].Title != title {
		c.Groups = append(c.Groups, passageGroup{Title: title, Plain: p.Weight == diff.Reworded, Slight: p.Weight >= diff.Repeated && len(c.Groups) > 0})
	}
	group := &c.Groups[len(c.Groups)-1]
	group.Passages, group.Lines = append(group.Passages, shown), group.Lines+len(shown.Rows)
}

// addPage adds as much of a page's text as there is room for.
func (c *comparison) addPage(page diff.Page, side record.Text) {
	text, _ := side.Page(page.Path)
	if len(text) > c.room {
		c.Cut, text = true, strings.ToValidUTF8(text[:max(c.room, 0)], "")
	}
	if c.room > 0 {
		c.Pages = append(c.Pages, wholePage{page.Path, text, page.Status})
	}
	c.room -= len(text) + rowCost
}

// marks holds the markup before and after words that did not stay.
var marks = map[diff.Op][2]string{
	diff.Removed: {"<del>", "</del>"}, diff.Added: {"<ins>", "</ins>"},
	diff.MovedOut: {"<small>Moved away</small>"}, diff.MovedIn: {"<small>Moved here</small>"},
}

// rowsHTML spells changed rows side by side. They are most of a report, and a template is slow at them.
func rowsHTML(rows []diff.Row) template.HTML {
	var out strings.Builder
	cell := func(class string, shown diff.Op, spans ...diff.Span) {
		out.WriteString(`<td class="` + class + `" dir="auto">`)
		for _, span := range spans {
			if span.Op == shown || span.Op == diff.Same {
				out.WriteString(marks[span.Op][0] + template.HTMLEscapeString(span.Text) + marks[span.Op][1])
			}
		}
		out.WriteString("</td>")
	}
	for _, row := range rows {
		out.WriteString("<tr>")
		switch row.Op {
		case diff.Edited:
			cell("old", diff.Removed, row.Spans...)
			cell("new", diff.Added, row.Spans...)
		case diff.Removed, diff.MovedOut:
			cell(words.Pick(row.Op == diff.Removed, "old", "moved"), row.Op, diff.Span{Op: row.Op, Text: row.Old})
			cell("none", "")
		default:
			cell("none", "")
			cell(words.Pick(row.Op == diff.Added, "new", "moved"), row.Op, diff.Span{Op: row.Op, Text: row.New})
		}
	}
	return template.HTML(out.String())
}
