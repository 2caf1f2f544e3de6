package crawl_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
)

// cutAfter crawls with a budget that ends when the server gets one request more than allowed.
func (s *site) cutAfter(allowed int32) outcome {
	s.t.Helper()
	budget, spend := context.WithCancel(s.t.Context())
	defer spend()
	var requests atomic.Int32
	s.onRequest(func(string) {
		if requests.Add(1) > allowed {
			spend()
		}
	})
	defer s.onRequest(nil)
	o, failure := s.try(budget)
	if failure != nil {
		s.t.Fatalf("%s: %s", failure.Reason, failure.Message())
	}
	return o
}

// finish repeats cut crawls until one ends, and returns all their findings.
func (s *site) finish() (findings []string) {
	s.t.Helper()
	read := map[string]bool{}
	for runs := 1; runs < 500; runs++ {
		o := s.cutAfter(8)
		findings = append(findings, o.findings...)
		for _, page := range o.Text {
			if read[page.Path] && page.Path != "index.txt" {
				s.t.Errorf("%s was read twice", page.Path)
			}
			read[page.Path] = true
		}
		if len(o.Site.Resume) == 0 {
			if runs < 3 || len(read) != len(o.Site.Pages) || !o.Site.Settled {
				s.t.Errorf("%d runs read %d pages and left %+v", runs, len(read), o.Site)
			}
			return findings
		}
		if !strings.Contains(o.Site.Notes[0], "before the time ran out") {
			s.t.Errorf("the notes are %q", o.Site.Notes)
		}
	}
	s.t.Fatal("the crawl does not end")
	return nil
}

func TestACrawlThatIsCutInEveryRunEnds(t *testing.T) {
	const count = 30
	for name, build := range map[string]func(*site){
		"by links": func(s *site) {
			s.page("/", "/p0", "/alias1", "/alias2")
			s.redirect("/alias1", "/")
			s.redirect("/alias2", "/")
			for n := range count {
				s.page(fmt.Sprint("/p", n), "/", fmt.Sprint("/p", 2*n+1), fmt.Sprint("/p", 2*n+2))
			}
		},
		"by sitemaps that name each other": func(s *site) {
			s.page("/", "/unlisted")
			s.page("/unlisted")
			maps := []string{"/sitemap.xml"}
			for n, page := range s.pages(count) {
				maps = append(maps, fmt.Sprintf("/map%d.xml", n))
				s.file(maps[n+1], urlset(page))
			}
			s.file("/sitemap.xml", index(append(maps, "/again.xml")...))
			s.file("/again.xml", index(maps...))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "/")
			s.rules.MaxPages = 100
			build(s)
			if first := s.cutAfter(4); first.Site.Settled {
				t.Error("a cut first crawl is settled")
			}
			s.last, s.texts = nil, nil
			if s.finish(); len(s.texts) != count+1 {
				t.Errorf("%d pages are watched", len(s.texts))
			}
			s.file("/p20", document("another kind"))
			s.status("/p29", http.StatusNotFound)
			if got := s.finish(); !slices.Equal(slices.Sorted(slices.Values(got)), []string{"-/p29", "~/p20"}) {
				t.Errorf("found %q", got)
			}
			s.want("")
		})
	}
}

func TestAResumedCrawlRemovesNothingThatItDidNotReach(t *testing.T) {
	s := watched(t)
	s.page("/d/a")
	if o := s.cutAfter(3); len(o.Site.Resume) == 0 || len(o.findings) > 0 || !o.Site.Settled {
		t.Errorf("found %q and left %+v", o.findings, o.Site)
	}
	if o := s.want(""); !slices.Contains(o.asked, "/d/c") {
		t.Errorf("asked for %q", o.asked)
	}
	s.want("-/d/c")
}

func TestABudgetThatEndsBeforeTheStartPageDefersTheSite(t *testing.T) {
	s := watched(t)
	budget, spend := context.WithCancel(t.Context())
	spend()
	if _, failure := s.try(budget); failure == nil || failure.Reason != record.ReasonBudget {
		t.Errorf("got %+v", failure)
	}
}

func TestAPageThatOutlastsEveryBudgetDoesNotHoldUpItsSite(t *testing.T) {
	s := watched(t)
	s.route("/d/b", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for run := range 20 {
		budget, cancel := context.WithTimeout(t.Context(), 400*time.Millisecond)
		o, failure := s.try(budget)
		cancel()
		if failure == nil && len(o.Site.Resume) == 0 {
			if run == 0 || !slices.Contains(o.findings, "!/d/b:timeout") {
				t.Errorf("run %d found %q", run, o.findings)
			}
			return
		}
	}
	t.Error("the crawl does not end")
}

func TestASiteThatAsksForAPauseGetsOne(t *testing.T) {
	s := newSite(t, "/")
	all := s.pages(24)
	s.page("/", all...)
	s.crawl()
	for _, target := range all {
		s.status(target, http.StatusTooManyRequests)
	}
	o := s.crawl()
	if len(o.asked) > 15 || len(o.Site.Resume) == 0 || !strings.Contains(o.Site.Notes[0], "asked for a pause") {
		t.Errorf("%d requests left %+v", len(o.asked), o.Site)
	}
}
