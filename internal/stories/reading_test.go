package stories

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/rig"
	"fineprint.example/fineprint/internal/rig/forge"
	"fineprint.example/fineprint/internal/run"
)

func TestMoreRunsNeverMeanMoreRequests(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.settled("well", "down", "busy")
	w.site.fail("down", http.StatusInternalServerError)
	w.site.handle("busy", func(rw http.ResponseWriter, _ *http.Request) {
		rw.Header().Set("Retry-After", "36000")
		rw.WriteHeader(http.StatusTooManyRequests)
	})
	w.clock.pass(day)
	hours := map[string][]int{}
	for hour := range 36 {
		for id := range w.run() {
			hours[id] = append(hours[id], hour)
		}
		w.clock.pass(time.Hour)
	}
	equal(t, "hours of the reads", fmt.Sprint(hours), "map[busy:[0 10 20] down:[0 1 7 28] well:[0 18]]")
}

func TestARunThatLearnsNothingCommitsNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.settled("a")
		w.sync()
		before := w.git("for-each-ref")
		w.clock.pass(time.Hour)
		holds(t, w.ok("run"), "0 checked: 0 unchanged, 0 changed, 0 unreadable, 0 errors", "1 not due")
		w.sync()
		equal(t, "refs", w.git("for-each-ref"), before)
	})
}

func TestA304IsAReadOfTheSameText(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	var conditional atomic.Int32
	serve := func(text string) {
		w.site.handle("a", func(rw http.ResponseWriter, r *http.Request) {
			etag := `"` + record.Sum([]byte(text)) + `"`
			if r.Header.Get("If-None-Match") == etag {
				conditional.Add(1)
				rw.WriteHeader(http.StatusNotModified)
				return
			}
			rw.Header().Set("ETag", etag)
			_, _ = io.WriteString(rw, text)
		})
	}
	serve("Fee 1\nVisitors 7\n")
	w.watch("a", "")
	w.run()
	w.expect("a", "changed baseline")
	w.accept("a")
	w.expect("a", "unchanged")
	serve("Fee 2\nVisitors 7\n")
	w.expect("a", "changed change")
	w.expect("a", "changed change")
	w.reject("a")
	w.expect("a", "unreadable rejected")
	equal(t, "replies of 304", conditional.Load(), 4)

	w.watch("a", "ignore = '^Visitors'")
	w.expect("a", "changed change")
	equal(t, "replies of 304 under new rules", conditional.Load(), 4)
}

func TestSourcesShareARequest(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.site.html("page", "<p id=a>Fee 1</p><p id=b>Fee 2</p>")
	w.commit(map[string]string{
		"sources/a.toml": w.sourceFile("page", "select = '#a'"), "sources/b.toml": w.sourceFile("page", "select = '#b'"),
		"sources/Préis liste.toml": w.sourceFile("page", "select = '#b'\nlanguage = 'de'"),
	})
	w.run()
	equal(t, "requests", w.site.requests("page"), 2)
	equal(t, "robots.txt", w.site.requests("robots.txt"), 1)
	equal(t, "a", w.ok("show", "a", "--observed"), "Fee 1\n")
	w.ok("accept", "--baselines", "-y")
	equal(t, "the third", w.ok("show", "Préis liste"), "Fee 2\n")
	w.whole()
}

// hang makes a page answer only when its request is given up, and reports each request.
func (s *site) hang(path string) <-chan struct{} {
	asked := make(chan struct{}, 10)
	s.handle(path, func(_ http.ResponseWriter, r *http.Request) {
		asked <- struct{}{}
		<-r.Context().Done()
	})
	return asked
}

