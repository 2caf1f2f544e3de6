package pdf

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/klippa-app/go-pdfium/structs"
)

// box is a rectangle whose top is the smaller coordinate.
type box struct{ left, top, right, bottom float64 }

func between(x1, y1, x2, y2 float64) box {
	return box{min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)}
}

// rect takes a rectangle of PDFium's, whose y grows upward.
func rect(r structs.FPDF_FS_RECTF) box {
	return between(float64(r.Left), -float64(r.Top), float64(r.Right), -float64(r.Bottom))
}

func (b box) width() float64   { return b.right - b.left }
func (b box) height() float64  { return b.bottom - b.top }
func (b box) middleX() float64 { return (b.left + b.right) / 2 }
func (b box) middleY() float64 { return (b.top + b.bottom) / 2 }

// overlapX is the width that two boxes share; it is negative for the gap between them.
func (b box) overlapX(o box) float64 { return min(b.right, o.right) - max(b.left, o.left) }
func (b box) overlapY(o box) float64 { return min(b.bottom, o.bottom) - max(b.top, o.top) }

func (b box) shifted(x float64) box { return box{b.left + x, b.top, b.right + x, b.bottom} }

func (b box) union(o box) box {
	return box{min(b.left, o.left), min(b.top, o.top), max(b.right, o.right), max(b.bottom, o.bottom)}
}

// direction is the way that text runs: quarter turns to the left, and whether its script runs from right to left.
type direction struct {
	quarter  int
	mirrored bool
}

// turn moves a box so that text of this direction runs from left to right, which is all that the layout knows.
func (d direction) turn(b box) box {
	for range d.quarter {
		b = box{-b.bottom, b.left, -b.top, b.right}
	}
	if d.mirrored {
		b.left, b.right = -b.right, -b.left
	}
	return b
}

// rules are the lines drawn on a page: those across it sorted from the top, those down it from the left.
type rules struct{ across, down []box }

// ruleJoint is the gap in points up to which two strokes are one rule, since tables are often drawn cell by cell.
const ruleJoint = 2

func newRules(strokes []box) rules {
	var across, down []box
	for _, stroke := range strokes {
		if stroke.height() <= maxRuleWidth && stroke.width() > stroke.height() {
			across = append(across, stroke)
		} else if stroke.width() <= maxRuleWidth {
			down = append(down, stroke)
		}
	}
	return rules{joinAcross(across), transpose(joinAcross(transpose(down)))}
}

func transpose(boxes []box) []box {
	for i, b := range boxes {
		boxes[i] = box{b.top, b.left, b.bottom, b.right}
	}
	return boxes
}

func joinAcross(strokes []box) []box {
	for i, stroke := range strokes {
		y := math.Round(stroke.middleY())
		strokes[i].top, strokes[i].bottom = y, y
	}
	slices.SortFunc(strokes, func(a, b box) int { return cmp.Or(cmp.Compare(a.top, b.top), cmp.Compare(a.left, b.left)) })
	var joined []box
	for _, stroke := range strokes {
		if last := len(joined) - 1; last >= 0 && joined[last].top == stroke.top && stroke.left <= joined[last].right+ruleJoint {
			joined[last] = joined[last].union(stroke)
		} else {
			joined = append(joined, stroke)
		}
	}
	return joined
}

// acrossAt returns the first rule that passes x between two heights.
func (r rules) acrossAt(x, from, to float64) (box, bool) {
	for _, rule := range r.across[sort.Search(len(r.across), func(i int) bool { return r.across[i].top >= from }):] {
		if rule.top > to {
			break
		}
		if rule.left <= x && x <= rule.right {
			return rule, true
		}
	}
	return box{}, false
}

// lastAcrossAt returns the nearest rule that passes x above the height y.
func (r rules) lastAcrossAt(x, y float64) (box, bool) {
	for _, rule := range slices.Backward(r.across[:sort.Search(len(r.across), func(i int) bool { return r.across[i].top > y })]) {
		if rule.left <= x && x <= rule.right {
			return rule, true
		}
	}
	return box{}, false
}

// downAt returns the rules that pass the height y between two values of x.
func (r rules) downAt(y, from, to float64) []box {
	var found []box
	for _, rule := range r.down[sort.Search(len(r.down), func(i int) bool { return r.down[i].left >= from }):] {
		if rule.left > to {
			break
		}
		if rule.top <= y && y <= rule.bottom {
			found = append(found, rule)
		}
	}
	return found
}

// walls returns the x of the nearest rule on each side of a box, or an infinity where there is none.
func (r rules) walls(b box) (left, right float64) {
	left, right = math.Inf(-1), math.Inf(1)
	for _, rule := range r.downAt(b.middleY(), left, right) {
		if rule.left > b.middleX() {
			return left, rule.left
		}
		left = rule.left
	}
	return left, right
}

// closes reports whether a rule down the page ends on, or crosses, a rule that goes on to both sides of it, as the
// borders of a table do. The line between two columns of text does not.
func (r rules) closes(down box) bool {
	rule, ok := r.acrossAt(down.left, down.top-ruleJoint, down.bottom+ruleJoint)
	return ok && rule.left < down.left-ruleJoint && rule.right > down.left+ruleJoint
}
