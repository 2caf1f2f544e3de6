package robots_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fineprint.example/fineprint/internal/web/robots"
)

func parse(text string) *robots.Rules { return robots.Parse([]byte(text), "Fineprint") }

func TestAllows(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct{ name, file, allowed, forbidden string }{
		{"no rules", "", "/ /terms", ""},
		{"a prefix", all + "Disallow: /shop", "/ /Shop /a/shop", "/shop /shop/ /shopping /shop?x=1"},
		{"an empty rule", all + "Disallow:", "/terms", ""},
		{"the file itself", all + "Disallow: /", "/robots.txt", "/ /robots.txt.bak"},
		{"our group replaces the general one", all + "Disallow: /a\nUser-agent: fineprint\nDisallow: /b", "/a", "/b"},
		{"our group is empty", all + "Disallow: /\nUser-agent: Fineprint", "/a", ""},
		{"our groups are joined", "User-agent: Fineprint\nDisallow: /a\nUser-agent: Other\nDisallow: /b\nUser-agent: FINEPRINT/2.0\nDisallow: /c", "/b", "/a /c"},
		{"a longer name is another crawler", "User-agent: Fineprint-Images\nUser-agent: Fine\nDisallow: /", "/a", ""},
		{"other lines do not end a group", "User-agent: Fineprint\n\nCrawl-delay: 1\nUser-agent: Other\nSitemap: /s.xml\nDisallow: /a", "/b", "/a"},
		{"rules before any group", "Disallow: /a\n" + all + "Disallow: /b", "/a", "/b"},
		{"the longest rule wins", all + "Allow: /a\nDisallow: /a/b\nAllow: /a/b/c", "/a /a/b/c", "/a/b"},
		{"a tie allows", all + "Disallow: /a\nAllow: /a", "/a", ""},
		{"wildcards", all + "Disallow: /*/print*.pdf$\nDisallow: /*?", "/print.pdf /a/print.pdf.html", "/a/print.pdf /a/print.pdf/b.pdf /a?b"},
		{"an end", all + "Disallow: /$", "/a", "/"},
		{"escapes", all + "Disallow: /größe\nDisallow: /%7eme\nDisallow: /a%2fb", "/a/b", "/gr%c3%b6%C3%9Fe /~me /%7Eme /a%2Fb"},
		{"special characters as themselves", all + "Disallow: /a%2Ab\nDisallow: /c$d\nDisallow: /e%24", "/axb /c /e", "/a*b /c$d /e$"},
		{"an address in a query", all + "Disallow: /go?to=https://a\nDisallow: /*=ftp://", "/go?to=b", "/go?to=https%3A%2F%2Fa /go?to=https://a /x?y=ftp://"},
		{"as people save it", "\ufeffUSER-AGENT : * # all\r\n\tdisallow:/a#b\rDisallow /c\r\n", "/b", "/a /c"},
		{"a web page", "<html><body>Disallow: /</body></html>", "/a", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			rules := parse(c.file)
			for target := range strings.FieldsSeq(c.allowed) {
				if !rules.Allows(target) {
					t.Errorf("%s is forbidden", target)
				}
			}
			for target := range strings.FieldsSeq(c.forbidden) {
				if rules.Allows(target) {
					t.Errorf("%s is allowed", target)
				}
			}
		})
	}
}

func TestSitemapsBelongToNoGroup(t *testing.T) {
	got := parse("Sitemap: https://partner.example/a.xml\nUser-agent: Other\nsitemap:/b.xml # old\nSitemap:").Sitemaps
	if want := []string{"https://partner.example/a.xml", "/b.xml"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALineCutByTheLimitDoesNotCount(t *testing.T) {
	const head, kept = "User-agent: *\nDisallow: /\n", "\nAllow: /early\nAllow: /"
	rules := parse(head + strings.Repeat("#", robots.MaxBytes-len(head)-len(kept)) + kept + "late\n")
	if !rules.Allows("/early") || rules.Allows("/other") || rules.Allows("/late") {
		t.Error("want only /early allowed")
	}
}

func TestPatternsMatchAsRegularExpressionsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`/[ab/*]{0,7}\$?`).Draw(t, "pattern")
		target := rapid.StringMatching(`/[ab/]{0,9}`).Draw(t, "target")
		want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*")).MatchString(target)
		if got := !parse("User-agent: *\nDisallow: " + pattern).Allows(target); got != want {
			t.Fatalf("matched = %v, want %v", got, want)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /*a*$\nAllow: /%41%\nSitemap: /s.xml", "/a%2f?b=http://c")
	f.Add("\ufeffuser-agent: fineprint/1\rdisallow /ü$x", "/%C3%BC$x")
	f.Fuzz(func(t *testing.T, file, target string) {
		normal := robots.Normalize(target)
		if robots.Normalize(normal) != normal {
			t.Errorf("%q has no fixed spelling", target)
		}
		rules := parse(file)
		if normal != "/robots.txt" && rules.Allows(target) != rules.Allows(normal) {
			t.Errorf("%q and %q are treated differently", target, normal)
		}
		if len(file) < robots.MaxBytes/2 && parse(strings.ReplaceAll(file, "\n", "\r\n")).Allows(target) != rules.Allows(target) {
			t.Error("line endings change the answer")
		}
	})
}
