package html

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"fineprint.example/fineprint/internal/text/lines"
)

func isList(b *Box) bool { return b.Is(atom.Ol, atom.Ul, atom.Menu) }

// numberItems counts the items of an ordered list as a browser does, also those in a wrapper.
func numberItems(list *Box) {
	var items []*Box
	list.Walk(func(b *Box) bool {
		if b.Is(atom.Li) {
			items = append(items, b)
		}
		return b == list || !b.Is(atom.Li) && !isList(b)
	})
	number, step := int32(1), int32(1)
	if list.Has("reversed") {
		number, step = int32(len(items)), -1
	}
	number = list.integer("start", number)
	for _, item := range items {
		item.number = item.integer("value", number)
		number = item.number + step
	}
}

// integer returns the whole number in an attribute, which may be followed by "px".
func (b *Box) integer(key string, otherwise int32) int32 {
	text := strings.TrimSuffix(strings.TrimSpace(b.Attr(key)), "px")
	if text == "" {
		return otherwise
	}
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return otherwise
	}
	return int32(number)
}

// item writes a list item, after its number if it has one: clauses refer to each other by these.
func (w *writer) item(b *Box) {
	outer, before := w.out.Prefix, w.out.Len()
	if list := b.Closest(isList); list != nil && list.Is(atom.Ol) {
		w.out.Prefix += lines.Number(int(b.number), numbering(b, numbering(list, "1"))) + ". "
	}
	w.inItem++
	w.markedState(b)
	w.inside(b)
	w.inItem--
	if w.out.Len() == before {
		w.out.Prefix = outer
	}
}

// numbering returns how a list or item numbers, as a value of the type attribute.
func numbering(b *Box, otherwise string) string {
	if _, style, ok := strings.Cut(strings.ToLower(b.Attr("style")), "list-style"); ok {
		style, _, _ = strings.Cut(style, ";")
		for _, known := range [][2]string{
			{"lower-alpha", "a"}, {"lower-latin", "a"}, {"upper-alpha", "A"}, {"upper-latin", "A"},
			{"lower-roman", "i"}, {"upper-roman", "I"}, {"decimal", "1"},
		} {
			if strings.Contains(style, known[0]) {
				return known[1]
			}
		}
	}
	if kind := b.Attr("type"); kind != "" {
		return kind
	}
	return otherwise
}
