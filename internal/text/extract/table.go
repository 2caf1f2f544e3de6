package extract

import (
	"cmp"
	"strconv"
)

const (
	// maxCellChars is the length past which a cell is taken to lay out a page and not to hold a value.
	maxCellChars = 2000
	// spannedCell stands in each further column that a cell spans, up to maxSpan.
	spannedCell = "←"
	maxSpan     = 20
)

// cells calls yield with each cell of row i. Those of a table made from roles may lie in wrappers.
func (p *page) cells(i int32) func(yield func(int32) bool) {
	return func(yield func(int32) bool) {
		for j := i + 1; j < p.boxes[i].end; j++ {
			if p.boxes[j].names&nameCell != 0 {
				if !yield(j) {
					return
				}
				j = p.boxes[j].end - 1
			}
		}
	}
}

// isDataRow reports whether row i reads best as one line: it has several cells, they hold all its text, and none
// holds a page's worth of it.
func (p *page) isDataRow(i int32) bool {
	count, chars := 0, int32(0)
	for cell := range p.cells(i) {
		b := &p.boxes[cell]
		if b.chars > maxCellChars || b.holds&(hasTitle|hasMain) != 0 || b.holds&(hasTable|hasCode) != 0 && b.chars > 4*proseChars {
			return false
		}
		count, chars = count+1, chars+b.chars
	}
	return count > 1 && chars == p.boxes[i].chars
}

// row writes a row as one line. Empty cells keep their place, since the column tells whose value it is.
func (r *renderer) row(i int32) {
	start, first, empty := len(r.out.buf), true, true
	r.out.inCell++
	for cell := range r.cells(i) {
		b := &r.boxes[cell]
		if b.why == whyExcluded {
			r.box(cell)
			continue
		}
		if !first {
			r.out.border()
		}
		first = false
		before := len(r.out.buf)
		r.box(cell)
		empty = empty && len(r.out.buf) == before
		span, _ := strconv.Atoi(cmp.Or(attribute(b.node, "colspan"), attribute(b.node, "aria-colspan"), "1"))
		for range min(span, maxSpan) - 1 {
			r.out.border()
			r.out.word(spannedCell)
		}
	}
	r.out.inCell--
	if empty {
		r.out.buf, r.out.striking = r.out.buf[:start], r.out.striking && r.out.inCell > 0
	}
}
