package crawl_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
)

// watched returns a site of four pages after its first crawl.
func watched(t *testing.T) *site {
	s := newSite(t, "/d/")
	s.page("/d/", "a", "b")
	s.page("/d/a", "c")
	s.page("/d/b")
	s.page("/d/c")
	s.want("+/d/ +/d/a +/d/b +/d/c")
	return s
}

func TestOnePageHasOneAddress(t *testing.T) {
	s := newSite(t, "/d/")
	s.page("/d/", "#top", "?", "index.html", "a", "a#fees", "a?utm_source=x&amp;FBCLID=1", "./x/../%61", "HTTP://Partner.Example:80/d/a",
		"a;jsessionid=1", "list?b=2&amp;a=1", "list?a=1&amp;b=2", "größe", "gr%c3%b6%c3%9fe", "sub", "sub/", "old")
	s.file("/d/index.html", document("/d/"))
	s.page("/d/a")
	s.page("/d/list?a=1&b=2")
	s.page("/d/gr%C3%B6%C3%9Fe")
	s.page("/d/sub/", "index.html")
	s.page("/d/sub/index.html")
	s.redirect("/d/sub", "/d/sub/")
	s.redirect("/d/old", "/d/a")
	s.want("+/d/ +/d/a +/d/list?a=1&b=2 +/d/gr%C3%B6%C3%9Fe +/d/sub/ +/d/sub/index.html")
	s.want("")
}

func TestWhatIsNoPageOfTheSite(t *testing.T) {
	s := newSite(t, "/d/")
	never := []string{"/other", "/d/%2e%2e/other", "//www.partner.example/d/x", "https://partner.example/d/x", "mailto:a@partner.example", "terms.ZIP", "secret"}
	s.page("/d/", append(never, "data", "dead", "away", "outside", "node.js")...)
	s.file("/robots.txt", "User-agent: *\nDisallow: /d/secret")
	s.file("/d/data", "GIF89a")
	s.redirect("/d/away", "http://other.example/")
	s.redirect("/d/outside", "/blog")
	s.page("/blog")
	s.page("/d/node.js")
	o := s.want("+/d/ +/d/node.js", "Pages that robots.txt forbids")
	want := []string{"/blog", "/d/", "/d/away", "/d/data", "/d/dead", "/d/node.js", "/d/outside", "/robots.txt", "/sitemap.xml"}
	if slices.Sort(o.asked); !slices.Equal(o.asked, want) {
		t.Errorf("asked for %q, want %q", o.asked, want)
	}
}

func TestGlobsAndIgnoreQuery(t *testing.T) {
	s := newSite(t, "/d/")
	s.rules.IncludePaths = []string{"/d/legal/**", "prices"}
	s.rules.ExcludePaths = []string{"**/alt%20*", "d/legal/größe"}
	s.rules.IgnoreQuery = true
	s.page("/d/", "legal/", "legal/terms?tab=1", "legal/terms?tab=2", "legal/alt 1", "legal/größe", "prices/", "blog")
	s.fallback = func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, document(r.RequestURI)) }
	s.want("+/d/ +/d/legal/ +/d/legal/terms +/d/prices/")
}

func TestChangedNewRemovedAndBack(t *testing.T) {
	s := watched(t)
	s.page("/d/", "a", "b", "new")
	s.page("/d/new")
	s.file("/d/a", document("another kind"))
	s.status("/d/b", http.StatusGone)
	s.want("+/d/new ~/d/a -/d/b -/d/c")
	s.page("/d/b", "c")
	s.want("+/d/b +/d/c")
}

func TestAFailingPageKeepsItsTextAndHidesNoOther(t *testing.T) {
	s := watched(t)
	s.status("/d/a", http.StatusInternalServerError)
	s.file("/d/c", document("another kind"))
	o := s.want("!/d/a:http_status ~/d/c")
	if a, b := o.Site.Pages[0], o.Site.Pages[1]; !a.Read.Equal(day(1)) || !b.Read.Equal(day(2)) {
		t.Errorf("%s was read at %s and %s at %s", a.URL, a.Read, b.URL, b.Read)
	}
	s.status("/d/b", http.StatusNotFound)
	s.want("!/d/a:http_status -/d/b")
	s.page("/d/a", "c")
	s.want("")
}

func TestAWatchedPageIsNeverDroppedWithoutAWord(t *testing.T) {
	for want, damage := range map[string]func(*site){
		"!/d/c:robots_forbids":     func(s *site) { s.file("/robots.txt", "User-agent: *\nDisallow: /d/c") },
		"!/d/c:unsupported_type":   func(s *site) { s.file("/d/c", "GIF89a") },
		"!/d/c:redirect_refused":   func(s *site) { s.redirect("/d/c", "http://other.example/") },
		"!/d/c:too_many_redirects": func(s *site) { s.redirect("/d/c", "/d/c") },
		"!/d/c:access_denied":      func(s *site) { s.redirect("/d/c", "/d/login"); s.status("/d/login", http.StatusForbidden) },
		"~/d/c":                    func(s *site) { s.redirect("/d/c", "/elsewhere"); s.page("/elsewhere") },
		"-/d/c +/d/moved":          func(s *site) { s.redirect("/d/c", "/d/moved"); s.page("/d/moved") },
		"-/d/c":                    func(s *site) { s.editRules(func(r *record.Crawl) { r.ExcludePaths = []string{"/d/c"} }) },
	} {
		t.Run(want, func(t *testing.T) {
			s := watched(t)
			damage(s)
			s.want(want)
		})
	}
}

