package extract

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"fineprint.example/fineprint/internal/record"
)

const shop = `<title>Fees | Acme</title><nav><a href=../ data-test=home>Home</a></nav><main><h1>Tariff Blue</h1>
<ol><li>Setup<li class=fee>Fee 3 <span class=ad>Ad</span></ol><pre><code>a:
  b</code></pre><p><a href="refunds?utm_source=x&v=2#top">Refunds</a> <a href=#top>Top</a></p></main><footer>Acme Ltd</footer>`

func TestRulesPickText(t *testing.T) {
	for _, c := range []struct {
		name  string
		rules record.Rules
		want  string
	}{
		{"select keeps the page's order", record.Rules{Select: []string{".fee", "h1", "li.fee span"}}, "Tariff Blue\n2. Fee 3 Ad\n"},
		{"select reaches into chrome", record.Rules{Select: []string{"footer, [data-test=home]"}}, "Home\nAcme Ltd\n"},
		{"select inside pre", record.Rules{Select: []string{"pre code"}}, "a:\n  b\n"},
		{"one of two selectors", record.Rules{Select: []string{"#gone", "h1"}}, "Tariff Blue\n"},
		{"exclude", record.Rules{Select: []string{"ol"}, Exclude: []string{".ad", "li:first-child"}}, "2. Fee 3\n"},
		{"exclude around select", record.Rules{Select: []string{"h1, .fee"}, Exclude: []string{"ol"}}, "Tariff Blue\n"},
		{"keep_chrome", record.Rules{KeepChrome: true, Exclude: []string{"main"}}, "Home\nAcme Ltd\n"},
		{"links", record.Rules{Links: true, From: "Refunds"}, "Refunds <https://partner.example/legal/refunds?v=2#top> Top\n"},
		{"from and until", record.Rules{From: "SETUP", Until: "a :"}, "1. Setup\n2. Fee 3 Ad\n"},
		{"until alone", record.Rules{Until: "Setup"}, "Tariff Blue\n"},
		{"ignore", record.Rules{Until: "a:", Ignore: []string{`^\d\. `}}, "Tariff Blue\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantText(t, mustRead(t, reply(typeHTML, shop), Options{Rules: c.rules, MinChars: 1}).Text, c.want)
		})
	}
}

func TestRulesThatStopMatching(t *testing.T) {
	for _, c := range []struct {
		name   string
		opts   Options
		reason record.Reason
		advice string
	}{
		{"select", Options{Rules: record.Rules{Select: []string{"#old"}}}, record.ReasonSelectMissing, `select = "main"`},
		{"anchor", Options{Anchor: "Tariff Red", MinChars: 1}, record.ReasonAnchorMissing, `anchor = "Tariff Blue"`},
		{"anchor in chrome", Options{Anchor: "Acme Ltd", MinChars: 1}, record.ReasonAnchorMissing, "left out"},
		{"from", Options{Rules: record.Rules{From: "Exit"}}, record.ReasonRangeMissing, "from"},
		{"until before from", Options{Rules: record.Rules{From: "Fee", Until: "Setup"}}, record.ReasonRangeMissing, "until"},
		{"ignore", Options{Rules: record.Rules{Ignore: []string{"."}}, MinChars: 1}, record.ReasonAllIgnored, "ignore"},
		{"whole page", Options{}, record.ReasonTooShort, "min_chars"},
		{"query", Options{Rules: record.Rules{Query: ".a"}}, record.ReasonQueryFailed, "query"},
		{"bad selector", Options{Rules: record.Rules{Exclude: []string{"p["}}}, record.ReasonInvalidSource, "file"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if advice := mustFail(t, reply(typeHTML, shop), c.opts, c.reason).Advice(); !strings.Contains(advice, c.advice) {
				t.Errorf("advice %q lacks %q", advice, c.advice)
			}
		})
	}
	mustFail(t, reply("text/plain", "Fee 3"), Options{Rules: record.Rules{Select: []string{"p"}}}, record.ReasonSelectMissing)
}

func TestAnchorIgnoresCaseSpacingAndIgnore(t *testing.T) {
	opts := Options{Anchor: "tariff  blue's\nPRICE", Rules: record.Rules{Ignore: []string{"TARIFF"}}}
	wantText(t, mustRead(t, reply(typeHTML, "<h1>TARIFF&nbsp;Blue’s</h1><p>Price</p>"+filler), opts).Text, "Price\n"+clause+"\n")
}

func TestSitePageIsReadWholeWhereRulesMatchNothing(t *testing.T) {
	opts := Options{SitePage: true, Rules: record.Rules{Select: []string{"#text"}, From: "Start"}}
	wantText(t, mustRead(t, reply(typeHTML, "<nav>Home</nav><p>Fee 3</p>"), opts).Text, "Fee 3\n")
}

func TestLinksAreFollowedEvenFromAnUnreadablePage(t *testing.T) {
	page := `<base href=/docs/><nav><a href=a>A</a><a href=" a ">A</a></nav><a href=mailto:x@partner.example>M</a><a href=//other.example/b#c>B</a>`
	result, failure := NewReader("").Read(t.Context(), reply(typeHTML, page), Options{ListLinks: true})
	want := []Link{
		{URL: "https://partner.example/docs/a", Words: "A"}, {URL: "https://partner.example/docs/a", Words: "A"},
		{URL: "https://other.example/b#c", Words: "B", InText: true},
	}
	if failure == nil || !result.HTML || !slices.Equal(result.Hyperlinks, want) {
		t.Errorf("got %v and %v", result.Hyperlinks, failure)
	}
}

func TestResultOutlivesBodyAndLaterReads(t *testing.T) {
	reader := NewReader("")
	var group sync.WaitGroup
	for _, contentType := range []string{typeHTML, typeHTML, "text/plain"} {
		group.Go(func() {
			resp := reply(contentType, shop+filler)
			result, _ := reader.Read(t.Context(), resp, Options{Rules: record.Rules{Ignore: []string{"Setup"}}})
			text, title := strings.Clone(result.Text), strings.Clone(result.Title)
			if !bytes.Equal(resp.Body, []byte(shop+filler)) {
				t.Error("the body was changed")
			}
			clear(resp.Body)
			reader.Read(t.Context(), reply(typeHTML, longTerms), Options{})
			if result.Text != text || result.Title != title || !strings.Contains(text, clause) {
				t.Errorf("the result changed to %q", result.Text)
			}
		})
	}
	group.Wait()
}

func TestEndedContextDefers(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, failure := NewReader("").Read(ctx, reply(typeHTML, filler), Options{}); failure == nil || failure.Reason != record.ReasonBudget {
		t.Errorf("got %v", failure)
	}
}
