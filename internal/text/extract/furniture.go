package extract

import (
	"strings"

	"golang.org/x/net/html/atom"
)

const (
	// longText is the length from which prose is a document in its own right.
	longText = 1500
	// smallBox is the length up to which a box can be one card, widget or notice.
	smallBox = 400
	// cardLinks is how many links a card may have before it is more likely a menu.
	cardLinks = 10
)

// furniture returns why box i, which does not declare itself as chrome, is not content. No name is enough by
// itself, and nothing with a price, a title, a table or code in it goes.
func (s *survey) furniture(i int32) reason {
	b := &s.boxes[i]
	outside := s.isOutside(i)
	switch {
	case b.holds&(hasPrice|hasTitle|hasMain|hasTable|hasCode) != 0,
		b.names&nameFootnote != 0,
		b.holds&hasOffer != 0 && b.links <= cardLinks,
		isHeading(b.node) && (!outside || b.linked == 0),
		!outside && (i <= s.first || 2*b.chars > s.boxes[s.root].chars): // the content itself, or most of it
		return kept
	}
	why := s.stamp(i, outside)
	if why == kept {
		why = s.widget(i, outside)
	}
	if why == kept && (b.holds&hasDocument == 0 || outside && b.names&nameRelated != 0) {
		if outside {
			why = s.linksOutside(i)
		} else {
			why = s.linksInside(i)
		}
	}
	if why != kept && why != whyCopyright && s.isInOffer(i, outside) {
		return kept
	}
	return why
}

// isInOffer reports whether box i is part of a card or dialog with terms in it.
func (s *survey) isInOffer(i int32, outside bool) bool {
	for i = s.boxes[i].parent; i > s.root; i = s.boxes[i].parent {
		b := &s.boxes[i]
		switch {
		case outside && !s.isOutside(i), !outside && i <= s.first, b.node.DataAtom == atom.Body:
			return false
		case b.chars < longText && (b.names&nameOffer != 0 || s.isBesidePricedTwin(i)),
			b.names&nameDialog != 0 && b.prose > 0 && b.holds&hasField == 0,
			b.holds&hasPrice != 0 && (b.chars < smallBox && b.links <= cardLinks || b.links <= 1 && b.chars < longText),
			b.holds&hasPrice != 0 && outside && b.names&(nameMenu|nameHeader|nameFooter) == 0 && b.linked < b.chars/2 && b.holds&hasCopyright == 0:
			return true
		}
	}
	return false
}

// isBesidePricedTwin reports whether box i looks like a sibling that has a price, as the free plan or the one "on
// request" does. The first few siblings tell.
func (s *survey) isBesidePricedTwin(i int32) bool {
	b, tried := &s.boxes[i], 0
	look, _, _ := strings.Cut(attribute(b.node, "class"), " ")
	for sibling := range s.children(b.parent) {
		twin := &s.boxes[sibling]
		if twin.chars == 0 {
			continue
		}
		if tried++; tried > cardLinks || look == "" || b.linked == b.chars {
			break
		}
		if twin.holds&hasPrice != 0 && twin.linked < twin.chars && twin.links <= cardLinks && strings.HasPrefix(attribute(twin.node, "class")+" ", look+" ") {
			return true
		}
	}
	return false
}

// widget recognises the forms and boxes that ask the visitor for something.
func (s *survey) widget(i int32, outside bool) reason {
	b := &s.boxes[i]
	asks := b.holds&hasField != 0 && b.chars < longText
	small := b.chars < smallBox && b.prose == 0
	switch {
	case asks && b.node.DataAtom == atom.Form && (outside || s.isBeside(i) || b.holds&hasPassword != 0 || small && b.holds&hasDigit == 0),
		asks && b.names&(nameDialog|nameWidget) != 0 && (outside || s.isBeside(i) && b.names&nameWidget != 0),
		small && outside && b.names&nameWidget != 0 && s.standsAlone(i),
		b.names&nameWidget != 0 && b.names&nameDialog != 0 && b.chars < smallBox && b.holds&hasDigit == 0,
		small && outside && b.names&nameDialog != 0 && b.linked == b.chars && b.holds&hasDigit == 0,
		small && b.names&nameFeedback != 0 && (outside || b.holds&hasButton != 0),
		b.names&nameLanguage != 0 && b.node.DataAtom == atom.Select:
		return whyForm
	}
	return kept
}

