package html

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// Role is what an element declares itself to be, by its role attribute or else by its name.
type Role uint8

// The roles that reading tells apart.
const (
	NoRole Role = iota
	Main
	Article
	Navigation
	// Header and Footer may be those of the page, or of a part of it. Banner and ContentInfo are the page's.
	Header
	Footer
	Banner
	ContentInfo
	Aside
	Dialog
	Heading
	Link
	Button
	// Field is something to type into, and Choice a checkbox, radio button or list of options.
	Field
	Choice
	Row
	Cell
)

func roleOf(b *Box, stated string) Role {
	stated, _, _ = strings.Cut(strings.TrimSpace(stated), " ")
	switch strings.ToLower(stated) {
	case "main":
		return Main
	case "article":
		return Article
	case "navigation", "menubar", "search":
		return Navigation
	case "banner":
		return Banner
	case "contentinfo":
		return ContentInfo
	case "complementary":
		return Aside
	case "dialog", "alertdialog":
		return Dialog
	case "heading":
		return Heading
	case "button":
		return Button
	case "row":
		return Row
	case "cell", "gridcell", "columnheader", "rowheader":
		return Cell
	}
	switch b.Node.DataAtom {
	case atom.Main:
		return Main
	case atom.Article:
		return Article
	case atom.Nav, atom.Search:
		if stated != "tablist" { // tabs switch between parts of this page, such as monthly and yearly prices
			return Navigation
		}
	case atom.Header:
		return Header
	case atom.Footer:
		return Footer
	case atom.Aside:
		if stated != "note" && !strings.HasPrefix(stated, "doc-") {
			return Aside
		}
	case atom.Dialog:
		return Dialog
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return Heading
	case atom.A:
		if b.Attr("href") != "" {
			return Link
		}
	case atom.Button:
		return Button
	case atom.Textarea:
		return Field
	case atom.Select:
		return Choice
	case atom.Input:
		return roleOfInput(b)
	case atom.Tr:
		return Row
	case atom.Td, atom.Th:
		return Cell
	}
	return NoRole
}

func roleOfInput(b *Box) Role {
	switch strings.ToLower(b.Attr("type")) {
	case "hidden":
		return NoRole
	case "checkbox", "radio", "range":
		return Choice
	case "submit", "button", "reset", "image":
		return Button
	}
	return Field
}

// IsPassword reports whether b is a field for a password.
func (b *Box) IsPassword() bool {
	return b.Role == Field && strings.EqualFold(b.Attr("type"), "password")
}

func isBlock(element atom.Atom) bool {
	switch element {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure,
		atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup, atom.Hr,
		atom.Legend, atom.Li, atom.Listing, atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.Optgroup, atom.Option, atom.P,
		atom.Plaintext, atom.Pre, atom.Search, atom.Section, atom.Summary, atom.Table, atom.Tbody, atom.Td, atom.Textarea,
		atom.Tfoot, atom.Th, atom.Thead, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}
