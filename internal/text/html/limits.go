package html

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"fineprint.example/fineprint/internal/record"
)

// maxReopened bounds how many elements the parser may make up by reopening unclosed formatting.
const maxReopened = 2_000_000

// checkSize refuses markup whose tree would be too large, before that tree is built.
func checkSize(body []byte) *record.Failure {
	tags := bytes.Count(body, []byte("<"))
	if tags > maxElements && tags-bytes.Count(body, []byte("</")) > maxElements {
		return record.Fail(record.ReasonTooComplex, "The page has more than %d elements.", maxElements)
	}
	if tags > maxReopened/maxDepth && unclosedFormatting(body)*tags > maxReopened && reopensTooMuch(body) {
		return record.Fail(record.ReasonTooComplex, "The page leaves too many formatting elements unclosed.")
	}
	return nil
}

func isFormatting(name atom.Atom) bool {
	switch name {
	case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}

// unclosedFormatting estimates the most formatting elements that are open at once. It spares nearly all pages the
// cost of reopensTooMuch.
func unclosedFormatting(body []byte) (most int) {
	open, all := map[atom.Atom]int{}, 0
	for tag := range bytes.SplitSeq(body, []byte("<")) {
		tag, closing := bytes.CutPrefix(tag, []byte("/"))
		var room [len("strong") + 1]byte
		name := room[:0]
		for len(name) < min(len(tag), len(room)) && isLetter(tag[len(name)]) {
			name = append(name, tag[len(name)]|0x20)
		}
		switch element := atom.Lookup(name); {
		case !isFormatting(element):
		case !closing:
			open[element]++
			all++
		case open[element] > 0:
			open[element]--
			all--
		}
		most = max(most, all)
	}
	return most
}

// reopensTooMuch estimates the copies that the parser makes of unclosed formatting elements, which it opens again
// in every later block. Of elements with the same attributes it keeps only three, so only distinct tags count.
func reopensTooMuch(body []byte) bool {
	open, distinct := map[atom.Atom][]string{}, map[string]bool{}
	tokens := html.NewTokenizer(bytes.NewReader(body))
	for copies := 0; copies <= maxReopened; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return false
		}
		name, _ := tokens.TagName()
		element, opens := atom.Lookup(name), kind == html.StartTagToken || kind == html.SelfClosingTagToken
		if opens {
			copies += len(distinct)
		}
		switch tags := open[element]; {
		case element == atom.Td: // a cell ends all formatting
			clear(open)
			clear(distinct)
		case !isFormatting(element):
		case opens:
			tag := string(tokens.Raw())
			open[element], distinct[tag] = append(tags, tag), true
		case len(tags) > 0:
			delete(distinct, tags[len(tags)-1])
			open[element] = tags[:len(tags)-1]
		}
	}
	return true
}
