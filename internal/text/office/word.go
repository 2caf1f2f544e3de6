package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"fineprint.example/fineprint/internal/text/lines"
)

// maxColumns is the most that a cell spans in Word.
const maxColumns = 64

type word struct {
	*container
	parts  map[string]string
	styles styles
	lists  *lists
	// notes holds the footnotes and endnotes by kind and id, until the text cites them and they go into cited.
	notes  map[[2]string]*node
	cited  []note
	counts map[string]int
	// fields are those that are open, the innermost last.
	fields []field
	hidden *runs
	// written counts the bytes of text, which numbering can multiply.
	written int
}

type note struct {
	mark string
	body *node
}

// field is a value that Word works out. Its code comes first, and then the result that it showed last.
type field struct {
	code     string
	inResult bool
}

// isClockOrPage reports whether a field's result moves with each saving or each new layout.
func (f field) isClockOrPage() bool {
	name, _, _ := strings.Cut(strings.ToUpper(strings.TrimSpace(f.code)), " ")
	return slices.Contains([]string{"PAGE", "NUMPAGES", "SECTIONPAGES", "PAGEREF", "DATE", "TIME", "PRINTDATE", "SAVEDATE", "EDITTIME", "REVNUM"}, name)
}

// readWord gives the headers, the body, the footnotes and endnotes, the comments and the footers, in that order.
func readWord(c *container, name string, main *node) Document {
	related := c.relationsOf(name)
	w := &word{container: c, parts: related.byID(), notes: map[[2]string]*node{}, counts: map[string]int{}, hidden: newRuns(false)}
	w.styles = newStyles(c.tree(related.first("styles")))
	w.lists = newLists(c.tree(related.first("numbering")), w.styles)
	for _, kind := range []string{"footnote", "endnote"} {
		c.tree(related.first(kind+"s")).each(kind, func(n *node) { w.notes[[2]string{kind, n.attr("id")}] = n })
	}
	text := w.running(main, "headerReference")
	text = w.blocks(text, main.child("body"), false)
	for len(w.cited) > 0 { // a note may cite another
		next := w.cited[0]
		w.cited = w.cited[1:]
		text = append(text, "^"+next.mark+" "+w.asOneLine(next.body, false)+"\n"...)
	}
	c.tree(related.first("comments")).each("comment", func(comment *node) {
		if said := w.asOneLine(comment, false); said != "" {
			text = append(text, "[note] "+said+"\n"...)
		}
	})
	text = append(text, w.running(main, "footerReference")...)
	return Document{lines.Literal(string(text)), prefixed("[hidden] ", w.hidden.text())}
}

func prefixed(prefix, text string) string {
	all := lines.Split(text)
	for i, line := range all {
		all[i] = prefix + line
	}
	return lines.Join(all)
}

// running returns each distinct line of the headers, or of the footers, that the sections name.
func (w *word) running(main *node, reference string) []byte {
	var text []byte
	seen := map[string]bool{}
	main.each(reference, func(n *node) {
		for line := range strings.Lines(string(w.blocks(nil, w.tree(w.parts[n.attr("id")]), false))) {
			if !seen[line] {
				seen[line], text = true, append(text, line...)
			}
		}
	})
	return text
}

func (w *word) asOneLine(n *node, inCell bool) string {
	return strings.Join(lines.Split(string(w.blocks(nil, n, inCell))), " ")
}

// blocks adds the lines of the paragraphs and tables in n.
func (w *word) blocks(text []byte, n *node, inCell bool) []byte {
	for _, child := range n.children {
		if w.fail(w.ctx.Err()); w.err != nil {
			break
		}
		switch child.name {
		case "p":
			text = w.paragraph(text, child, inCell)
		case "tbl":
			text = w.table(text, child, inCell)
		case "altChunk": // another file, which Word shows in this place
			text = append(text, "[attachment] "+w.hash(w.parts[child.attr("id")])+"\n"...)
		case "Fallback":
		default:
			text = w.blocks(text, child, inCell)
		}
	}
	return text
}

func (w *word) count(text string) {
	if w.written += len(text); w.written > maxTextBytes {
		w.fail(errTooMuchText)
	}
}

// paragraph is one being written.
type paragraph struct {
	*runs
	// boxes are the text boxes that are anchored in it.
	boxes []*node
}

func (w *word) paragraph(text []byte, n *node, inCell bool) []byte {
	properties := n.child("pPr")
	style := cmp.Or(properties.child("pStyle").attr("val"), w.styles.normal)
	p := &paragraph{runs: newRuns(inCell)}
	// A paragraph whose deletion is tracked takes no number, as it will have none once that is accepted.
	if properties.child("rPr").child("del") == none {
		if label := w.lists.next(properties, style); label != "" {
			p.out.Prefix = label + " "
		}
	}
	w.inline(p, n, w.styles.look(style, look{}))
	w.hidden.endLine()
	w.fields = w.fields[:0] // none that is left out is longer, and one that is never closed must not hide the rest
	if said := p.text(); said != "" {
		w.count(said)
		text = append(append(text, said...), '\n')
	}
	for _, box := range p.boxes {
		text = w.blocks(text, box, inCell)
	}
	return text
}