func TestWhatTheBudgetDoesNotReachIsDeferred(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.settled("slow")
	read := *w.status("slow").LastGoodRead
	w.site.hang("slow")
	w.clock.pass(day)
	equal(t, "the slow source", summary(w.run("--budget", "1s")["slow"]), "deferred budget")
	equal(t, "its last good read", *w.status("slow").LastGoodRead, read)
	equal(t, "failures", len(w.events("slow", record.EventFailed)), 0)
	w.site.text("slow", "Fee 1 for slow")
	equal(t, "in the next run", summary(w.run()["slow"]), "unchanged")
}

func TestAnInterruptedRunSavesWhatItRead(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		// The first request of the second batch comes after the first batch is read.
		w.watchAll("a", "b", "c")
		w.commit(map[string]string{"fineprint.toml": strings.Replace(defaults, `"0s"`, `"1s"`, 1)})
		ctx, interrupt := context.WithCancel(context.Background())
		defer interrupt()
		var served atomic.Int32
		for _, id := range []string{"a", "b", "c"} {
			w.site.handle(id, func(rw http.ResponseWriter, r *http.Request) {
				if served.Add(1) == 3 {
					interrupt()
					<-r.Context().Done()
				}
				_, _ = io.WriteString(rw, "Fee 1\n")
			})
		}
		done := w.callWith(ctx, w.runArgs()...)
		equal(t, "the exit code", done.code, 1)
		holds(t, done.stderr, "interrupted")
		saved := len(w.events("", record.EventProposed))
		if saved == 0 || saved == 3 {
			t.Fatalf("%d of 3 reads were saved", saved)
		}
		if w.forge != nil {
			w.newRunner()
		}
		equal(t, "sources left for the next run", len(w.run()), 3-saved)
		equal(t, "branches", w.branches(), "a-1 b-1 c-1")
	})
}

func TestASiteIsOneCandidate(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		publish := func(banner string, pages map[string]string) {
			links := ""
			for _, name := range []string{"edited", "failing", "gone", "new", "same"} {
				if _, exists := pages[name]; exists {
					links += "<a href=/docs/" + name + ">" + name + "</a>"
					w.site.html("docs/"+name, "<p>"+banner+"</p><h1>Page "+name+"</h1><p>"+pages[name]+"</p>")
				} else {
					w.site.fail("docs/"+name, http.StatusNotFound)
				}
			}
			w.site.html("docs/", "<nav>"+links+"</nav><p>"+banner+"</p><h1>Documentation</h1>")
		}
		watch := func(keys string) {
			w.commit(map[string]string{"sources/docs.toml": w.sourceFile("docs/", "scope = 'site'\n"+keys)})
		}
		publish("Release 1 is out", map[string]string{"edited": "Limit 5", "failing": "Rate 1", "gone": "Old", "same": "Stays"})
		watch("max_pages = 3")
		w.expect("docs", "changed baseline")
		w.accept("docs")
		watch("")
		w.expect("docs", "changed rebaseline")
		w.accept("docs")
		w.expect("docs", "unchanged")
		read := w.clock.Now()

		publish("Release 2 is out", map[string]string{"edited": "Limit 9", "failing": "Rate 1", "new": "Fresh", "same": "Stays"})
		w.site.fail("docs/failing", http.StatusInternalServerError)
		version := w.expect("docs", "changed change").Version
		status := w.status("docs")
		equal(t, "failed pages", status.FailedPages, 1)
		equal(t, "as fresh as its stalest page", *status.LastGoodRead, read)
		shown := w.ok("diff", "docs")
		if w.forge != nil {
			equal(t, "pull requests", len(w.openPulls()), 1)
			holds(t, w.openPulls()[0].Body, "gone", "Fresh")
		}
		equal(t, "times that the banner's edit is shown in\n"+shown, strings.Count(shown, "- Release 1 is out"), 2) // once more in the removed page
		w.sync()
		equal(t, "its files", strings.ReplaceAll(w.git("diff", "--no-renames", "--name-status", "main", "fineprint/change/docs-3"), "\tsnapshots/docs", " "),
			"M .json\nM .pages/docs/edited.txt\nD .pages/docs/gone.txt\nM .pages/docs/index.txt\nA .pages/docs/new.txt\nM .pages/docs/same.txt")

		w.accept("docs")
		w.whole()
		sum := rig.GitCommand(t, filepath.Join(w.desk, "snapshots/docs.pages"), "-c", "alias.sum=!cd $GIT_PREFIX && git ls-files | LC_ALL=C sort | xargs sha256sum | sha256sum", "sum")
		listing, err := sum.Output()
		must(t, err)
		holds(t, string(listing), string(version))
	})
}

