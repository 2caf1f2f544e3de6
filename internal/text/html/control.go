package html

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// control writes a link or button, and the link's target where that says something.
func (w *writer) control(b *Box) {
	if b.Role != NoRole {
		w.inControl++
		defer func() { w.inControl-- }()
	}
	if b.Is(atom.Button) {
		w.out.Space()
		w.inside(b)
		w.out.Space()
		return
	}
	w.inside(b)
	if target := w.shownTarget(b); target != "" {
		w.out.Space()
		w.out.Text("<" + target + ">")
	}
}

// labelled writes an element that may show an attribute in place of text.
func (w *writer) labelled(b *Box) {
	switch {
	case b.Is(atom.Optgroup), b.Is(atom.Option) && b.Chars == 0:
		w.out.Word(b.Attr("label"))
	case b.Chars == 0:
		w.out.Word(b.Attr("value"))
	}
	w.inside(b)
}

// input writes the value that a field shows. Hidden fields and tokens differ with every reply, and stay out.
func (w *writer) input(b *Box) {
	switch strings.ToLower(b.Attr("type")) {
	case "hidden", "password", "file", "color", "search":
	case "checkbox", "radio":
		switch {
		case w.out.Cells == 0 && !b.Has("disabled"): // a choice of the visitor's, not a statement
		case b.Has("checked"):
			w.out.Word("[x]")
		default:
			w.out.Word("[ ]")
		}
	case "image":
		w.out.Word(b.Attr("alt"))
	default:
		if shown := b.Attr("value"); shown != "" && !isToken(shown) {
			w.out.Word(shown)
		}
	}
}
