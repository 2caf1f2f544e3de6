package read

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/web/browser"
)

func TestTheMarginOutlastsAReplyThatIsNotParsed(t *testing.T) {
	w := newWatcher(t, "")
	w.serve("/d/", "text/html", page("<a href=/x>Plans</a>", ""))
	w.want("changed baseline")
	if !w.want("unchanged").NotModified {
		t.Error("the second read was no 304")
	}
	w.holds(w.margin(), "Plans")
	w.serve("/d/", "text/html", page("<a href=/x>Prices</a>", ""))
	w.want("unchanged")
	w.holds(w.margin(), "Prices", "!Plans")
}

func TestAFixedETagHidesAnEditForSixReadsAtMost(t *testing.T) {
	w := newWatcher(t, "")
	fee := func(n int) {
		w.handle("/d/", func(out http.ResponseWriter, r *http.Request) {
			out.Header().Set("ETag", `"fixed"`)
			http.ServeContent(out, r, "", time.Time{}, strings.NewReader(fmt.Sprint("Fee ", n)))
		})
	}
	fee(1)
	w.want("changed baseline")
	fee(2)
	for range 6 {
		w.want("unchanged")
	}
	w.want("changed change")
	fee(3)
	w.want("changed change")
}

func clauses() (markup string) {
	for i := range 40 {
		markup += fmt.Sprintf("<p>Clause %d binds the customer to pay the fee that was agreed, on the day that was agreed.</p>", i)
	}
	return markup
}

func TestACollapseTakesTwoReads(t *testing.T) {
	w := newWatcher(t, "")
	w.html("/d/", clauses())
	w.want("changed baseline")
	w.html("/d/", "")
	w.want("unreadable collapsed")
	w.html("/d/", clauses())
	w.want("unchanged")
	w.html("/d/", "")
	w.want("unreadable collapsed")
	w.want("changed change")
	w.holds(w.kept("", ""), "!Clause")
}

func TestAnItemThatDropsOffAFeedIsNoChange(t *testing.T) {
	w := newWatcher(t, "")
	publish := func(numbers ...int) {
		items := ""
		for _, n := range numbers {
			items += fmt.Sprintf("<item><title>Notice %d</title><guid>%[1]d</guid><pubDate>%02[1]d Feb 2027 08:00:00 GMT</pubDate></item>", n)
		}
		w.serve("/d/", "application/rss+xml", `<rss version="2.0"><channel><title>Notices</title>`+items+"</channel></rss>")
	}
	publish(3, 2, 1)
	w.want("changed baseline")
	publish(3, 2)
	w.want("unchanged")
	publish(4, 3, 2)
	w.want("changed change")
}

