package importer

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"fineprint.example/fineprint/internal/source"
)

// column is the meaning of a CSV column. The empty column is one that we do not know.
type column string

const (
	columnURL       column = "url"
	columnID        column = "id"
	columnName      column = "name"
	columnAnchor    column = "anchor"
	columnSelect    column = "select"
	columnExclude   column = "exclude"
	columnIgnore    column = "ignore"
	columnEvery     column = "every"
	columnRender    column = "render"
	columnLabels    column = "labels"
	columnReviewers column = "reviewers"
	columnNotes     column = "notes"
	columnManual    column = "manual"
	columnFollow    column = "follow"
	columnAlert     column = "alert"
	columnClaim     column = "claim" // what it says, or its id where another column has that
	columnClaimID   column = "claimid"
	columnSays      column = "says"
	columnQuote     column = "quote"
	columnPattern   column = "pattern"
	columnEnds      column = "ends"
)

// columnOf reads a header, whatever its case, spacing and punctuation.
func columnOf(header string) column {
	if strings.Contains(header, "/") {
		return ""
	}
	words := strings.FieldsFunc(strings.ToLower(header), func(r rune) bool { return !unicode.IsLetter(r) })
	switch name := strings.Join(words, ""); name {
	case "url", "urls", "link", "links", "address", "webaddress", "website", "pageurl", "sourceurl":
		return columnURL
	case "title", "pagename", "pagetitle":
		return columnName
	case "selector", "css", "cssselector":
		return columnSelect
	case "interval", "frequency":
		return columnEvery
	case "label", "tag", "tags":
		return columnLabels
	case "reviewer":
		return columnReviewers
	case "note", "comment", "comments":
		return columnNotes
	case "claims":
		return columnClaim
	case "wesay", "claimsays", "statement":
		return columnSays
	case "theysay", "claimquote":
		return columnQuote
	case "end", "enddate", "lastday", "expires", "validuntil", "claimends":
		return columnEnds
	case "alerts", "alertwords":
		return columnAlert
	case "id", "name", "anchor", "select", "exclude", "ignore", "every", "render", "labels", "reviewers", "notes",
		"manual", "follow", "alert", "claim", "claimid", "says", "quote", "pattern", "ends":
		return column(name)
	}
	return ""
}

// sheet is a file as one separator splits it.
type sheet struct {
	separator rune
	header    row   // zero where there is none
	rows      []row // below the header
	// score ranks the separators: the headers that we know, then the rows that split into an address and more.
	score [2]int
}

func (s sheet) named() bool { return s.score[0] > 0 }

// newSheet takes for the header the row above the first address that names most columns, or else the last row there
// that has several cells. What stands above it is a title.
func newSheet(text string, separator rune) sheet {
	s := sheet{separator: separator}
	if !strings.ContainsRune(text, separator) {
		return s
	}
	rows := splitRecords(text, separator)
	s.rows = rows
	for i, r := range rows {
		known := 0
		for _, cell := range r.cells {
			if columnOf(cell) != "" {
				known++
			}
		}
		if r.hasAddress() || known == 0 && s.score[0] > 1 {
			break
		}
		if len(r.cells) > 1 && (known > s.score[0] || !s.named()) {
			s.header, s.rows, s.score[0] = r, rows[i+1:], known
		}
	}
	for _, r := range s.rows {
		if len(r.cells) > 1 && r.hasAddress() {
			s.score[1]++
		}
	}
	return s
}

// columns returns the meaning of each column, or nil where none holds addresses.
func (s sheet) columns() []column {
	addresses := make([]int, len(s.header.cells))
	for _, r := range s.rows {
		for i, cell := range r.cells {
			if i == len(addresses) {
				addresses = append(addresses, 0)
			}
			if isAddress(cell) {
				addresses[i]++
			}
		}
	}
	columns := make([]column, len(addresses))
	// The address column is one that is both named and filled as such, or else filled, or else named.
	best, bestRank := -1, []int{0, 0, 0}
	for i := range columns {
		named := 0
		if meaning := columnOf(s.header.cell(i)); meaning == columnURL {
			named = 1
		} else if !slices.Contains(columns[:min(i, len(s.header.cells))], meaning) {
			columns[i] = meaning
		}
		if rank := []int{min(named, addresses[i]), addresses[i], named}; slices.Compare(rank, bestRank) > 0 {
			best, bestRank = i, rank
		}
	}
	if best < 0 {
		return nil
	}
	columns[best] = columnURL
	return columns
}

