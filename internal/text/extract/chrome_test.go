package extract

import (
	"reflect"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
)

const threeLinks = `<ul><li><a href=/a>Gone</a><li><a href=/b>About us</a><li><a href=/c>Careers</a></ul>`

// layouts are the ways in which a page sets its content apart. Each has a place before, in and after the content.
var layouts = map[string]string{
	"short with main":    "{before}<main><h1>Offer</h1>" + filler + "{in}</main>{after}",
	"long with main":     "{before}<main><h1>Terms</h1><div>" + longTerms + "</div>{in}</main>{after}",
	"long without main":  "{before}<div id=text><h1>Terms</h1>" + longTerms + "{in}</div>{after}",
	"short without main": "{before}<h1>Offer</h1>" + filler + "{in}{after}",
}

func place(layout, where, part string) string {
	return strings.NewReplacer("{before}", "", "{in}", "", "{after}", "").Replace(strings.Replace(layout, where, part, 1))
}

func TestFurnitureIsLeftOut(t *testing.T) {
	everywhere := map[string]string{
		"nav":               "<nav>Gone</nav>",
		"header":            "<header><a href=/>Gone</a></header>",
		"footer":            "<div><footer><p>Gone</p></footer></div>",
		"aside":             "<aside>Gone</aside>",
		"roles":             "<div role=navigation>Gone</div><div role=banner>Gone</div><div role=contentinfo>Gone</div><div role=search>Gone</div>",
		"cookie banner":     "<div class=cookie-banner><p>We use cookies. Gone</p><button>OK</button></div>",
		"consent dialog":    "<div role=dialog><p>Wir nutzen Cookies. Gone</p><button>Alle akzeptieren</button></div>",
		"consent tool":      "<div id=onetrust-consent-sdk><h2>Gone</h2><p>Cookies.</p>" + strings.Repeat(filler, 5) + "<button>Allow all</button></div>",
		"named menu":        "<div class=mobileMenu>" + threeLinks + "</div>",
		"named footer":      "<div class=site-footer>" + threeLinks + "<p>© 2026 Acme</p></div>",
		"copyright":         "<p>© 2019-2026 Gone Ltd</p>",
		"visitor counter":   "<p>Gone has 165 guests and no members online</p>",
		"newsletter":        "<form><label>Gone</label><input type=email><button>Subscribe</button></form>",
		"language selector": "<select class=lang-select><option>Gone<option>Deutsch</select>",
		"language links":    "<div class=language-switcher><h2>Gone</h2><a href=/de>Deutsch</a></div>",
		"votes":             "<div class=article-votes><button>Gone</button> 12 out of 20 found this helpful</div>",
		"share buttons":     "<div class=share><a href=/x>Gone</a> <a href=/y>Mail</a></div>",
	}
	awayFromContent := map[string]string{
		"unnamed menu":   "<div class=x1><h4>Company</h4>" + threeLinks + "</div>",
		"teasers":        "<div class=related-posts><a href=/a>Gone in 60 days</a><a href=/b>Ten tips</a></div>",
		"server name":    "<div id=hostId>Gone13</div>",
		"request id":     "<p>Request ID: 8a1f Gone</p>",
		"chat":           "<div class=chat-widget>Gone, how can we help?</div>",
		"sign-in dialog": "<div class=modal><h2>Gone</h2><input type=password></div>",
	}
	for layoutName, layout := range layouts {
		want := textOfHTML(t, place(layout, "{after}", ""))
		check := func(parts map[string]string) {
			for name, part := range parts {
				if got := textOfHTML(t, place(layout, "{after}", part)); got != want {
					t.Errorf("%s, %s: kept %q", layoutName, name, onlyIn(got, want))
				}
			}
		}
		check(everywhere)
		if layoutName != "short without main" {
			check(awayFromContent)
		}
	}
}

