package read

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
)

const site = "scope = 'site'\n"

func links(addresses ...string) (markup string) {
	for _, address := range addresses {
		markup += `<p><a href="` + address + `">To ` + strings.ToUpper(address) + `</a></p>`
	}
	return markup
}

func TestASitesMarginHasEachLineOnce(t *testing.T) {
	w := newWatcher(t, site)
	w.serve("/d/", "text/html", page(links("a"), ""))
	w.serve("/d/a", "text/html", page(links("a", "/elsewhere"), ""))
	w.want("changed baseline")
	margin := w.margin()
	if strings.Count(margin, "To A\n") != 1 || !strings.Contains(margin, "To /ELSEWHERE") {
		t.Errorf("the margin is:\n%s", margin)
	}
	w.status("/d/a", http.StatusBadGateway)
	if w.want("unchanged"); w.margin() != margin {
		t.Errorf("with a page that fails, the margin became:\n%s", w.margin())
	}
}

func TestASitesDocumentsAndFramesAreWatched(t *testing.T) {
	w := newWatcher(t, site)
	w.html("/d/", links("terms.docx", "a", "data"))
	w.word("/d/terms.docx", "Notice is 30 days")
	w.html("/d/a", frame("/fees"))
	w.serve("/fees", "text/plain", "Fee 1")
	w.serve("/d/data", "application/json", `{"a": 1}`)
	w.want("changed baseline")
	w.holds(w.text(), "d/terms.docx.txt\nNotice is 30 days", "Fee 1", "!d/data")
	w.holds(w.kept("d/a.txt", "http://partner.example/fees"), "Fee 1")

	w.word("/d/terms.docx", "Notice is 10 days")
	w.want("changed change")
	w.status("/fees", http.StatusNotFound)
	w.want("unchanged")
	if failure := w.state.Site.Pages[0].Failure; failure == nil || !strings.Contains(failure.Detail, "frame") {
		t.Errorf("the page with the frame has the failure %v", failure)
	}
}

func TestAFeedAsTheStartPageListsThePages(t *testing.T) {
	w := newWatcher(t, site)
	w.serve("/d/", "application/rss+xml", `<rss version="2.0"><channel><item><title>New fees</title><link>http://partner.example/d/a</link></item></channel></rss>`)
	w.html("/d/a", "<p>Fee 1</p>")
	w.want("changed baseline")
	w.holds(w.text(), "Fee 1")
}

func TestACollapsedPageRemovesNoOther(t *testing.T) {
	w := newWatcher(t, site)
	w.html("/d/", clauses()+links("hub"))
	w.html("/d/hub", clauses()+links("leaf"))
	w.html("/d/leaf", "")
	w.want("changed baseline")

	w.html("/d/hub", "")
	w.want("unchanged")
	if pages := w.state.Site.Pages; len(pages) != 3 || pages[0].Failure == nil || pages[0].Failure.Reason != record.ReasonCollapsed {
		t.Errorf("the pages are %+v", pages)
	}
	w.want("changed change")
	w.html("/d/", "")
	w.want("unreadable collapsed")
	w.want("changed change")
}

func TestAnUpgradeBringsASitesDocumentsAsARebaseline(t *testing.T) {
	for added, outcome := range map[string]string{"terms.docx": "changed rebaseline", "new": "changed change"} {
		t.Run(added, func(t *testing.T) {
			w := newWatcher(t, site)
			w.html("/d/", links("terms.docx", "new"))
			w.want("changed baseline")
			old := must(snapshot.LoadText(w.store, w.state.Observed.Text))
			old[0].Text += "A line that only the first extractor read\n"
			w.downgrade(old)
			if added == "new" {
				w.html("/d/new", "")
			}
			w.word("/d/terms.docx", "Notice is 30 days")
			w.want(outcome)
		})
	}
}

func TestAPageThatMissesTheUpgradeCatchesUpAsARebaseline(t *testing.T) {
	for _, c := range []struct{ late, other, outcome string }{
		{"Fee 1", "Rate 1", "changed rebaseline"}, {"Fee 2", "Rate 1", "changed change"}, {"Fee 1", "Rate 2", "changed change"},
	} {
		t.Run(c.late+c.other, func(t *testing.T) {
			w := newWatcher(t, site)
			w.html("/d/", links("late")+frame("/rates"))
			w.html("/d/late", "<p>Fee 1</p>")
			w.serve("/rates", "text/plain", "Rate 1")
			w.want("changed baseline")
			old := must(snapshot.LoadText(w.store, w.state.Observed.Text))
			for i := range old {
				old[i].Text += "A line that only the first extractor read\n"
			}
			w.downgrade(old)

			w.status("/d/late", http.StatusBadGateway)
			w.want("changed rebaseline")
			w.want("unchanged")
			w.html("/d/late", "<p>"+c.late+"</p>")
			w.serve("/rates", "text/plain", c.other)
			w.want(c.outcome)
			if w.state.Site.Behind != nil {
				t.Errorf("still behind: %v", w.state.Site.Behind)
			}
		})
	}
}

func TestASiteWithTooMuchTextIsRefused(t *testing.T) {
	w := newWatcher(t, site+"max_pages = 100\nkeep_chrome = true")
	var all []string
	for n := range 50 {
		all = append(all, fmt.Sprint("p", n))
		w.handle(fmt.Sprint("/d/p", n), func(out http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(out, "<!doctype html><p>", strings.Repeat("w", maxSiteText/8))
		})
	}
	w.html("/d/", links(all...))
	w.holds(w.want("unreadable too_large").Failure.Message(), "64 MiB", "path_prefix")
	w.wantRequests("/d/p49", 0)
}
