package office

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fineprint.example/fineprint/internal/text/lines"
)

// levels is how deep Word's lists go.
const levels = 9

// styles are a Word file's named formats.
type styles struct {
	byID map[string]*node
	// normal is the style of a paragraph that names none.
	normal string
}

func newStyles(root *node) styles {
	s := styles{byID: map[string]*node{}}
	root.each("style", func(n *node) {
		if s.byID[n.attr("styleId")] = n; n.flag("default") && n.attr("type") == "paragraph" {
			s.normal = n.attr("styleId")
		}
	})
	return s
}

// chain returns a style and those that it is based on.
func (s styles) chain(id string) []*node {
	const longest = 16
	var chain []*node
	for style := s.byID[id]; style != nil && id != "" && len(chain) < longest; style = s.byID[id] {
		chain, id = append(chain, style), style.child("basedOn").attr("val")
	}
	return chain
}

func (s styles) look(id string, l look) look {
	for _, style := range slices.Backward(s.chain(id)) {
		l = l.with(style.child("rPr"))
	}
	return l
}

// lists numbers the paragraphs. A file holds only the rules, and clauses refer to each other by the numbers.
type lists struct {
	styles styles
	byID   map[string]*list
}

// list is one use of a scheme of numbering. All uses of a scheme count together.
type list struct {
	levels [levels]*node
	// restarts holds the numbers at which this use starts levels anew, until it has done so.
	restarts map[int]int
	counters *[levels]counter
}

type counter struct {
	value   int
	started bool
}

func newLists(root *node, s styles) *lists {
	schemes, uses := map[string]*node{}, map[string]*node{}
	root.each("abstractNum", func(n *node) { schemes[n.attr("abstractNumId")] = n })
	root.each("num", func(n *node) { uses[n.attr("numId")] = n })
	schemeOf := func(use *node) *node {
		return cmp.Or(schemes[cmp.Or(use, none).child("abstractNumId").attr("val")], none)
	}
	counters := map[*node]*[levels]counter{}
	all := &lists{s, map[string]*list{}}
	for id, use := range uses {
		scheme := schemeOf(use)
		if linked := s.chain(scheme.child("numStyleLink").attr("val")); len(linked) > 0 {
			scheme = schemeOf(uses[linked[0].child("pPr").child("numPr").child("numId").attr("val")])
		}
		counters[scheme] = cmp.Or(counters[scheme], &[levels]counter{})
		l := &list{restarts: map[int]int{}, counters: counters[scheme]}
		for depth := range levels {
			l.levels[depth] = none
		}
		define := func(n *node) {
			if depth := n.number("ilvl", -1); depth >= 0 && depth < levels {
				l.levels[depth] = n
			}
		}
		scheme.each("lvl", define)
		use.each("lvl", define)
		use.each("lvlOverride", func(n *node) {
			if start := n.child("startOverride"); start != none {
				l.restarts[n.number("ilvl", 0)] = start.number("val", 1)
			}
		})
		all.byID[id] = l
	}
	return all
}

// next counts a paragraph, and returns its number or bullet if it has one.
func (all *lists) next(properties *node, style string) string {
	id, depth := properties.child("numPr").child("numId").attr("val"), properties.child("numPr").child("ilvl").number("val", -1)
	for _, based := range all.styles.chain(style) {
		numbered := based.child("pPr").child("numPr")
		if id = cmp.Or(id, numbered.child("numId").attr("val")); depth < 0 {
			depth = numbered.child("ilvl").number("val", -1)
		}
	}
	l := all.byID[id]
	if l == nil || depth >= levels {
		return ""
	}
	if depth < 0 {
		depth = max(0, slices.IndexFunc(l.levels[:], func(level *node) bool { return level.child("pStyle").attr("val") == style }))
	}
	l.count(depth)
	return l.label(depth)
}

func (l *list) count(depth int) {
	for above := range depth + 1 {
		c := &l.counters[above]
		start, restarts := l.restarts[above]
		switch {
		case restarts && above == depth:
			*c = counter{start, true}
			delete(l.restarts, above)
		case !c.started:
			*c = counter{l.levels[above].child("start").number("val", 0), true}
		case above == depth:
			c.value++
		}
	}
	for below := depth + 1; below < levels; below++ {
		if l.levels[below].child("lvlRestart").number("val", below) > depth {
			l.counters[below].started = false
		}
	}
}

func (l *list) label(depth int) string {
	const longest = 200
	level := l.levels[depth]
	if level.child("numFmt").attr("val") == "bullet" {
		return "•"
	}
	label := fmt.Sprintf("%.*s", longest, level.child("lvlText").attr("val"))
	for above := range depth + 1 {
		format := l.levels[above].child("numFmt").attr("val")
		if level.child("isLgl").isOn() {
			format = "decimal"
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(above+1), formatNumber(l.counters[above].value, format))
	}
	return lines.One(label)
}

func formatNumber(number int, format string) string {
	switch format {
	case "none":
		return ""
	case "decimalZero":
		return fmt.Sprintf("%02d", number)
	case "lowerRoman":
		return lines.Number(number, "i")
	case "upperRoman":
		return lines.Number(number, "I")
	case "lowerLetter", "upperLetter": // Word goes on from z with aa and bb
		if number > 0 && number < 1000 {
			letters := strings.Repeat(string(rune('a'+(number-1)%26)), (number+25)/26)
			if format == "upperLetter" {
				return strings.ToUpper(letters)
			}
			return letters
		}
	}
	return strconv.Itoa(number)
}