func (c *collector) readSheet(s sheet) {
	c.Format = FormatCSV
	columns := s.columns()
	if columns == nil {
		return
	}
	unread := make([]bool, len(columns))
	for _, r := range s.rows {
		address := r.cell(slices.Index(columns, columnURL))
		switch width := len(s.header.cells); {
		case columnOf(address) == columnURL: // the header again
		case width > 0 && len(r.cells) > width && strings.Join(r.cells[width:], "") != "":
			c.skip(r.where(), "has more cells than the header; put a cell that holds %q in quotes", s.separator)
		case address == "":
			c.skip(r.where(), "has no address")
		case strings.ContainsAny(address, "\n\t") || strings.Contains(address, " http"):
			c.skip(r.where(), "has several addresses in one cell; give each its own row")
		default:
			if e := c.begin(r.where(), address); e != nil {
				for i, cell := range r.cells {
					if cell != "" {
						e.readCell(columns[i], cell)
						unread[i] = columns[i] == ""
					}
				}
				e.finishRow(r.claim(columns))
			}
		}
	}
	for i := range unread {
		if name := s.header.cell(i); unread[i] && name != "" {
			c.skip("Column "+shown(name), "not a column that import reads")
		} else if unread[i] {
			c.skip("Column "+strconv.Itoa(i+1), "has no header that says what it holds")
		}
	}
}

func (e *entry) readCell(meaning column, cell string) {
	rule := "The column " + string(meaning)
	switch meaning {
	case columnID:
		// A number is the row's, and says nothing of the page.
		if strings.ContainsFunc(cell, unicode.IsLetter) {
			e.ID = source.MakeID(strings.Split(cell, "/")...)
		}
	case columnName:
		e.Draft.Name = cell
	case columnAnchor:
		e.Draft.Anchor = cell
	case columnSelect:
		e.selectOnly(rule, splitList(cell, "\n"))
	case columnExclude:
		for _, selector := range splitList(cell, "\n") {
			e.exclude(rule, selector)
		}
	case columnIgnore:
		for _, expression := range splitList(cell, "\n") {
			e.carry(rule, func(d *source.Draft) { d.Ignore = append(d.Ignore, expression) })
		}
	case columnEvery:
		if every, err := source.ParseDuration(cell); err != nil || every == 0 {
			e.drop("%s is not carried over (%s is not a duration such as 12h, 7 days or weekly)", rule, shown(cell))
		} else {
			e.carry(rule, func(d *source.Draft) { d.Every = every })
		}
	case columnRender:
		e.Draft.Render = e.isYes(rule, cell)
	case columnManual:
		e.Draft.Manual = e.isYes(rule, cell)
	case columnFollow:
		e.carry(rule, func(d *source.Draft) { d.Follow = cell })
	case columnAlert:
		e.carry(rule, func(d *source.Draft) { d.Alert = splitList(cell, ",;\n") })
	case columnLabels:
		e.Draft.Labels = splitList(cell, ",;\n")
	case columnReviewers:
		e.carry(rule, func(d *source.Draft) { d.Reviewers = splitList(cell, ",;\n") })
	case columnNotes:
		e.Draft.Notes = append(e.Draft.Notes, cell)
	}
}

func (e *entry) isYes(rule, cell string) bool {
	word := strings.ToLower(cell)
	yes := slices.Contains([]string{"true", "yes", "y", "1", "x"}, word)
	if !yes && !slices.Contains([]string{"false", "no", "n", "0", "-"}, word) {
		e.drop("%s is not carried over (%s is neither yes nor no)", rule, shown(cell))
	}
	return yes
}
