package diff

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fineprint.example/fineprint/internal/text/value"
)

const (
	// cellBorder parts the cells of a table row.
	cellBorder = " | "
	// fromLeft and fromAbove continue a cell that spans columns or rows.
	fromLeft, fromAbove = "←", "↑"
)

func splitCells(line, border string) []string {
	var cells []string
	if border == cellBorder {
		// A row that opens or ends with an empty cell has lost the space there.
		for cell := range strings.SplitSeq(line, "|") {
			if last := len(cells) - 1; last >= 0 && strings.HasSuffix(cells[last], `\`) {
				cells[last] += "|" + cell
			} else {
				cells = append(cells, cell)
			}
		}
	} else if cells = strings.Split(line, border); strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes = rune(border[0]), true
		if fields, err := reader.Read(); err == nil {
			cells = fields
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

func isRow(line string) bool {
	return strings.Contains(line, cellBorder) || strings.HasPrefix(line, "| ") || strings.HasSuffix(line, " |")
}

// cellComma is a comma that is neither that of a sentence nor that of a number.
var cellComma = regexp.MustCompile(`\D,\S|,[^\d\s]|,\d\d?\.\d|,\d{4}`)

// separatorOf returns what parts the cells of a page that is a CSV, or "".
func separatorOf(lines []string) string {
	sample := lines[:min(len(lines), 50)]
	for _, separator := range []string{"\t", ";", ","} {
		widths, most := map[int]int{}, 0
		for _, line := range sample {
			if width := len(splitCells(line, separator)); width > 1 && !isRow(line) && !(strings.HasSuffix(line, ".") && strings.Contains(line, separator+" ")) {
				widths[width]++
				most = max(most, widths[width])
			}
		}
		// A title above the rows, or a note below them, is no row.
		if most >= 2 && most*3 >= len(sample)*2 && (separator != "," || slices.ContainsFunc(sample, cellComma.MatchString)) {
			return separator
		}
	}
	return ""
}

// readTables makes an entry of each cell. It reports false if there are too many.
func (l *layout) readTables() bool {
	border := separatorOf(l.lines)
	inTable := func(line string) bool { return strings.Contains(line, border) }
	if border == "" {
		border, inTable = cellBorder, isRow
	}
	var last table
	for n := 0; n < len(l.lines); {
		if !inTable(l.lines[n]) {
			n++
			continue
		}
		t := table{first: n}
		for ; n < len(l.lines) && inTable(l.lines[n]); n++ {
			cells := splitCells(l.lines[n], border)
			if len(t.rows) > 0 && (len(cells) != len(t.rows[0]) || t.opensAnother(cells)) {
				break
			}
			if t.rows = append(t.rows, cells); len(l.entries)+len(t.rows)*len(cells) > maxEntries {
				return false
			}
		}
		t.place = &Place{Name: l.titleAbove(t.first, last), border: border}
		t.readHeader(last)
		l.addTable(t)
		last = t
	}
	return true
}

// table is a run of rows with as many cells each.
type table struct {
	first int // line
	rows  [][]string
	// headerRows is how many of the rows name the columns.
	headerRows int
	place      *Place
}

func (t table) end() int { return t.first + len(t.rows) }

// opensAnother reports whether a row is the header of a table that follows this one at once.
func (t table) opensAnother(row []string) bool {
	return len(t.rows) > 1 && row[0] == t.rows[0][0] && namesColumns(t.rows[0]) && namesColumns(row) &&
		t.rows[len(t.rows)-1][0] != row[0] && slices.ContainsFunc(t.rows[len(t.rows)-1][1:], value.HoldsPrice)
}

// titleAbove returns the nearest title above a table, or else that of the table before it.
func (l *layout) titleAbove(first int, last table) string {
	const reach = 3
	for n := first - 1; n >= max(first-reach, last.end()); n-- {
		if isTitle(l.lines[n]) {
			return l.lines[n]
		}
	}
	if last.place != nil && first == last.end() {
		return last.place.Name
	}
	return ""
}

// namesColumns reports whether a row could be a header: it has no bare price, and no mark or word that repeats.
func namesColumns(row []string) bool {
	named := 0
	for i, cell := range row[1:] {
		switch {
		case cell == "" || cell == fromLeft:
		case !strings.ContainsFunc(cell, value.IsWordRune), len(cell) > shortLine,
			value.HoldsPrice(cell) && !hasWord(withoutValues(cell)),
			!hasWord(cell) && !value.HoldsYear(cell) && row[0] != "",
			row[0] != "" && columnName(cell) == columnName(row[i]):
			return false
		default:
			named++
		}
	}
	return named > 0
}

// readHeader finds the names of the columns: in the first rows, or in the table that a subheading interrupts.
func (t *table) readHeader(last table) {
	top := t.rows[0]
	continues := last.place != nil && len(last.place.Header) == len(top) && t.first-last.end() <= 1
	// Words above numbers are a header, but after a subheading they may be a row, such as "Support | Mail | Phone".
	isHeader := len(t.rows) > 1 && namesColumns(top)
	if isHeader && top[0] != "" && (continues || slices.ContainsFunc(top[1:], value.HasDigit)) {
		isHeader = continues && top[0] == last.rows[0][0] ||
			!slices.ContainsFunc(top[1:], isBareAmount) && slices.ContainsFunc(slices.Concat(top[1:], t.rows[1][1:]), value.HoldsPrice)
	}
	if !isHeader {
		if continues {
			t.place.Header = last.place.Header
		}
		return
	}
	t.headerRows = 1
	if next := t.rows[1]; len(t.rows) > 2 && (next[0] == "" || next[0] == fromAbove || next[0] == top[0]) && namesColumns(next) {
		t.headerRows = 2
	}
	t.place.Header = make([]string, len(top))
	for _, row := range t.rows[:t.headerRows] {
		name := ""
		for i, cell := range row {
			if cell != fromLeft {
				name = columnName(cell)
			}
			if name != t.place.Header[i] && cell != fromAbove {
				t.place.Header[i] = joinLabel(t.place.Header[i], name)
			}
		}
	}
}

// isBareAmount is true for "10 GB", and false for what more often names a column: "12 months" or "2027".
func isBareAmount(cell string) bool {
	meaning := value.Meaning(cell)
	return value.HasDigit(cell) && withoutValues(cell) == "" && !value.HoldsYear(cell) &&
		!strings.HasSuffix(meaning, "/month") && !strings.HasSuffix(meaning, "/year")
}

// columnName leaves out the price of a header such as "Pro $19/mo", which is a value of that column.
func columnName(cell string) string {
	if !value.HoldsPrice(cell) {
		return cell
	}
	return withoutValues(cell, value.Money)
}

// namingColumns returns the columns that can say what a row is: not prices, not empty, and no running number.
func namingColumns(rows [][]string) []int {
	const most, sample = 3, 50
	rows = rows[:min(len(rows), sample)]
	var columns []int
	for c := 0; c < len(rows[0]) && len(columns) < most; c++ {
		prices, filled := 0, 0
		for _, row := range rows {
			if value.HoldsPrice(row[c]) && !hasWord(withoutValues(row[c])) {
				prices++
			}
			if strings.ContainsFunc(row[c], value.IsWordRune) && (len(columns) == 0 || hasWord(row[c])) {
				filled++
			}
		}
		if filled > 0 && prices*2 < filled && (c > 0 || !isNumbered(rows)) {
			columns = append(columns, c)
		}
	}
	return columns
}

// isNumbered reports whether the first column counts the rows, beside another that names them.
func isNumbered(rows [][]string) bool {
	for i, row := range rows {
		if len(row) < 3 || strings.TrimSuffix(row[0], ".") != strconv.Itoa(i+1) || !hasWord(withoutValues(row[1])) {
			return false
		}
	}
	return true
}

// rowNames returns what each row is called, and how many of the naming columns that takes: one, and more where that
// is a mere code or several rows share it.
func rowNames(rows [][]string, columns []int) (names []string, used []int) {
	names, used = make([]string, len(rows)), make([]int, len(rows))
	count := map[string]int{}
	for depth, c := range columns {
		next := map[string]int{}
		above := ""
		for i, row := range rows {
			if row[c] != fromAbove && (row[c] != "" || depth > 0) {
				above = row[c]
			}
			isCode := depth == 1 && c == columns[0]+1 && value.HasDigit(names[i]) && !strings.Contains(names[i], " ") && !value.HasDigit(above)
			if depth == 0 || used[i] == depth && (count[names[i]] > 1 || isCode) {
				names[i], used[i] = joinLabel(names[i], strings.TrimPrefix(above, fromLeft)), depth+1
			}
			next[names[i]]++
		}
		count = next
	}
	return names, used
}

func (l *layout) addTable(t table) {
	body, header := t.rows[t.headerRows:], t.place.Header
	columns := namingColumns(body)
	names, used := rowNames(body, columns)
	place, numbered := keyOf(t.place.Name), isNumbered(body)
	for i, row := range t.rows {
		l.places[t.first+i] = t.place
		item, naming := "", []int(nil)
		if i >= t.headerRows {
			item, naming = names[i-t.headerRows], columns[:used[i-t.headerRows]]
		}
		first, _, _ := strings.Cut(item, " · ")
		for c, text := range row {
			if slices.Contains(naming, c) || c == 0 && numbered || i < t.headerRows && !value.HoldsPrice(text) || text == fromLeft {
				continue
			}
			e := entry{line: t.first + i, text: text, place: t.place.Name, item: item, form: cell, standsOut: item != ""}
			// With no name, a column is known by its place in a row of this width.
			column := keyOf(strconv.Itoa(c), strconv.Itoa(len(row)))
			if header != nil && header[c] != "" {
				e.column, column = header[c], keyOf(header[c])
			} else if len(row)-len(naming) > 1 && text != "" {
				e.column = "column " + strconv.Itoa(c+1)
			}
			own := keyOf(item).with(column)
			e.keys = [looseness]key{exactKey: place.with(own), nearPlaceKey: place.with(keyOf(first)).with(column), placelessKey: own}
			l.entries = append(l.entries, e)
		}
	}
}
