package markdown

import (
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/text/value"
	"fineprint.example/fineprint/internal/view/escape"
	"fineprint.example/fineprint/internal/view/words"
)

// fewRows is how many lines of a long run show unfolded.
const fewRows = 6

// quoter quotes passages of one page, each below the heading that it stands under.
type quoter struct {
	d *document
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

func (q *quoter) write(passages []diff.Passage) {
	for len(passages) > 0 {
		p, n := passages[0], 1
		var ok bool
		if tabular(p) {
			rows := slices.Clone(p.Rows)
			for ; n < len(passages) && passages[n].Table.IsLike(p.Table) && tabular(passages[n]); n++ {
				rows = append(rows, passages[n].Rows...)
			}
			ok = q.flush() && q.d.table(words.Pick(p.Heading == q.named, "", p.Heading), p.Table.Header, rows)
			q.named = p.Heading
		} else {
			ok = q.passage(p)
		}
		if passages = passages[n:]; !ok {
			return
		}
	}
	q.flush()
}

// tabular reports whether a passage can be shown as a table.
func tabular(p diff.Passage) bool {
	return p.Table != nil && p.Table.Header != nil && !slices.ContainsFunc(p.Rows, func(row diff.Row) bool { return len(row.Cells()) != len(p.Table.Header) })
}

func (q *quoter) passage(p diff.Passage) bool {
	rows := p.Rows
	if (p.Heading != q.named || len(q.lines) > maxQuoted) && !q.flush() {
		return false
	}
	// A passage that opens with a heading of its own does not stand under the one before.
	if p.Heading != q.named && p.Heading != "" && (rows[0].Place() != nil || !diff.IsHeading(rows[0].New)) && p.Heading != rows[0].Old+rows[0].New {
		q.lines, q.named = append(q.lines, "<i>"+name(p.Heading)+"</i>"), p.Heading
	}
	if p.Table != nil && p.Table.Header != nil {
		q.lines = append(q.lines, "<i>"+escape.Markdown(words.FirstWords(p.Table.HeaderLine(), 4*words.ContextBytes))+"</i>")
	} else if p.Above != "" && !strings.Contains(q.named, p.Above) && words.NeedsLineAbove(p) {
		q.lines = append(q.lines, escape.Markdown(words.LastWords(p.Above, words.ContextBytes)))
	}
	for len(rows) > 0 {
		n := 1
		for rows[0].Op != diff.Edited && n < len(rows) && rows[n].Op == rows[0].Op {
			n++
		}
		if len(q.lines) > maxQuoted && !q.flush() || !q.run(rows[:n], p.Weight == diff.Alerted) {
			return false
		}
		rows = rows[n:]
	}
	return true
}

// run quotes rows of one kind, and folds most of a long run away.
func (q *quoter) run(rows []diff.Row, whole bool) bool {
	if whole || len(rows) <= fewRows+2 {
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

// table appends as many changed rows under their header as fit, and reports whether all did.
func (d *document) table(title string, header []string, rows []diff.Row) bool {
	// Of a wide table, it shows the columns that name the rows and those that changed.
	const narrow = 6
	if len(rows) > maxQuoted {
		rows, d.cut = rows[:maxQuoted], true
	}
	cells := make([][]diff.Cell, len(rows))
	shown := make([]bool, len(header))
	for i, row := range rows {
		cells[i] = row.Cells()
		for c, cell := range cells[i] {
			shown[c] = shown[c] || len(header) <= narrow || c == 0 || c == 1 && !value.HoldsPrice(cell.New) || cell.Old != cell.New || row.Op != diff.Edited
		}
	}
	line := func(cell func(c int) string) string {
		var texts []string
		for c := range header {
			if shown[c] {
				texts = append(texts, cell(c))
			}
		}
		return "| " + strings.Join(texts, " | ") + " |\n"
	}
	head := line(func(c int) string { return name(header[c]) }) + line(func(int) string { return "---" })
	if title != "" {
		head = "<i>" + name(title) + "</i>\n\n" + head
	}
	if !d.reserveGap() {
		return false
	}
	defer d.text.WriteByte('\n')
	for i, row := range rows {
		text := line(func(c int) string {
			cell := d.cell(row.Op, cells[i][c])
			return words.Pick(c == 0 && row.Op != diff.Edited, "**"+opLabel(row.Op)+":** ", "") + cell
		})
		if !d.add(words.Pick(i == 0, head, "") + text) {
			return false
		}
	}
	return true
}

func (d *document) cell(op diff.Op, cell diff.Cell) string {
	switch {
	case op == diff.Removed:
		return words.Pick(cell.Old == "", "", "<del>"+d.passage(cell.Old, words.MaxRow)+"</del>")
	case op != diff.Edited:
		return d.passage(cell.New, words.MaxRow)
	case cell.Old == cell.New:
		return escape.Markdown(words.FirstWords(cell.New, words.ContextBytes))
	}
	return d.spans(words.InContext(cell.Spans()))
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
