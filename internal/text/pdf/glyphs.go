package pdf

import (
	"math"
	"slices"
	"sort"
	"unicode"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// glyph is a visible character. Its box is as wide as its advance, and reaches from its baseline to the height of
// its capitals.
type glyph struct {
	box
	char rune
	size float64
	// origin is where it starts on its baseline, as a box with no extent.
	origin  box
	quarter int
	// spaced is set if PDFium saw a space before it; restarts, if it saw a new line, which it also does for a superscript.
	spaced, restarts bool
	struck           bool
}

// Measures of a glyph, in parts of the font's size.
const (
	capHeight   = 0.7
	narrowDigit = 0.43
)

// glyphs returns a page's glyphs in the order in which the file draws them, with boxes that place has yet to finish.
func (f *file) glyphs(at requests.Page) []glyph {
	text := must(f.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: at})).TextPage
	count := max(0, must(f.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text})).Count)
	if f.characters += count; f.characters > maxCharacters {
		panic(errTooLong)
	}
	glyphs := make([]glyph, 0, count)
	var next glyph
	for index := range count {
		char := rune(must(f.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text, Index: index})).Unicode)
		switch {
		case char == '\r' || char == '\n':
			next.restarts = true
		case unicode.IsSpace(char):
			next.spaced = true
		default:
			bounds := rect(must(f.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: text, Index: index})).Rect)
			// Calls into the sandbox are slow, and a glyph as high as the one before has its size and baseline.
			if len(glyphs) == 0 || next.quarter%2 != 0 || bounds.top != next.top || bounds.bottom != next.bottom {
				f.measure(&next, text, index)
			}
			next.box, next.char = bounds, char
			glyphs = append(glyphs, next)
			if unicode.IsDigit(char) && next.quarter == 0 && !next.spaced && bounds.width() < narrowDigit*next.size {
				f.liftSuperior(&glyphs[len(glyphs)-1], text, index)
			}
			next.spaced, next.restarts = false, false
		}
	}
	must(f.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text}))
	orderRightToLeft(glyphs)
	return glyphs
}

// orderRightToLeft turns round the words of a right-to-left script that PDFium gives from the left, as it does
// where a file names the characters behind its glyphs.
func orderRightToLeft(glyphs []glyph) {
	for start, end := 0, 1; start < len(glyphs); start, end = end, end+1 {
		for end < len(glyphs) && isRightToLeft(glyphs[end].char) && isRightToLeft(glyphs[start].char) && !glyphs[end].spaced && glyphs[end].origin.top == glyphs[start].origin.top {
			end++
		}
		if word := glyphs[start:end]; word[0].quarter == 0 && word[0].left < word[len(word)-1].left {
			first, last := &word[0], &word[len(word)-1]
			first.spaced, first.restarts, last.spaced, last.restarts = false, false, first.spaced, first.restarts
			slices.Reverse(word)
		}
	}
}

func (f *file) measure(g *glyph, text references.FPDF_TEXTPAGE, index int) {
	origin := must(f.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: text, Index: index}))
	size := must(f.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: text, Index: index})).FontSize
	m := must(f.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: text, Index: index})).Matrix
	g.origin = between(origin.X, -origin.Y, origin.X, -origin.Y)
	g.size = max(1, math.Abs(size)*math.Hypot(float64(m.C), float64(m.D)))
	// A slanted watermark counts as turned, which keeps it out of the lines that it crosses.
	switch angle := math.Atan2(float64(m.B)*size, float64(m.A)*size) * 180 / math.Pi; {
	case math.Abs(angle) > 160:
		g.quarter = 2
	case angle > 20:
		g.quarter = 1
	case angle < -20:
		g.quarter = 3
	default:
		g.quarter = 0
	}
}

// liftSuperior finds a font's own superscript digits, which share the size and baseline of the others.
func (f *file) liftSuperior(g *glyph, text references.FPDF_TEXTPAGE, index int) {
	ink := must(f.FPDFText_GetCharBox(&requests.FPDFText_GetCharBox{TextPage: text, Index: index}))
	if g.origin.bottom+ink.Bottom > 0.2*g.size {
		g.origin.bottom -= 0.35 * g.size
		g.origin.top, g.size = g.origin.bottom, 0.6*g.size
	}
}

// mainDirection is the one in which most of a page's glyphs run.
func mainDirection(glyphs []glyph) direction {
	var quarters [4]int
	lead := 0 // of right-to-left letters over the others
	for _, g := range glyphs {
		quarters[g.quarter]++
		if isRightToLeft(g.char) {
			lead++
		} else if unicode.IsLetter(g.char) {
			lead--
		}
	}
	return direction{slices.Index(quarters[:], slices.Max(quarters[:])), lead > 0}
}

func isRightToLeft(r rune) bool {
	return r >= 0x590 && unicode.In(r, unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Thaana)
}

// place returns the glyphs of this direction, turned upright.
func (d direction) place(glyphs []glyph) []glyph {
	var placed []glyph
	for _, g := range glyphs {
		if g.quarter == d.quarter {
			g.box = d.turn(g.box)
			g.bottom = d.turn(g.origin).bottom
			g.top = g.bottom - capHeight*g.size
			placed = append(placed, g)
		}
	}
	return placed
}

// markStruck marks the glyphs that a stroke runs through. It returns the strokes that neither strike out nor
// underline, and so may be rules.
func markStruck(glyphs []glyph, strokes []box) []box {
	if len(strokes) == 0 {
		return nil
	}
	byBaseline := make([]*glyph, len(glyphs))
	largest := 0.0
	for i := range glyphs {
		byBaseline[i], largest = &glyphs[i], max(largest, glyphs[i].size)
	}
	sort.SliceStable(byBaseline, func(i, j int) bool { return byBaseline[i].bottom < byBaseline[j].bottom })
	return slices.DeleteFunc(strokes, func(stroke box) bool {
		if stroke.width() <= stroke.height() {
			return false
		}
		y := stroke.middleY()
		var through []*glyph
		covered := 0.0
		first := sort.Search(len(byBaseline), func(i int) bool { return byBaseline[i].bottom >= y-largest })
		for _, g := range byBaseline[first:] {
			if g.bottom > y+largest {
				break
			}
			rise := (g.bottom - y) / g.size
			if g.middleX() < stroke.left || g.middleX() > stroke.right || rise < -0.25 || rise > 0.55 || stroke.height() > 1.5*g.size {
				continue
			}
			covered += g.width()
			if rise > 0.15 {
				through = append(through, g)
			}
		}
		// A table's rule that grazes some text is far longer than that text.
		if covered < stroke.width()/2 {
			return false
		}
		for _, g := range through {
			g.struck = true
		}
		return true
	})
}
