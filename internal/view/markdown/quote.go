package markdown

import (
	"strings"

	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/view/escape"
	"fineprint.example/fineprint/internal/view/words"
)

// fewRows is how many lines of a long run show unfolded.
const fewRows = 6

// tier says where a changed row is shown.
type tier int

const (
	reworded  tier = iota // in the open
	repeated              // folded away, since a line above shows the same edit
	sameWords             // folded away
)

// rowKey tells the rows of a page apart.
type rowKey struct{ old, new int }

// tiers sorts the changed rows of a page that it shows itself.
func tiers(page diff.Page) (byRow map[rowKey]tier, counts [sameWords + 1]int) {
	// A short line is mostly its subject, such as the dish that a price belongs to, so it is never a repetition.
	const shortLine, shownTwice = 120, 2
	byRow = map[rowKey]tier{}
	edits := map[string]int{}
	for row := range page.Changes() {
		t := reworded
		switch {
		case row.Shared || row.Op == diff.MovedOut:
			continue
		case words.Minor(*row):
			t = sameWords
		case row.Op == diff.Edited && len(row.New) > shortLine:
			var edit strings.Builder
			for _, span := range row.Spans {
				if span.Op != diff.Same {
					edit.WriteString(string(span.Op) + span.Text)
				}
			}
			if edits[edit.String()]++; edits[edit.String()] > shownTwice {
				t = repeated
			}
		}
		byRow[rowKey{row.OldLine, row.NewLine}] = t
		counts[t]++
	}
	return byRow, counts
}

// writeHunks shows the rows whose words changed, and folds the others away if there are any such.
func writeHunks(d *document, page diff.Page) {
	byRow, counts := tiers(page)
	write := func(d *document, want tier) {
		q := quoter{d: d, shows: func(row diff.Row) bool {
			t, ok := byRow[rowKey{row.OldLine, row.NewLine}]
			return ok && t == want
		}}
		for _, hunk := range page.Hunks {
			if !q.hunk(hunk) {
				return
			}
		}
	}
	if counts[reworded] == 0 {
		write(d, sameWords)
		return
	}
	write(d, reworded)
	d.fold(words.Count(counts[repeated], "more line")+" with an edit that is shown above", 2*sectionRoom, func(d *document) { write(d, repeated) })
	d.fold(words.Count(counts[sameWords], "line")+" with the same words: moved, renumbered, or with other capitals, quotes or spacing",
		2*sectionRoom, func(d *document) { write(d, sameWords) })
}

// quoter quotes some of a page's rows, each run of them below the heading that it stands under.
type quoter struct {
	d     *document
	shows func(diff.Row) bool
	// named is the heading that was last shown.
	named string
	lines []string
}

// flush ends a quotation, and reports whether there is room for more.
func (q *quoter) flush() bool {
	lines := q.lines
	q.lines = nil
	return len(lines) == 0 || q.d.quote(lines)
}

func (q *quoter) hunk(hunk diff.Hunk) bool {
	rows, heading := hunk.Rows, hunk.Heading
	for i := 0; i < len(rows); i++ {
		row := rows[i]
		if !q.shows(row) {
			if !row.Shared && diff.IsHeading(row.New) {
				heading = row.New
			}
			continue
		}
		opens := i == 0 || !q.shows(rows[i-1])
		if (opens && heading != q.named || len(q.lines) > maxQuoted) && !q.flush() {
			return false
		}
		if opens && heading != q.named && !diff.IsHeading(row.New) {
			q.lines, q.named = append(q.lines, "<i>"+name(heading)+"</i>"), heading
		}
		if opens && i > 0 && rows[i-1].Op == diff.Same && rows[i-1].New != q.named && needsContext(row, rows[i-1].New) {
			q.lines = append(q.lines, escape.Markdown(words.LastWords(rows[i-1].New, words.ContextBytes)))
		}
		n := 1
		for row.Op != diff.Edited && i+n < len(rows) && rows[i+n].Op == row.Op && q.shows(rows[i+n]) {
			n++
		}
		if !q.run(rows[i : i+n]) {
			return false
		}
		for _, shown := range rows[i : i+n] {
			if diff.IsHeading(shown.New) {
				heading, q.named = shown.New, shown.New
			}
		}
		i += n - 1
	}
	return q.flush()
}

// run quotes rows of one kind, and folds most of a long run away.
func (q *quoter) run(rows []diff.Row) bool {
	if len(rows) <= fewRows+2 {
		q.lines = append(q.lines, q.d.rows(rows)...)
		return true
	}
	q.lines = append(q.lines, q.d.rows(rows[:fewRows])...)
	if !q.flush() {
		return false
	}
	summary := words.Count(len(rows)-fewRows, "more line") + " " + strings.ToLower(opLabel(rows[0].Op))
	q.d.fold(summary, q.d.room/2, func(d *document) { d.quote(d.rows(rows[fewRows:])) })
	return true
}

// needsContext reports whether a row says too little to be placed without the line above it.
func needsContext(row diff.Row, above string) bool {
	text := row.Old + row.New
	introduces := words.Length(above) < 120 || strings.HasSuffix(above, ":")
	return row.Op == diff.MovedIn || words.Length(text) < 80 && !strings.Contains(text, " | ") && introduces
}

// maxQuoted is more lines than any body has room for.
const maxQuoted = maxBody / 10

func (d *document) rows(rows []diff.Row) []string {
	var lines []string
	for room := d.room; len(rows) > 0 && room >= 0; rows = rows[1:] {
		lines = append(lines, d.row(rows[0]))
		room -= words.Length(lines[len(lines)-1])
	}
	d.cut = d.cut || len(rows) > 0
	return lines
}

// quote appends as many lines as fit as one quotation, and reports whether all did.
func (d *document) quote(lines []string) bool {
	if !d.reserveGap() {
		return false
	}
	defer d.text.WriteByte('\n')
	for i, line := range lines {
		// A forge breaks a comment's lines where they end; long ones read better with a gap.
		gap := i > 0 && !strings.HasPrefix(lines[i-1], "<i>") && (words.Length(line) > 200 || words.Length(lines[i-1]) > 200)
		if !d.add(words.Pick(gap, ">\n", "") + "> " + line + "\n") {
			return false
		}
	}
	return true
}