func TestADigestTellsOnceThatAPageOfASiteRecovered(t *testing.T) {
	t.Parallel()
	w, _ := newOnFake(t)
	serveRates := func() { w.site.html("docs/rates", "<h1>Rates</h1><p>Rate 1</p>") }
	serveRates()
	w.site.html("docs/", "<h1>Documentation</h1><p>See the <a href=/docs/rates>rates</a>.</p>")
	w.commit(map[string]string{"sources/docs.toml": w.sourceFile("docs/", "scope = 'site'")})
	w.run()
	w.accept("docs")

	const recovered = "1 page can be read again"
	w.site.fail("docs/rates", http.StatusInternalServerError)
	w.expect("docs", "unchanged")
	holds(t, w.lastDigest(), "rates", "500")
	lacks(t, w.lastDigest(), recovered)
	serveRates()
	w.expect("docs", "unchanged")
	holds(t, w.lastDigest(), recovered, "rates")
	w.expect("docs", "unchanged")
	lacks(t, w.lastDigest(), recovered, "rates")
}

func TestAddSaysWhereAKeyGoes(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	const where = "under [defaults]"
	lacks(t, w.fails([]string{"add", w.site.URL + "/gone"}, "not_found").stderr, where)
	w.commit(map[string]string{"fineprint.toml": "[defaults]\nallow_private = true\n"})
	w.fails([]string{"add", w.site.URL + "/terms"}, "allow_http", where)
}

func TestAddWritesASourceThatStaysQuiet(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	var visits atomic.Int32
	w.site.handle("old", func(rw http.ResponseWriter, r *http.Request) {
		http.Redirect(rw, r, "/legal/terms", http.StatusMovedPermanently)
	})
	w.site.handle("legal/terms", func(rw http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(rw, "<!doctype html><title>Terms of sale</title><nav>Home and garden</nav><main><h1>Terms of sale</h1>%s<p>Generated in %d ms</p></main>",
			filler, 100+visits.Add(1))
	})
	holds(t, w.ok("add", w.site.URL+"/old"), "Watched", "Terms of sale", "In the margin", "Home and garden")
	files, err := filepath.Glob(filepath.Join(w.dir, "sources/127.0.0.1*/legal/terms.toml"))
	must(t, err)
	equal(t, "files under the host's folder", len(files), 1)
	written, err := os.ReadFile(files[0])
	must(t, err)
	holds(t, string(written), w.site.URL+"/legal/terms", "anchor")
	w.fails([]string{"add", w.site.URL + "/legal/terms"}, "exists already")
	w.fails([]string{"add", w.site.URL + "/nowhere"}, "nothing was added", "not_found")

	w.run()
	w.ok("accept", "--baselines", "-y")
	for _, result := range w.nextDay() {
		equal(t, "the next read", summary(result), "unchanged")
	}
}

func TestAddProposesASource(t *testing.T) {
	onForges(t, func(t *testing.T, w *world) {
		w.site.html("terms", "<h1>Terms of sale</h1>")
		w.ok("add", "--propose", "--id", "shop/terms", w.site.URL+"/terms")
		must(t, w.forge.Merge(w.openPulls()[0].Number, forge.Squash))
		w.expect("shop/terms", "changed baseline")
	})
}