func TestASecondRequestFindsTheLinesThatNeverRest(t *testing.T) {
	for name, keys := range map[string]string{"page": "", "site": "scope = 'site'"} {
		t.Run(name, func(t *testing.T) {
			w := newWatcher(t, keys)
			var visitors, limit atomic.Int32
			w.handle("/d/", func(out http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(out, page("", fmt.Sprintf("<p>Limit %d</p><p>Visitor %d</p>", limit.Load(), visitors.Add(1))))
			})
			w.want("changed baseline")
			limit.Add(1)
			w.want("changed change")
			w.wantRequests("/d/", 2)
			limit.Add(1)
			if got, want := w.want("changed change").Volatile, (&record.Volatile{First: []string{"Visitor 3"}, Second: []string{"Visitor 4"}}); !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestAnEditOfTheRulesIsARebaselineWhileThePageStandsStill(t *testing.T) {
	w := newWatcher(t, "")
	publish := func(menu, fee string) {
		w.serve("/d/", "text/html", page(menu, "<p>Visitors</p>"+frame("/fees")))
		w.serve("/fees", "text/plain", fee)
	}
	publish("a", "Fee 1")
	w.want("changed baseline")
	publish("b", "Fee 1")
	w.configure("exclude = ['iframe']")
	w.want("changed rebaseline")
	w.configure("")
	w.want("changed rebaseline")
	publish("b", "Fee 2")
	w.configure("ignore = ['^Visitors']")
	w.want("changed change")
}

// downgrade makes the state one that the first extractor left: it read other lines, and neither frames nor documents.
func (w *watcher) downgrade(text record.Text) {
	w.state.Cache = record.Cache{Key: "old"}
	object, kept := must(snapshot.PutText(w.store, text)), &w.state.Evidence[0].Commit
	edit := git.Edit{Path: record.TextPath("text", text.IsSite()), ID: object, Dir: text.IsSite()}
	*kept = must(snapshot.Commit(w.store, must(w.store.Commit(*kept)), []git.Edit{edit}, snapshot.Machine(w.now), "Downgrade\n"))
	for _, seen := range []*record.Sighting{w.state.Observed, &w.state.Accepted.Sighting} {
		seen.Extractor, seen.Version, seen.Text, seen.Evidence = 1, text.Version(), object, *kept
	}
}

func TestAnUpgradeIsARebaselineWhereThePageStandsStill(t *testing.T) {
	const menu = "<a href=/x>Minimum term 12 months</a>"
	for name, c := range map[string]struct{ menu, content, outcome string }{
		"the same bytes":                {menu, "<p>Fee 1</p>", "changed rebaseline"},
		"other bytes":                   {menu + "<ul><li>News</ul>", "<p class=new>Fee 1</p>", "changed rebaseline"},
		"another fee":                   {menu, "<p>Fee 2</p>", "changed change"},
		"a line that is now the margin": {"<a href=/x>Minimum term 24 months</a>", "<p>Fee 1</p>", "changed change"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWatcher(t, "")
			w.serve("/d/", "text/html", page(menu, "<p>Fee 1</p>"+frame("http://files.partner.example/rates")))
			w.serve("files.partner.example/rates", "video/mp4", "")
			w.want("changed baseline")
			w.downgrade(record.PageText("Minimum term 12 months\nFee 1\n"))
			w.serve("/d/", "text/html", page(c.menu, c.content+frame("http://files.partner.example/rates")))
			w.serve("files.partner.example/rates", "text/plain", "Rate 1")
			w.want(c.outcome)
		})
	}
}

func TestTheSameBytesProveAnUpgradeWithoutEvidence(t *testing.T) {
	for body, outcome := range map[string]string{"Fee 1": "changed rebaseline", "Fee 2": "changed change"} {
		t.Run(body, func(t *testing.T) {
			w := newWatcher(t, "")
			w.serve("/d/", "text/plain", "Fee 1")
			w.want("changed baseline")
			w.downgrade(record.PageText("Fee: 1\n"))
			w.state.Observed.Evidence = ""
			w.state.Cache.Body = record.Sum([]byte("200 http://partner.example/d/ text/plain\nFee 1"))[:32]
			w.serve("/d/", "text/plain", body)
			w.want(outcome)
		})
	}
}

func TestAReadEndsWithItsContext(t *testing.T) {
	for name, keys := range map[string]string{"page": "", "site": "scope = 'site'"} {
		t.Run(name, func(t *testing.T) {
			w := newWatcher(t, "timeout = '10m'\n"+keys)
			ctx, cancel := context.WithCancel(t.Context())
			w.html("/d/", frame("/fees"))
			w.handle("/fees", func(_ http.ResponseWriter, r *http.Request) {
				cancel()
				<-r.Context().Done()
			})
			if r := w.readWith(ctx, time.Hour); r.Failure == nil || r.Failure.Reason != record.ReasonBudget {
				t.Errorf("got %+v", r.Failure)
			}
		})
	}
}

func TestLargeRepliesShareTheRoom(t *testing.T) {
	w := newWatcher(t, "")
	reader := NewReader(w.env, source.Settings{})
	defer reader.Close()
	first, second := reader.newShare(), reader.newShare()
	must(0, first.take(t.Context(), 10*roomBytes))
	must(0, first.take(t.Context(), 1)) // its frame
	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if second.take(brief, 1) == nil {
		t.Error("there was room for a second reply")
	}
	first.release()
	must(0, second.take(t.Context(), roomBytes))
}

func TestMarks(t *testing.T) {
	const before, after = "Terms\nThe fee is 10 EUR a month.\nRefunds take a week.\nEnd\n", "Terms\nThe fee is 12 EUR a month.\nEnd\nAll sales are final here\n"
	page := diff.Compare(record.PageText(before), record.PageText(after)).Pages[0]
	marked := func(text string, marks []browser.Mark) (words []string) {
		for _, m := range marks {
			line := strings.Split(text, "\n")[m.Line]
			words = append(words, line[:m.From]+"["+line[m.From:m.To]+"]")
		}
		return words
	}
	if got, want := marked(before, marks(page, nil, diff.Removed)), []string{"The fee is [10]", "[Refunds take a week.]", "[]"}; !reflect.DeepEqual(got, want) {
		t.Errorf("before: got %q, want %q", got, want)
	}
	if got, want := marked(after, marks(page, nil, diff.Added)), []string{"The fee is [12]", "[]", "[All sales are final here]"}; !reflect.DeepEqual(got, want) {
		t.Errorf("after: got %q, want %q", got, want)
	}
}
