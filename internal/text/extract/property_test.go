package extract

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"fineprint.example/fineprint/internal/text/lines"
)

const propertyRuns = 150

// contentParts are kinds of content. Each "#" becomes a digit.
var contentParts = []string{
	"<p>Kündigung within ## days, café ##,## € a month.</p>",
	"<h2 id=fees class=title>Section #</h2>",
	"<p>" + clause + " It applies from #.#.20##.</p>",
	"<p><s>##</s> #<sup>##</sup> m<sub>#</sub></p>",
	"<table class=footer><tr><th>Seats</th><td>#</td><td><a href=/x class=nav>##</a></td></tr></table>",
	"<ol type=1 start=1#><li>Notice of # weeks</li><li>Exit</li></ol>",
	"<div class=card><div class=card-header>Pro #</div><a class=menu href=/buy>## €</a><div class=card-footer># seats</div></div>",
	"<div class=grid><a href=/a><h3>Plan #</h3><p>$##</p></a><a href=/b><h3>Max</h3><p>$###</p></a><a href=/c><h3>Top</h3><p>$###</p></a></div>",
	"<ul><li><a href=/a>Up to # users</a></li><li><a href=/b>## GB</a></li><li><a href=/c># sites</a></li></ul>",
	"<details><summary>More</summary><p hidden class=sidebar>Limit ###</p></details>",
	"<div role=dialog class=modal><p>Ends on ## March.</p></div>",
	"<form><select name=term><option># months</option></select><input type=number value=#></form>",
	"<pre>limit:\n  calls: ###</pre>",
	"<p class=footnote>* Offer ##</p>",
}

// generatedPage returns a page in three parts, of which the middle is content.
func generatedPage(random *rand.Rand, parts int) (before, content, after string) {
	for range parts {
		content += contentParts[random.IntN(len(contentParts))]
	}
	content = strings.Map(func(r rune) rune {
		if r == '#' {
			return '1' + random.Int32N(8)
		}
		return r
	}, content)
	wrapper := []string{"main", "div", "article"}[random.IntN(3)]
	return "<!doctype html><html><head><title>Fees</title></head><body><div class=navbar>" + threeLinks + "</div><" + wrapper + "><h1>Fees</h1>" + filler,
		content, "</" + wrapper + "><footer>Acme</footer></body></html>"
}

var isBlock = map[string]bool{
	"p": true, "div": true, "h1": true, "h2": true, "h3": true, "ul": true, "ol": true, "li": true, "table": true, "tr": true, "td": true, "pre": true,
}

// respell writes a page again with other line breaks, indentation, attribute order, letter case and entities.
func respell(random *rand.Rand, page string) string {
	var out strings.Builder
	space := func() string { return []string{" ", "\n", "\r\n\t\t", "   "}[random.IntN(4)] }
	inPre := false
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		switch token.Type {
		case html.TextToken:
			for _, r := range token.Data {
				switch {
				case r == ' ' && !inPre:
					out.WriteString(space())
				case random.IntN(10) == 0:
					fmt.Fprintf(&out, "&#%d;", r)
				default:
					out.WriteString(norm.NFD.String(string(r)))
				}
			}
			continue
		case html.StartTagToken, html.EndTagToken:
			random.Shuffle(len(token.Attr), func(i, j int) { token.Attr[i], token.Attr[j] = token.Attr[j], token.Attr[i] })
			token.Data = strings.ToUpper(token.Data)
		}
		if isBlock[token.DataAtom.String()] && !inPre {
			out.WriteString(space() + "<!-- " + fmt.Sprint(random.Int()) + " -->")
		}
		out.WriteString(token.String())
		if inPre = token.Data == "PRE" && token.Type == html.StartTagToken; isBlock[token.DataAtom.String()] && !inPre {
			out.WriteString(space())
		}
	}
	return out.String()
}

func TestSpellingNeverChangesTheText(t *testing.T) {
	for seed := range uint64(propertyRuns) {
		random := rand.New(rand.NewPCG(seed, 1))
		before, content, after := generatedPage(random, 1+random.IntN(40))
		page := before + content + after
		want := textOfHTML(t, page)
		for _, other := range [][2]string{
			{typeHTML, respell(random, page)},
			{"text/html; charset=iso-8859-15", encode(t, charmap.ISO8859_15, page)},
			{"text/html", encode(t, charmap.Windows1252, page)},
			{"text/html", encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), page)},
		} {
			if got := mustRead(t, reply(other[0], other[1]), Options{}).Text; got != want {
				t.Fatalf("seed %d, %s: %q became %q", seed, other[0], lines.OnlyIn(want, got), lines.OnlyIn(got, want))
			}
		}
	}
}

func TestEveryDigitOfTheContentCounts(t *testing.T) {
	for seed := range uint64(propertyRuns) {
		random := rand.New(rand.NewPCG(seed, 2))
		before, content, after := generatedPage(random, 1+random.IntN(30))
		text := saidBy(t, before+content+after)
		for _, i := range random.Perm(len(content)) {
			inName := i > 0 && (content[i-1] == 'h' || strings.HasSuffix(content[:i], "type="))
			if content[i] < '0' || content[i] > '9' || inName || random.IntN(4) > 0 {
				continue
			}
			if saidBy(t, before+content[:i]+string(content[i]+1)+content[i+1:]+after) == text {
				t.Fatalf("seed %d: the last digit of %q does not count", seed, content[max(0, i-60):i+1])
			}
		}
	}
}

// saidBy returns the text and the margin of a page.
func saidBy(t *testing.T, page string) [2]string {
	result := mustRead(t, reply(typeHTML, page), Options{MinChars: 1})
	return [2]string{result.Text, result.Margin}
}

// soup is markup that tokenizers and parsers disagree about.
var soup = slices.Concat(strings.Fields(`<p> </p> <div> </div> <li> <ol> </ol> <pre> </pre> <b> </b> <s> </s> <sup> </sup> <a> </a>
	<table> <tr> <td> </td> </table> <select> <option> </select> <template> </template> <svg> <svg/> </svg> <title> <title/> </title>
	<desc> </desc> <foreignObject> <math> <script> <SCRIPT> </script> </script <style> </style> <textarea> </textarea> <noscript>
	</noscript> <xmp> </xmp> <iframe> </iframe> <plaintext> <frameset> <nav> </nav> <br> <!-- --> --!> <!--> <!---> <! <? </ <![CDATA[ ]]>
	<p <a <td <img <input <path <font <script class= class=line-through href=/x/ alt= data-x= d=1 type=hidden color= value=3 style= / /> > < = " ' -
	&amp &am p; 1 25 € x .k{text-decoration:line-through} class=k`), []string{" ", " ", " ", "\n", "\x00", "\r"})

func randomSoup(random *rand.Rand) string {
	var page strings.Builder
	for range 1 + random.IntN(24) {
		page.WriteString(soup[random.IntN(len(soup))])
	}
	return page.String()
}
