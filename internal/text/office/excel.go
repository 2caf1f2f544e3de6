package office

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"fineprint.example/fineprint/internal/text/lines"
)

// maxCells bounds the cells that hold something, in all sheets.
const maxCells = 5_000_000

// workbook reads the sheets itself and leaves only the formats of numbers to excelize, whose row by row reader tells
// neither struck cells nor hidden columns, and whose other reader keeps all of a sheet's XML in memory.
type workbook struct {
	*container
	formats *formats
	shared  []richText
	cells   int
}

// richText is a string whose parts may each have a look of their own.
type richText struct {
	// plain is the text as a cell shows it that is not struck out as a whole.
	plain   string
	hasRuns bool
}

type sheet struct {
	rows []sheetRow
	// hiddenColumns counts, for each column, the hidden ranges that start there less those that have ended.
	hiddenColumns [excelize.MaxColumns + 2]int
}

type sheetRow struct {
	number int
	hidden bool
	cells  []cell
}

type cell struct {
	column int
	text   string
}

func readExcel(c *container, name string, main *node) Document {
	related := c.relationsOf(name)
	w := &workbook{container: c, formats: newFormats(c.tree(related.first("styles")), main.child("workbookPr").flag("date1904"))}
	c.stream(related.first("sharedStrings"), "si", func(n *node) {
		w.count(1)
		w.shared = append(w.shared, newRichText(n))
	})
	w.cells = 0
	var text, margin []byte
	parts := related.byID()
	main.each("sheet", func(n *node) {
		part := parts[n.attr("id")]
		shown, hidden := w.write(w.sheet(part))
		if shown = append(shown, w.additions(part)...); len(shown) > 0 {
			shown = slices.Concat([]byte("[sheet] "+lines.One(n.attr("name"))+"\n"), shown)
		}
		if state := n.attr("state"); state == "" || state == "visible" {
			text = append(text, shown...)
		} else {
			margin = append(margin, shown...)
		}
		if margin = append(margin, hidden...); len(text)+len(margin) > maxTextBytes {
			c.fail(errTooMuchText)
		}
	})
	return Document{string(text), prefixed("[hidden] ", string(margin))}
}

func (w *workbook) count(cells int) {
	if w.cells += cells; w.cells > maxCells {
		w.fail(limitError(fmt.Sprintf("The file has more than %d million cells.", maxCells/1_000_000)))
	}
}

// escapedCharacter is how Excel writes one that XML cannot hold, such as a carriage return.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escaped string) string {
		code, _ := strconv.ParseUint(escaped[2:6], 16, 16)
		return string(rune(code))
	})
}

func newRichText(n *node) richText {
	text := newRuns(true)
	text.add(unescape(n.child("t").text), look{})
	hasRuns := false
	n.each("r", func(run *node) {
		hasRuns = hasRuns || run.child("rPr") != none
		text.add(unescape(run.child("t").text), look{}.with(run.child("rPr")))
	})
	return richText{text.text(), hasRuns}
}

func (w *workbook) sheet(part string) *sheet {
	s := &sheet{}
	number := 0
	root := w.stream(part, "row", func(n *node) {
		number = n.number("r", number+1)
		row := sheetRow{number: number, hidden: n.flag("hidden")}
		column := 0
		n.each("c", func(c *node) {
			if named, err := excelize.ColumnNameToNumber(strings.TrimRight(c.attr("r"), "0123456789")); err == nil {
				column = named
			} else {
				column = min(column+1, excelize.MaxColumns)
			}
			if text := w.cellText(c); text != "" {
				row.cells = append(row.cells, cell{column, text})
			}
		})
		if w.count(len(row.cells)); len(row.cells) > 0 {
			row.cells = slices.Clip(row.cells)
			s.rows = append(s.rows, row)
		}
	})
	root.each("col", func(n *node) {
		if from, to := n.number("min", 0), min(n.number("max", 0), excelize.MaxColumns); n.flag("hidden") && from > 0 && from <= to {
			s.hiddenColumns[from]++
			s.hiddenColumns[to+1]--
		}
	})
	used := s.usedColumns()
	root.each("mergeCell", func(n *node) { w.spread(s, n.attr("ref"), used) })
	return s
}

// clockFormula matches a formula whose result is another with each saving.
var clockFormula = regexp.MustCompile(`(?i)^\s*(TODAY|NOW)\(\)\s*([-+]\s*\d+\s*)?$`)

