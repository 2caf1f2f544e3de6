package extract

import (
	"bytes"
	"encoding/hex"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// shifted writes a superscript, a subscript or the small cents of a price, with a mark where running them into
// the text before would change its meaning.
func (r *renderer) shifted(i int32) {
	b := &r.boxes[i]
	words := ""
	if b.chars <= proseChars {
		words = r.wordsOf(i)
	}
	first, _ := utf8.DecodeRuneInString(words)
	joinsNumber := !r.out.space && unicode.IsDigit(r.out.last()) && unicode.IsDigit(first)
	raised := b.names&nameRaised != 0 && strings.ContainsFunc(words, isAlphanumeric) && !isOrdinalEnding(words)
	if !raised && !joinsNumber {
		r.element(i)
		return
	}
	for j := i; j < b.end; j++ { // a space at the start of the element comes before the mark
		if text := r.boxes[j].node; text.Type == html.TextNode {
			r.out.space = r.out.space || strings.TrimLeftFunc(text.Data, unicode.IsSpace) != text.Data
			break
		}
	}
	r.out.begin('^')
	line, at := r.out.start, len(r.out.buf)
	r.element(i)
	if r.out.start != line || len(r.out.buf) <= at {
		return
	}
	if r.out.buf[at] == ' ' {
		r.out.buf = append(r.out.buf[:at], r.out.buf[at+1:]...)
	}
	if b.node.DataAtom == atom.Sub {
		r.out.shift(at, '_')
	} else {
		r.out.shift(at, '^')
	}
}

// isOrdinalEnding reports whether letters read the same raised or not, as in "1st" and "1er".
func isOrdinalEnding(letters string) bool {
	switch strings.ToLower(letters) {
	case "st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "eme", "º", "ª", "tm":
		return true
	}
	return false
}

// maxMatchingSteps bounds the work, at worst, of trying a page's own selectors on its elements.
const maxMatchingSteps = 5e8

// strikingRules returns the rules of a style sheet that strike text out, and that a plain selector applies.
func strikingRules(sheet []byte) []byte {
	const declaration = "{text-decoration:line-through}"
	var rules []byte
	for {
		at := bytes.Index(sheet, []byte("line-through"))
		if at < 0 {
			return rules
		}
		before := sheet[:at]
		sheet = sheet[at+1:]
		open := bytes.LastIndexAny(before, "{}")
		if open < 0 || before[open] != '{' || !bytes.Contains(before[max(open, bytes.LastIndexByte(before, ';')):], []byte("text-decoration")) {
			continue
		}
		for selector := range bytes.SplitSeq(before[bytes.LastIndexAny(before[:open], "{}/;")+1:open], []byte(",")) {
			if isPlainSelector(string(selector)) && bytes.ContainsAny(selector, ".#") && !bytes.ContainsAny(selector, "<~") && !bytes.Contains(selector, []byte("line-through")) {
				rules = append(append(rules, bytes.TrimSpace(selector)...), declaration...)
			}
		}
	}
}

// applyStyles marks what the page's own style sheets strike out.
func (p *page) applyStyles() {
	steps := 0.0
	for rule := range strings.SplitSeq(string(p.styles), "}") {
		text, _, _ := strings.Cut(rule, "{")
		if text == "" {
			continue
		}
		// Each further part of a selector may be tried on every ancestor.
		parts := len(strings.Fields(strings.ReplaceAll(text, ">", " ")))
		cost := float64(len(p.boxes)) * (10 + math.Pow(float64(p.depth)/2, float64(parts-1)))
		selector, err := cascadia.Parse(text)
		if err != nil || steps+cost > maxMatchingSteps {
			continue
		}
		steps += cost
		for i := range p.boxes {
			if b := &p.boxes[i]; b.chars > 0 && b.node.Type == html.ElementNode && selector.Match(b.node) {
				b.names |= nameStruck
			}
		}
	}
}

// revealAddress decodes an e-mail address that Cloudflare has scrambled with a new key for this reply.
func revealAddress(scrambled string) (string, bool) {
	if len(scrambled) < 4 {
		return "", false
	}
	data, err := hex.DecodeString(scrambled)
	if err != nil {
		return "", false
	}
	for i := 1; i < len(data); i++ {
		data[i] ^= data[0]
	}
	return string(data[1:]), true
}
