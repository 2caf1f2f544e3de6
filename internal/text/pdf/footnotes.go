package pdf

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// cutFootnotes parts a column's rows from the footnotes at their end. Those go to the end of the document, since
// their place among the paragraphs depends on where the pages break.
func cutFootnotes(rows []*row) (body, notes []*row) {
	start, largest := len(rows), 0.0
	for i := len(rows) - 1; i > 0 && len(rows[i].blocks) == 1; i-- {
		first := rows[i].blocks[0].lines[0]
		largest = max(largest, first.size)
		above := rows[i-1]
		frame := above.column.page.frame
		if first.top > frame.middleY() && largest <= 1.05*first.size && startsFootnote(first, above) {
			start = i
		}
	}
	return rows[:start], rows[start:]
}

// startsFootnote reports whether a line starts with a number or star, and is set off from the row above: by a short
// rule, or by smaller type and a raised mark.
func startsFootnote(line *piece, above *row) bool {
	mark, _ := utf8.DecodeRuneInString(line.text())
	if !unicode.IsDigit(mark) && !strings.ContainsRune("*†", mark) {
		return false
	}
	rule, ruled := above.column.page.rules.acrossAt(above.column.left+line.size, above.bottom+ruleJoint, line.top)
	isRaised := line.spans[0].size < 0.9*line.size
	return ruled && rule.width() < 0.7*above.column.width() && line.size <= above.size() || isRaised && len(above.blocks) == 1 && line.size < 0.95*above.size()
}
