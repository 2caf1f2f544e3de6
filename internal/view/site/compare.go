package site

import (
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/diff"
)

const (
	// maxShown bounds the bytes of text on the page of one change, where a row counts as rowCost more.
	maxShown = 1 << 20
	rowCost  = 200
	// maxListed bounds the moved values, and the pages named for a shared edit.
	maxListed = 20
)

var shapeNotes = map[diff.Shape]string{
	diff.Replacement: "The text was almost wholly replaced.",
	diff.Shrinkage:   "Most of the text is gone.",
	diff.Reordering:  "Only the order changed.",
	diff.Renumbering: "Clauses were only renumbered.",
	diff.Typography:  "The words are the same. Only capitals, quotes, dashes, spaces or line breaks differ.",
}

// comparison is a diff.Change, cut to what a page can bear.
type comparison struct {
	Left, Right    string // the headings of the two sides
	Added, Removed int
	Note           string
	Values         []diff.Value
	MoreValues     int
	Shared         []sharedEdit
	Pages          []comparedPage
	Cut            bool
	room           int
}

type sharedEdit struct {
	Hunks []diff.Hunk
	Count int
	Alike bool
	Paths []string
	More  int
}

type comparedPage struct {
	diff.Page
	Text string // in place of Hunks, for a page that only one side has
}

func compare(before, after record.Text, left, right string) comparison {
	change := diff.Compare(before, after)
	c := comparison{Left: left, Right: right, Added: change.Added, Removed: change.Removed, Note: shapeNotes[change.Shape], room: maxShown}
	if before != nil {
		c.Values, c.MoreValues = firstFew(change.Values)
	}
	for _, shared := range change.Shared {
		if hunks := c.fit([]diff.Hunk{{Rows: []diff.Row{shared.Row}}}); hunks != nil {
			paths, more := firstFew(shared.Paths)
			c.Shared = append(c.Shared, sharedEdit{hunks, len(shared.Paths), shared.Alike, paths, more})
		}
	}
	for _, page := range change.Pages {
		if c.Cut {
			break
		}
		shown := comparedPage{Page: page}
		switch {
		case page.Status == diff.PageNew:
			shown.Hunks, shown.Text = nil, c.fitText(after, page.Path)
		case page.Status == diff.PageRemoved:
			shown.Hunks, shown.Text = nil, c.fitText(before, page.Path)
		case page.OnlyShared():
			continue
		default:
			shown.Hunks = c.fit(page.Hunks)
		}
		c.Pages = append(c.Pages, shown)
	}
	return c
}

func firstFew[T any](items []T) (first []T, more int) {
	n := min(len(items), maxListed)
	return items[:n], len(items) - n
}

// fit returns as much of the hunks as there is room for.
func (c *comparison) fit(hunks []diff.Hunk) (shown []diff.Hunk) {
	for _, hunk := range hunks {
		for i, row := range hunk.Rows {
			if c.room <= 0 {
				c.Cut, hunk.Rows = true, hunk.Rows[:i]
				break
			}
			c.room -= len(row.Old) + len(row.New) + rowCost
		}
		if slices.ContainsFunc(hunk.Rows, func(row diff.Row) bool { return row.New == hunk.Heading }) {
			hunk.Heading = ""
		}
		if len(hunk.Rows) > 0 {
			shown = append(shown, hunk)
		}
	}
	return shown
}

// fitText returns as much of a page's text as there is room for.
func (c *comparison) fitText(text record.Text, path string) string {
	page, _ := text.Page(path)
	if len(page) > c.room {
		c.Cut, page = true, strings.ToValidUTF8(page[:max(c.room, 0)], "")
	}
	c.room -= len(page) + rowCost
	return page
}
