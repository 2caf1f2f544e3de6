package extract

import (
	"cmp"
	"path"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"fineprint.example/fineprint/internal/record"
)

const (
	tick  = "✓"
	cross = "✗"
	// maxLabel is the length in bytes past which a label describes a picture and names no value.
	maxLabel = 48
)

// icon writes what an element with no text stands for, and reports whether it stands for anything. In a table
// cell every icon is a value. Elsewhere most are decoration, and only those count that say yes, no or a price, or
// that carry a short label outside a link.
func (r *renderer) icon(i int32) bool {
	b := &r.boxes[i]
	n := b.node
	picture := n.DataAtom == atom.Img || n.DataAtom == atom.Svg
	if len(n.Attr) == 0 && !picture || n.Type != html.ElementNode || isOpaque(n) && !picture {
		return false
	}
	label := labelOf(n)
	inCell, inControl := r.out.inCell > 0, r.inControl > 0
	switch {
	case label == "":
	case holdsPrice(label), inCell, isYesOrNo(label) && !inControl,
		len(label) <= maxLabel && !inControl && (r.inItem > 0 || n.DataAtom != atom.Img && !b.block && !hasAttribute(n, "title")):
		r.out.word(label)
		return true
	}
	if inControl && !inCell || b.end > i+1 && b.names&(nameTick|nameCross) == 0 {
		return false
	}
	source := sourceOf(n)
	sign := signOf(b.names|namesInWords(source), attribute(n, "class")+" "+source, inCell || r.inItem > 0)
	if sign == "" && inCell && (picture || b.names&nameIcon != 0) && r.isAloneInCell(i) {
		sign = "[icon " + cmp.Or(source, shapeOf(n)) + "]"
	}
	if sign != "" {
		r.out.word(sign)
	}
	return sign != ""
}

// markedState writes the tick or cross that a style sheet draws before an item or cell with such a class.
func (r *renderer) markedState(b *box) {
	if b.node.DataAtom != atom.Li && b.names&nameCell == 0 || b.links > 0 && b.linked == b.chars {
		return
	}
	for class := range strings.FieldsSeq(strings.ToLower(attribute(b.node, "class"))) {
		state := class[strings.LastIndexAny(class, "-_")+1:]
		saysNo := state == "no" && (b.holds&hasDigit == 0 || b.node.DataAtom == atom.Li) // in a cell it may be short for "number"
		if saysNo || state == "disabled" || isDenied(class) || nameOfWord([]byte(state)) == nameCross {
			r.out.word(cross)
			return
		}
	}
	if b.names&nameTick != 0 {
		r.out.word(tick)
	}
}

// isDenied reports whether a class is like "not-included".
func isDenied(class string) bool {
	_, rest, found := strings.Cut(class, "not")
	return found && namesInWords(rest)&nameTick != 0
}

// signOf returns the tick or cross that an icon's names ask for. A name such as "close" means no only among values.
func signOf(names name, words string, amongValues bool) string {
	if amongValues {
		for word := range strings.FieldsFuncSeq(strings.ToLower(words), func(r rune) bool { return !unicode.IsLetter(r) }) {
			switch word {
			case "close", "minus", "dash", "remove", "cancel", "ban", "not":
				return cross
			}
		}
		for class := range strings.FieldsSeq(strings.ToLower(words)) {
			if last := class[strings.LastIndexAny(class, "-_")+1:]; last == "no" || last == "x" && names&nameIcon != 0 && !strings.Contains(class, "flip") {
				return cross
			}
		}
	}
	switch {
	case names&nameCross != 0 && (amongValues || names&nameIcon != 0):
		return cross
	case names&nameTick != 0:
		return tick
	}
	return ""
}

func (p *page) isAloneInCell(i int32) bool {
	for ; i > 0 && p.boxes[i].chars == 0; i = p.boxes[i].parent {
		if p.boxes[i].names&nameCell != 0 {
			return true
		}
	}
	return false
}

func labelOf(n *html.Node) string {
	label := cmp.Or(attribute(n, "aria-label"), attribute(n, "alt"), attribute(n, "title"))
	for child := n.FirstChild; label == "" && child != nil && n.DataAtom == atom.Svg; child = child.NextSibling {
		if child.DataAtom == atom.Title {
			label = textOf(child)
		}
	}
	if label == "" {
		switch attribute(n, "aria-checked") {
		case "true":
			return tick
		case "false":
			return cross
		}
		return ""
	}
	return oneLine(label)
}

func isYesOrNo(label string) bool {
	switch strings.ToLower(label) {
	case tick, cross, "✔", "✘", "✅", "❌", "yes", "no", "included", "not included", "excluded", "available", "not available",
		"unavailable", "check", "checkmark", "check mark", "tick", "cross", "true", "false", "supported", "not supported",
		"ja", "nein", "nee", "nej", "enthalten", "nicht enthalten", "inklusive", "oui", "non", "inclus",
		"non inclus", "sí", "sì", "incluido", "no incluido", "incluso", "non incluso", "sim", "não", "tak", "nie", "ano",
		"áno", "ne", "да", "нет":
		return true
	}
	return false
}

// sourceOf returns the name of an icon's file or symbol, without the folder and hash that a build gives it.
func sourceOf(n *html.Node) string {
	source := attribute(n, "src")
	if n.DataAtom == atom.Svg {
		for inner := range n.Descendants() {
			if inner.Data == "use" && inner.Type == html.ElementNode {
				source = attribute(inner, "href")
				return source[strings.LastIndexByte(source, '#')+1:]
			}
		}
	}
	if source == "" || strings.HasPrefix(source, "data:") {
		return ""
	}
	source, _, _ = strings.Cut(source, "?")
	source, _, _ = strings.Cut(path.Base(source), ".")
	return source
}

// shapeOf returns a short code that tells nameless icons apart.
func shapeOf(n *html.Node) string {
	shape := []string{attribute(n, "src")}
	for inner := range n.Descendants() {
		if inner.Type == html.ElementNode {
			shape = append(shape, inner.Data, attribute(inner, "d"), attribute(inner, "points"))
		}
	}
	words := strings.Fields(cmp.Or(strings.Join(shape, " "), attribute(n, "class")))
	return record.Sum([]byte(strings.Join(words, " ")))[:6]
}