func TestOnlyTheStartPageFailsASite(t *testing.T) {
	s := watched(t)
	s.route("/d/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if _, failure := s.try(t.Context()); failure == nil || failure.Reason != record.ReasonRateLimited {
		t.Errorf("got %+v", failure)
	}
	s.redirect("/d/", "http://other.example/d/")
	if _, failure := s.try(t.Context()); failure == nil || failure.Reason != record.ReasonRedirectRefused {
		t.Errorf("got %+v", failure)
	}
}

func TestTheSiteLivesWhereItsStartPageLeads(t *testing.T) {
	s := watched(t)
	s.redirect("/d/", "http://www.partner.example/d/")
	for target, links := range map[string][]string{"/d/": {"a", "b", "c"}, "/d/a": nil, "/d/b": nil, "/d/c": nil} {
		s.file("www.partner.example"+target, document(target, links...))
	}
	if o := s.want(""); o.Site.Origin != "http://www.partner.example" || len(o.Text) != 4 {
		t.Errorf("%d pages at %s", len(o.Text), o.Site.Origin)
	}

	s = newSite(t, "/legal/")
	s.redirect("/legal/", "/en/legal/")
	s.page("/en/legal/", "terms", "/en/blog")
	s.page("/en/legal/terms")
	s.page("/en/blog")
	s.want("+/en/legal/ +/en/legal/terms")
	s.want("")
}

func TestACutCrawlKeepsToItsPagesAndRemovesNone(t *testing.T) {
	s := newSite(t, "/")
	s.rules.MaxPages = 3
	all := s.pages(6)
	s.page("/", all...)
	if o := s.want("+/ +/p0 +/p1", "3 of 7 pages"); !o.Site.Settled || o.Site.Found != 7 || len(o.asked) != 5 {
		t.Errorf("got %+v after %q", o.Site, o.asked)
	}
	s.page("/", all[2:]...)
	s.file("/p0", document("another kind"))
	s.want("~/p0", "3 of 7 pages")

	s.status("/p1", http.StatusNotFound)
	s.want("-/p1 +/p2", "3 of 6 pages")

	s.editRules(func(r *record.Crawl) { r.MaxPages = 1 })
	if o := s.want("", "3 of 6 pages"); len(o.Text) != 3 {
		t.Errorf("%d pages were read", len(o.Text))
	}
	s.editRules(func(r *record.Crawl) { r.MaxPages = 25 })
	s.want("+/p3 +/p4 +/p5 -/p0")
}

func TestSecondNamesDoNotCountAsMorePages(t *testing.T) {
	s := newSite(t, "/")
	s.rules.MaxPages = 2
	s.page("/", "/a")
	s.redirect("/a", "/a/")
	s.page("/a/", "/index.html")
	s.want("+/ +/a/")
	s.want("")
}

func TestAnEndlessCalendarAndARedirectLoopEnd(t *testing.T) {
	s := newSite(t, "/")
	s.rules.MaxPages = 5
	s.page("/", "/loop", "/month?n=1")
	s.redirect("/loop", "/pool")
	s.redirect("/pool", "/loop")
	s.fallback = func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.FormValue("n"))
		fmt.Fprint(w, document(r.RequestURI, fmt.Sprint("?n=", n+1)))
	}
	s.want("+/ !/loop:too_many_redirects +/month?n=1 +/month?n=2 +/month?n=3", "5 of 6 pages")
}

func TestTheSpeedOfRepliesDoesNotChangeTheResult(t *testing.T) {
	s := newSite(t, "/")
	s.rules.MaxPages = 20
	random := rand.New(rand.NewPCG(1, 2))
	some := func() string { return fmt.Sprint("/p", random.IntN(60)) }
	s.page("/", "/p0", "/p4", "/p5")
	for n := range 60 {
		switch target := fmt.Sprint("/p", n); n % 9 {
		case 1:
			s.redirect(target, some())
		case 2:
			s.status(target, []int{http.StatusNotFound, http.StatusBadGateway}[n%2])
		default:
			s.page(target, some(), some(), some(), some())
		}
	}
	first := s.crawl()
	if len(first.Site.Pages) != 20 || first.Site.Found <= 20 {
		t.Fatalf("the crawl was not cut: %+v", first.Site)
	}
	s.onRequest(func(string) { time.Sleep(rand.N(4 * time.Millisecond)) })
	for range 8 {
		s.day, s.last, s.texts = 0, nil, nil
		if again := s.crawl(); !reflect.DeepEqual([]any{again.Site, again.Text}, []any{first.Site, first.Text}) {
			t.Fatalf("got %q, and before %q", again.findings, first.findings)
		}
	}
}

func TestTheServerSeesTwoRequestsAtMost(t *testing.T) {
	s := newSite(t, "/")
	s.source.Request.Delay = 5 * time.Millisecond
	s.page("/", s.pages(16)...)
	var open, overlaps atomic.Int32
	s.onRequest(func(string) {
		switch open.Add(1) {
		case 1:
		case 2:
			overlaps.Add(1)
		default:
			t.Error("more than two requests at once")
		}
		time.Sleep(20 * time.Millisecond)
		open.Add(-1)
	})
	if o := s.crawl(); len(o.Text) != 17 || overlaps.Load() == 0 {
		t.Errorf("%d pages were read, and %d requests ran beside another", len(o.Text), overlaps.Load())
	}
}
