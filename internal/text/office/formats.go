package office

import (
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// cellStyle is what a cell's format changes about its text.
type cellStyle struct {
	struck bool
	// code is a format of numbers that the file spells out; builtIn, the id of one that every program knows.
	code    string
	builtIn int
}

// formats shows numbers as a sheet does. Excelize does that only for a cell, so each format gets one in a blank file.
type formats struct {
	styles []cellStyle
	blank  *excelize.File
	cells  map[cellStyle]string
	// shown holds the first results, since dates and prices recur and excelize is slow.
	shown map[styledNumber]string
}

type styledNumber struct {
	number float64
	cell   string
}

const blankSheet = "Sheet1"

func newFormats(root *node, date1904 bool) *formats {
	// The short date follows the reader's own settings, so any spelling is right, and only this one is unambiguous.
	f := &formats{blank: excelize.NewFile(excelize.Options{ShortDatePattern: "yyyy-mm-dd"}), cells: map[cellStyle]string{}, shown: map[styledNumber]string{}}
	_ = f.blank.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904}) // it fails only for a damaged file
	codes := map[int]string{}
	root.child("numFmts").each("numFmt", func(n *node) { codes[n.number("numFmtId", 0)] = n.attr("formatCode") })
	fonts := root.child("fonts").children
	for _, n := range root.child("cellXfs").children {
		style := cellStyle{builtIn: n.number("numFmtId", 0)}
		if code, spelled := codes[style.builtIn]; spelled {
			if style.builtIn = 0; !strings.EqualFold(code, "General") {
				style.code = code
			}
		}
		if font := n.number("fontId", 0); font >= 0 && font < len(fonts) {
			style.struck = look{}.with(fonts[font]).struck
		}
		f.styles = append(f.styles, style)
	}
	return f
}

func (f *formats) style(index int) cellStyle {
	if index < 0 || index >= len(f.styles) {
		return cellStyle{}
	}
	return f.styles[index]
}

// show returns a stored number as its cell shows it.
func (f *formats) show(stored string, style cellStyle) string {
	const shownDigits, mostFormats, longestCode, mostKept = 15, 1000, 255, 50_000
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	// Programs store 0.1+0.2 with different tails.
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', shownDigits, 64), 64)
	general := strconv.FormatFloat(number, 'f', -1, 64)
	name, known := f.cells[style]
	if !known {
		if style.code == "" && style.builtIn == 0 || len(f.cells) >= mostFormats || len(style.code) > longestCode {
			return general
		}
		name = "A" + strconv.Itoa(len(f.cells)+1)
		f.cells[style] = name
		format := &excelize.Style{NumFmt: style.builtIn}
		if style.code != "" {
			format.CustomNumFmt = &style.code
		}
		if id, err := f.blank.NewStyle(format); err != nil || f.blank.SetCellStyle(blankSheet, name, name, id) != nil {
			return general
		}
	}
	if shown, known := f.shown[styledNumber{number, name}]; known {
		return shown
	}
	if f.blank.SetCellDefault(blankSheet, name, general) != nil {
		return general
	}
	shown, err := f.blank.GetCellValue(blankSheet, name)
	if err != nil {
		return general
	}
	if len(f.shown) < mostKept {
		f.shown[styledNumber{number, name}] = shown
	}
	return shown
}