func (w *word) inline(p *paragraph, parent *node, l look) {
	for _, n := range parent.children {
		switch n.name {
		case "pPr", "rPr", "sdtPr", "Fallback", "rt":
		case "r":
			properties := n.child("rPr")
			own := w.styles.look(properties.child("rStyle").attr("val"), l).with(properties)
			own.struck = own.struck || parent.name == "del" || parent.name == "moveFrom" // whatever the run says
			w.inline(p, n, own)
		case "del", "moveFrom":
			w.inline(p, n, look{true, l.hidden, l.shift})
		case "sup": // of a formula
			w.inline(p, n, look{l.struck, l.hidden, "superscript"})
		case "den":
			w.say(p, "/", l)
			w.inline(p, n, l)
		case "t", "delText":
			w.say(p, n.text, l)
		case "tab", "ptab":
			w.say(p, " ", l)
		case "noBreakHyphen":
			w.say(p, "-", l)
		case "sym":
			code, _ := strconv.ParseUint(n.attr("char"), 16, 16)
			w.say(p, string(rune(code)), l)
		case "br", "cr":
			p.endLine()
		case "footnoteReference", "endnoteReference":
			w.cite(p, n, l)
		case "txbxContent":
			p.boxes = append(p.boxes, n)
		case "fldSimple":
			if !(field{code: n.attr("instr")}).isClockOrPage() {
				w.inline(p, n, l)
			}
		case "fldChar", "instrText":
			w.field(p, n, l)
		default:
			w.inline(p, n, l)
		}
	}
}

func (w *word) say(p *paragraph, text string, l look) {
	switch {
	case len(w.fields) > 0 && w.fields[len(w.fields)-1].isClockOrPage():
	case l.hidden:
		w.hidden.add(text, l)
	default:
		p.add(strings.ReplaceAll(text, "‑", "-"), l)
	}
}

func (w *word) field(p *paragraph, n *node, l look) {
	last := len(w.fields) - 1
	switch kind := n.attr("fldCharType"); {
	case kind == "begin":
		w.say(p, formValue(n.child("ffData")), l)
		w.fields = append(w.fields, field{})
	case last < 0:
	case kind == "end":
		w.fields = w.fields[:last]
	case kind == "separate":
		w.fields[last].inResult = true
	case !w.fields[last].inResult && len(w.fields[last].code) < 64:
		w.fields[last].code += n.text
	}
}

// formValue returns what a checkbox or drop-down list shows. Other fields have their value as text.
func formValue(data *node) string {
	if box := data.child("checkBox"); box != none {
		if box.child("checked").isOn() || box.child("checked") == none && box.child("default").isOn() {
			return "[x]"
		}
		return "[ ]"
	}
	var entries []string
	list := data.child("ddList")
	list.each("listEntry", func(n *node) { entries = append(entries, n.attr("val")) })
	if chosen := list.child("result").number("val", 0); chosen >= 0 && chosen < len(entries) {
		return entries[chosen]
	}
	return ""
}

// cite numbers a note by its place in the text. Its id is any number that the last program chose.
func (w *word) cite(p *paragraph, reference *node, l look) {
	kind := strings.TrimSuffix(reference.name, "Reference")
	key := [2]string{kind, reference.attr("id")}
	body := w.notes[key]
	if body == nil {
		return
	}
	delete(w.notes, key)
	w.counts[kind]++
	mark := strconv.Itoa(w.counts[kind])
	if kind == "endnote" {
		mark = lines.Number(w.counts[kind], "i")
	}
	w.cited = append(w.cited, note{mark, body})
	p.flush()
	w.say(p, mark, look{l.struck, l.hidden, "superscript"})
}

func (w *word) table(text []byte, table *node, inCell bool) []byte {
	var rows [][]string
	width := 0
	table.each("tr", func(row *node) {
		cells := make([]string, min(maxColumns, max(0, row.child("trPr").child("gridBefore").number("val", 0))))
		row.each("tc", func(cell *node) {
			properties, said := cell.child("tcPr"), w.asOneLine(cell, true)
			if merge := properties.child("vMerge"); merge != none && merge.attr("val") != "restart" && said == "" {
				said = "↑"
			}
			cells = append(cells, said)
			for range min(maxColumns, properties.child("gridSpan").number("val", 1)) - 1 {
				cells = append(cells, "←")
			}
		})
		rows, width = append(rows, cells), max(width, len(cells))
	})
	if len(rows)*width > maxTextBytes/2 {
		w.fail(errTooMuchText)
	}
	for _, cells := range rows {
		if w.err != nil {
			break
		}
		if cells = append(cells, make([]string, width-len(cells))...); inCell { // the outer table keeps its columns
			text = append(text, strings.Join(cells, ` \| `)+"\n"...)
		} else {
			text = appendRow(text, cells)
		}
	}
	return text
}
