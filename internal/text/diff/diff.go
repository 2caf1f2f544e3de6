// Package diff says how two versions of a text differ, in terms that an editor can decide on.
//
// Summarize gives the size of a change, Compare its substance, and Unified the form that tools read. All three
// are deterministic, and their time is bounded by a count of steps, not by a clock: where a text is too tangled
// for that, the answer is coarser but still complete. Nothing here is escaped.
package diff

import "fineprint.example/fineprint/internal/record"

// Change is all that differs between two versions.
type Change struct {
	Added, Removed int // lines
	Shape          Shape
	Pages          []Page   // those that differ, sorted by Path
	Shared         []Shared // the edits made on several pages, the most widespread first
	Values         []Value  // the weightiest kind first, and then in the order of the text
}

// Status says what became of a page.
type Status string

// The statuses. With no text before, every page is new.
const (
	PageChanged Status = "changed"
	PageNew     Status = "new"
	PageRemoved Status = "removed"
)

// Page is the change of one page.
type Page struct {
	Path           string // as in record.Page
	Status         Status
	Added, Removed int // lines
	Shape          Shape
	Hunks          []Hunk
}

// Hunk is a run of rows that differ, with up to two unchanged rows on either side.
type Hunk struct {
	Heading string // the nearest unchanged line above it that looks like a heading, if any
	Rows    []Row
}

// Op says what became of a line or a word.
type Op string

// The operations. A Span is only ever Same, Added or Removed.
const (
	Same     Op = "same"
	Added    Op = "added"
	Removed  Op = "removed"
	Edited   Op = "edited"
	MovedOut Op = "moved_out" // the place that a line left
	MovedIn  Op = "moved_in"  // the place where it now stands
)

// Row is one line in either version or both.
type Row struct {
	Op Op
	// Old and New lack the final newline. In an Edited row, either holds several lines when a paragraph was
	// split or joined.
	Old, New string
	// OldLine and NewLine count from 1, and are 0 for the version that lacks the row.
	OldLine, NewLine int
	// Spans spell an Edited row word by word: Old without the Added ones, New without the Removed ones.
	Spans []Span
	// Shape is Renumbering or Typography for an Edited row whose words are the same.
	Shape Shape
	// Shared is set when Change.Shared stands for this row.
	Shared bool
}

// Span is a run of words.
type Span struct {
	Op   Op
	Text string
}

// Shared is one edit that several pages of a site underwent.
type Shared struct {
	Row   Row // as on the first of them
	Paths []string
	// Alike is set when the same words changed in lines that otherwise differ from page to page.
	Alike bool
}

// Compare returns the change from one text to another. Before may be nil.
func Compare(before, after record.Text) Change {
	var change Change
	work := newBudget()
	var total tally
	for pair := range pagePairs(before, after) {
		if !pair.differs() {
			total.keep(len(pair.old))
			continue
		}
		rows, added, removed := compareLines(splitLines(pair.old), splitLines(pair.new), work)
		page := Page{Path: pair.path, Status: pair.status, Added: added, Removed: removed, Hunks: hunks(rows)}
		var own tally
		own.count(rows)
		total.count(rows)
		if pair.status == PageChanged {
			page.Shape = own.shape()
		}
		change.Added += added
		change.Removed += removed
		change.Pages = append(change.Pages, page)
	}
	if before != nil {
		change.Shape = total.shape()
	}
	change.Shared = share(change.Pages)
	change.Values = values(change.Pages)
	return change
}

// summaryPages is how many pages a Summary names.
const summaryPages = 3

// Summarize counts the lines and pages that differ. Before may be nil.
func Summarize(before, after record.Text) record.Summary {
	var summary record.Summary
	work := newBudget()
	for pair := range pagePairs(before, after) {
		if !pair.differs() {
			continue
		}
		old, now := splitLines(pair.old), splitLines(pair.new)
		kept := len(align(old, now, work))
		summary.Added += len(now) - kept
		summary.Removed += len(old) - kept
		if pair.path != "" {
			if summary.PageCount++; summary.PageCount <= summaryPages {
				summary.Pages = append(summary.Pages, pair.path)
			}
		}
	}
	return summary
}