func (w *workbook) cellText(c *node) string {
	stored, formula, style := c.child("v"), c.child("f").text, w.formats.style(c.number("s", 0))
	var text richText
	plain := func(words string) richText { return newRichText(&node{children: []*node{{name: "t", text: words}}}) }
	switch kind := c.attr("t"); {
	case formula != "" && (stored.text == "" && kind != "str" || clockFormula.MatchString(formula)):
		text = plain("=" + formula)
	case kind == "inlineStr":
		text = newRichText(c.child("is"))
	case stored.text == "":
	case kind == "s":
		if index, err := strconv.Atoi(stored.text); err == nil && index >= 0 && index < len(w.shared) {
			text = w.shared[index]
		}
	case kind == "b":
		text = plain(strings.ToUpper(strconv.FormatBool(stored.text == "1")))
	case kind == "" || kind == "n":
		text = plain(w.formats.show(stored.text, style))
	default:
		text = plain(stored.text)
	}
	if style.struck && !text.hasRuns && text.plain != "" {
		return "~~" + text.plain + "~~"
	}
	return text.plain
}

func (s *sheet) usedColumns() []int {
	var isUsed [excelize.MaxColumns + 1]bool
	for _, row := range s.rows {
		for _, c := range row.cells {
			isUsed[c.column] = true
		}
	}
	var used []int
	for column, yes := range isUsed {
		if yes {
			used = append(used, column)
		}
	}
	return used
}

// spread continues a merged cell downward and to the right, unless it is a title.
func (w *workbook) spread(s *sheet, area string, used []int) {
	first, last, _ := strings.Cut(area, ":")
	left, top, _ := excelize.CellNameToCoordinates(first)
	right, bottom, _ := excelize.CellNameToCoordinates(last)
	start, found := slices.BinarySearchFunc(s.rows, top, func(row sheetRow, number int) int { return cmp.Compare(row.number, number) })
	if !found || w.err != nil {
		return
	}
	isFilled := slices.ContainsFunc(s.rows[start].cells, func(c cell) bool { return c.column == left })
	for i := start; isFilled && i < len(s.rows) && s.rows[i].number <= bottom && w.err == nil; i++ {
		row := &s.rows[i]
		if i > start {
			row.cells = append(row.cells, cell{left, "↑"})
			w.count(1)
		}
		next, _ := slices.BinarySearch(used, left+1)
		for ; next < len(used) && used[next] <= right && len(row.cells) > 1; next++ {
			row.cells = append(row.cells, cell{used[next], "←"})
			w.count(1)
		}
	}
}

// write returns the lines of what a sheet shows and of what it hides. Empty rows and columns are in neither.
func (w *workbook) write(s *sheet) (shown, hidden []byte) {
	for column := 1; column < len(s.hiddenColumns); column++ {
		s.hiddenColumns[column] += s.hiddenColumns[column-1]
	}
	places := map[int]int{}
	for _, column := range s.usedColumns() {
		if s.hiddenColumns[column] == 0 {
			places[column] = len(places)
		}
	}
	// Rows with a single cell above and below the table are its title and its notes.
	isWide := func(row sheetRow) bool { return len(row.cells) > 1 }
	first, last := slices.IndexFunc(s.rows, isWide), len(s.rows)-1
	for last >= 0 && !isWide(s.rows[last]) {
		last--
	}
	cells := make([]string, len(places))
	for i, row := range s.rows {
		clear(cells)
		var unseen []string
		for _, c := range row.cells {
			if place, isShown := places[c.column]; isShown && !row.hidden {
				cells[place] = c.text
			} else {
				unseen = append(unseen, c.text)
			}
		}
		if place, isShown := places[row.cells[0].column]; isShown && (i < first || i > last && place == 0) {
			shown = appendRow(shown, cells[place:place+1])
		} else {
			shown = appendRow(shown, cells)
		}
		if hidden = appendRow(hidden, unseen); len(shown)+len(hidden) > maxTextBytes {
			w.fail(errTooMuchText)
		}
		if w.fail(w.ctx.Err()); w.err != nil {
			break
		}
	}
	return shown, hidden
}

// additions returns the lines of a sheet's text boxes and comments.
func (w *workbook) additions(part string) string {
	var out lines.Builder
	for _, kind := range []struct{ relation, element, prefix string }{{"drawing", "p", ""}, {"comments", "comment", "[note] "}} {
		w.tree(w.relationsOf(part).first(kind.relation)).each(kind.element, func(n *node) {
			out.Prefix = kind.prefix
			out.Text(unescape(n.words()))
			out.EndLine()
		})
	}
	return out.String()
}