// linksOutside recognises menus, footers and teasers away from the content, mostly by being made of links.
func (s *survey) linksOutside(i int32) reason {
	b := &s.boxes[i]
	dense := b.holds&hasLink != 0 && b.linked >= b.chars/5*3
	switch {
	case b.names&nameFooter != 0 && i >= s.end && b.weight < longText && (b.links > 2 || b.holds&hasCopyright != 0):
		return whyFooter
	case b.names&nameRelated != 0 && b.links > 1 && b.weight < b.links*smallBox/2 && b.linked >= b.chars/5:
		return whyRelated
	case b.weight > b.chars/10:
	case b.names&nameLanguage != 0 && b.links > 0 && b.chars < smallBox && b.holds&hasDigit == 0,
		b.names&(nameMenu|nameSocial|nameSidebar) != 0 && b.holds&hasLink != 0 && b.links > 1 && b.linked >= b.chars/3:
		return whyNavigation
	case b.weight > 0:
	case dense && b.links > 2 && (b.holds&hasDigit == 0 || b.links > 4 || b.linked == b.chars):
		return whyNavigation
	case !dense || !s.standsAlone(i):
	case b.holds&hasDigit == 0 && b.names&nameBanner == 0 && b.chars < proseChars/2*b.links, s.isInMenu(i):
		return whyNavigation
	}
	return kept
}

// isInMenu reports whether box i lies in a large group of links that stayed only for a price somewhere in it.
func (s *survey) isInMenu(i int32) bool {
	for i = s.boxes[i].parent; s.isOutside(i); i = s.boxes[i].parent {
		if b := &s.boxes[i]; b.links > cardLinks && b.linked >= b.chars/5*4 {
			return true
		}
	}
	return false
}

// standsAlone reports whether box i is a block, or all the text of one, and so not a link inside a sentence.
func (s *survey) standsAlone(i int32) bool {
	b := &s.boxes[i]
	return b.block || s.boxes[b.parent].block && s.boxes[b.parent].run == 0
}

// linksInside recognises them inside the content, where a list of links may be the very thing that is watched. It
// takes both a name and the shape.
func (s *survey) linksInside(i int32) reason {
	b := &s.boxes[i]
	if b.holds&hasTeaser != 0 && b.links > 2 && b.prose == 0 && b.linked >= b.chars/5*4 && s.isBeside(i) {
		return whyRelated
	}
	if b.names&(nameMenu|nameLanguage|nameSocial|nameSkip|nameRelated|nameFooter) == 0 || b.prose > 0 || b.links == 0 || !s.standsAlone(i) {
		return kept
	}
	dense := b.linked >= b.chars/10*7
	switch {
	case b.names&nameFooter != 0 && b.holds&hasCopyright != 0:
		return whyFooter
	case b.names&nameRelated != 0 && b.links > 1 && s.boxes[s.root].weight >= 2*b.chars && b.linked >= b.chars/2:
		return whyRelated
	case b.names&nameLanguage != 0 && b.holds&(hasAddress|hasDigit) == hasAddress && b.block && b.run == 0 && b.chars-b.linked < minSentence:
		return whyNavigation
	case !dense:
	case b.names&(nameSocial|nameSkip|nameLanguage) != 0 && b.holds&hasDigit == 0 && (b.links > 1 || b.names&nameSkip != 0),
		b.names&nameMenu != 0 && b.links > 2 && b.holds&hasAddress != 0 && (b.holds&hasDigit == 0 || s.isBeside(i)),
		b.names&nameFooter != 0 && b.links > 2 && b.holds&hasDigit == 0:
		return whyNavigation
	}
	return kept
}