func TestTryWritesNothing(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.settled("a")
	refs := w.git("for-each-ref")
	writeFile(t, filepath.Join(w.dir, "saved.html"), "<h1>Zľava 5 €</h1>"+filler)
	holds(t, w.call("try", "a").stderr, "unchanged")
	w.site.text("a", "Fee 2")
	for target, want := range map[string]string{"a": "Fee 2\n", "sources/a.toml": "Fee 2\n", w.site.URL + "/a": "Fee 2\n", "saved.html": "Zľava 5 €\n"} {
		done := w.call("try", target)
		holds(t, done.stdout, want)
		equal(t, "the outcome of "+target, strings.HasPrefix(done.stderr, "changed"), true)
	}
	gone := w.call("try", w.site.URL+"/gone")
	equal(t, "the exit code, whatever the page did", gone.code, 0)
	holds(t, gone.stderr, "error (not_found)", "update url")
	equal(t, "refs", w.git("for-each-ref"), refs)
}

func TestAddOffersTheDocumentsThatAPageLinksTo(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	publish := func(version, uptime string) {
		w.site.html("legal", `<h1>Legal</h1><p><a href="/sla-`+version+`.pdf">Acme's service levels</a></p>`+
			`<p><a href="/a.docx">Download</a> <a href="/fees-2027.xlsx">Download</a></p>`+
			`<iframe src="/fees"></iframe><iframe src="https://films.example/1"></iframe>`)
		w.site.text("sla-"+version+".pdf", "Uptime "+uptime)
	}
	publish("v1", "99.9%")
	w.site.text("fees", "Fee 1")
	holds(t, w.ok("add", w.site.URL+"/legal", "--id", "legal"), "3 documents", `--follow='Acme'\''s service levels'`, "--follow=Download", "--follow=fees",
		"/fees is read in its place", "list films.example in allow_hosts")
	holds(t, w.ok("add", w.site.URL+"/legal", "--follow=Acme's service levels", "--id", "sla"), "Uptime 99.9%", "/sla-v1.pdf", "follow = ")
	w.run()
	w.ok("accept", "--baselines", "-y")

	publish("v2", "99.9%")
	results := w.nextDay()
	equal(t, "the page", summary(results["legal"]), "changed change")
	equal(t, "the document", summary(results["sla"]), "unchanged")
	publish("v2", "99.5%")
	w.expect("sla", "changed change")
	w.whole()
}

func TestTryShowsTheMarginAndWhatEachClaimReads(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.site.serve("a", "text/html", "<!doctype html><nav>Home and garden</nav><main><p>The fee is 12 EUR.</p>"+filler+"</main>")
	w.watch("a", "[[claim]]\nid = 'fee'\nsays = '10 EUR'\npattern = 'fee is (\\d+ EUR)'\n[[claim]]\nid = 'mail'\nsays = 'By mail'\nquote = 'confirmed by e-mail'")
	holds(t, w.call("try", "a").stderr, "Claim fee:", "12 EUR", "10 EUR", "Claim mail:", "confirmed by e-mail")
	trial := decode[run.Trial](t, w.ok("try", "a", "--json"))
	holds(t, trial.Margin, "Home and garden")
	equal(t, "the claims that agree", fmt.Sprint(trial.Claims[0].Agrees, trial.Claims[1].Agrees), "false true")
}

func TestATraceIDMovesNothing(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	var replies atomic.Int32
	w.site.handle("a", func(rw http.ResponseWriter, _ *http.Request) {
		id := record.Sum(fmt.Append(nil, replies.Add(1)))[:32]
		fmt.Fprintf(rw, `<!doctype html><script>window.trace = "%s"</script><main>%s</main><footer>Request ID: %[1]s</footer>`, id, filler)
	})
	w.watch("a", "")
	w.run()
	w.accept("a")
	margin := w.git("rev-parse", record.LedgerBranch+":margin/a.txt")
	w.expect("a", "unchanged")
	equal(t, "the margin", w.git("rev-parse", record.LedgerBranch+":margin/a.txt"), margin)
}