// Every "Kept" in each part must come out, wherever the part stands and whatever its classes are called.
func TestPricesAndFinePrintStay(t *testing.T) {
	parts := map[string]string{
		"card with named parts":    `<div class=card><div class=card-header>Kept</div><a href=/buy>Kept 29 €</a><div class=card-footer><a href=/t>Kept</a></div></div>`,
		"card with landmarks":      `<div class=card><header>Kept</header><p>$29</p><footer>Kept, billed yearly</footer></div>`,
		"cards that are links":     `<div class=grid><a href=/a><h3>Kept</h3><b>9</b><i>€</i></a><a href=/b><h3>Kept</h3>19 €</a><a href=/c><h3>Kept</h3>29 €</a></div>`,
		"features as links":        `<div class=box><p>Kept 9 €</p><ul class=menu><li><a href=/a>Kept</a><li><a href=/b>Kept</a><li><a href=/c>Kept</a></ul></div>`,
		"popular plan":             `<div class="plan popular related"><a href=/a>Kept</a><a href=/b>Kept, on request</a></div>`,
		"restaurant menu":          `<ul class=menu><li class=menu-item><a href=/a>Kept 8,50</a><li class=menu-item><a href=/b>Kept 9,50</a><li><a href=/c>Kept 120 Kč</a></ul>`,
		"bakery":                   `<div class=cookies><h2>Kept cookies</h2><p>Kept 2 €</p><button>Accept order</button></div>`,
		"links in a table":         `<table class=nav><tr><td><a href=/a>Kept</a><td><div class=social><a href=/b>Kept</a> <a href=/c>Kept</a></div></table>`,
		"promotion bar":            `<div class="top-banner header-bar"><a href=/sale>Kept: 20% off</a></div>`,
		"dated promotion":          `<div class=announcement><a href=/sale>Kept until 31 March</a></div>`,
		"promotion in words":       `<div class=promo><a href=/sale>Kept</a></div>`,
		"newsletter discount":      `<form class=newsletter><p>Kept: 10 % off your first order</p><input type=email></form>`,
		"order form":               `<form><label><input type=radio>Kept 9 €</label><select><option>Kept</select><input type=email></form>`,
		"billing switch":           `<div class="nav nav-tabs"><button>Kept monthly</button><button>Kept yearly</button></div><div hidden>Kept 90 €</div>`,
		"dialog with terms":        `<div class=modal role=dialog hidden><header>Kept</header><p>Kept: new customers only.</p><div class=modal-footer>Kept</div></div>`,
		"dialog that asks":         `<dialog><p>Kept: the offer ends on 31 March and is open only to those who have not ordered from us before.</p><input type=email></dialog>`,
		"footnotes by name":        `<footer><ol class=footnotes><li>Kept</ol><a href=/a>About</a></footer>`,
		"footnotes by sign":        `<footer><p>* Kept for new customers only.</p><p><sup>2</sup> Kept while stocks last.</p><a href=/a>About</a></footer>`,
		"footnotes by number":      `<footer><p>1) Kept for new customers only.</p><p>[2] Kept while stocks last.</p><a href=/a>About</a></footer>`,
		"price under the title":    `<header><h1>Tariff</h1><p>Kept 9 zł</p></header>`,
		"tax note":                 `<div class=footer><p>Kept: all prices include 19% VAT.</p>` + threeLinks + `<p>© 2026</p></div>`,
		"price in a sidebar":       `<div class=sidebar><h3>Kept</h3><p>from KSh 500</p></div>`,
		"documents":                `<ul class=downloads><li><a href=/a.pdf>Kept</a><li><a href=/b.pdf>Kept</a><li><a href=/c.pdf>Kept</a></ul>`,
		"date":                     `<div class=page-header><p>Kept, last updated 3 May 2026</p></div>`,
		"version":                  `<p class=version>Kept version 2.1</p>`,
		"cookie policy":            `<div class=cookie-policy><h2>Cookies</h2><p>Kept for 13 months.</p><a href=/c>More</a></div>`,
		"cookie table":             `<div id=cookies><table><tr><td>_id cookie<td>Kept</table><button>Accept</button></div>`,
		"cookie notice section":    `<section id=cookie-notice><h2>Cookie notice</h2><p>Kept: we use cookies.</p><p>We allow them.</p></section>`,
		"code about cookies":       `<dl><dt id=http.CookiePolicy><span>Kept CookiePolicy</span>(<span>allowed</span>)<a href=#x>¶</a></dl>`,
		"section named by heading": `<section id=feedback><h2>9. Feedback</h2><p>Kept, see <a href=#x>above</a>.</p></section>`,
		"heading with a permalink": `<h3 id=3-feedback><a href=#3-feedback><svg></svg></a>3. Kept</h3>`,
		"card with no price": `<div><div class=tile><p>9,–</p></div><div class="tile dark"><h3>Kept</h3><ul class=nav><li><a href=/a>Kept</a><li><a href=/b>SLA</a>` +
			`<li><a href=/c>SSO</a></ul></div><p>` + clause + clause + `</p></div>`,
		"switch in a nav":      `<nav><a href=#m>Kept</a><a href=#y>Kept −20 %</a></nav>`,
		"note on prices":       `<footer><small>Kept: all prices are before tax.</small></footer>`,
		"limit like a counter": `<div><p>9 €</p><p>Kept 500 visitors online</p></div>`,
		"card in an aside":     `<aside><h3>Kept</h3><p>29 €</p><a href=/buy>Kept</a></aside>`,
		"dialog in the footer": `<footer>` + threeLinks + `<div class=modal><p>Kept: new customers only.</p></div></footer>`,
		"offer in the header":  `<header>` + threeLinks + `<p class=promo>Kept -20%</p></header>`,
		"languages on offer":   `<div class=languages>Kept: English, German</div>`,
		"feature named chat":   `<div class=plan><p>9 €</p><div class=chat>Kept: live chat</div><p>Kept: 5 users online</p></div>`,
	}
	for layoutName, layout := range layouts {
		for _, where := range []string{"{before}", "{in}", "{after}"} {
			for name, part := range parts {
				text := textOfHTML(t, place(layout, where, part))
				if strings.Count(text, "Kept") != strings.Count(part, "Kept") {
					t.Errorf("%s, %s, %s: only %q", layoutName, where, name, onlyIn(text, textOfHTML(t, place(layout, where, ""))))
				}
			}
		}
	}
}

func TestLinksInTheContentStay(t *testing.T) {
	const processors = `<section><h2>Processors</h2><ul><li><a href=//a.example>Kept</a><li><a href=//b.example>B</a><li><a href=//c.example>C</a></ul></section>`
	for name, layout := range layouts {
		if !strings.Contains(textOfHTML(t, place(layout, "{in}", processors)), "Kept") {
			t.Errorf("%s: the list is gone", name)
		}
	}
	for name, page := range map[string]string{
		"last section":       "<div><section>" + longTerms + "</section>" + processors + "</div>",
		"after the text":     "<h1>Terms</h1><div>" + longTerms + "</div>" + processors,
		"nothing but links":  `<div class=menu>` + processors + `</div>`,
		"licence at the top": "<p>Copyright (c) 2020 Kept</p>" + filler,
	} {
		if !strings.Contains(textOfHTML(t, page), "Kept") {
			t.Errorf("%s: the text is gone", name)
		}
	}
}

func TestMisusedLandmarksStay(t *testing.T) {
	for name, page := range map[string]string{
		"unclosed header":   "<header><a href=/>Home</a><h1>Kept</h1>" + filler,
		"main in a nav":     "<nav><a href=/>Home</a><main>Kept</main></nav>",
		"inside an article": "<article><header>Kept</header>" + filler + "</article>",
		"aside in main":     "<main>" + filler + "<aside>Kept</aside></main>",
		"date under title":  "<header><h1>Terms</h1><p>Kept since May 2026</p></header>" + filler,
		"page in a form":    "<form><input type=text><h1>Kept</h1>" + filler + "</form>",
	} {
		if !strings.Contains(textOfHTML(t, page), "Kept") {
			t.Errorf("%s: the text is gone", name)
		}
	}
}

func TestWhatIsLeftOutIsExplained(t *testing.T) {
	page := reply(typeHTML, `<nav>Home</nav><p>Intro</p><main><p>Top</p><p>Start</p><p class=ad>Ad</p><p>Seen 5</p><p>End</p></main>`+
		`<footer><p>About</p><p>* For new customers only.</p></footer>`)
	whole := mustRead(t, page, Options{Explain: true, MinChars: 1})
	if want := []Omission{{"navigation", []string{"Home"}}, {"page footer", []string{"About"}}}; !reflect.DeepEqual(whole.LeftOut, want) {
		t.Errorf("got %q", whole.LeftOut)
	}

	part := mustRead(t, page, Options{Explain: true, Rules: record.Rules{
		Select: []string{"main"}, Exclude: []string{".ad"}, From: "start", Until: "end", Ignore: []string{`^Seen \d+$`},
	}})
	wantText(t, part.Text, "Start\n")
	want := []Omission{
		{"exclude", []string{"Ad"}},
		{"outside select", []string{"Home", "Intro", "About", "* For new customers only."}},
		{"before from", []string{"Top"}},
		{"after until", []string{"End"}},
		{"ignore", []string{"Seen 5"}},
	}
	if !reflect.DeepEqual(part.LeftOut, want) {
		t.Errorf("got %q", part.LeftOut)
	}
}
