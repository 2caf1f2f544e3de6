package stories

import (
	"context"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/cli"
	"fineprint.example/fineprint/internal/record"
)

// vendors plays three days, from 4 March 2024: a clause comes on the second, and goes on the third.
func vendors(w *world) {
	w.settled("vendors/one", "vendors/two", "other")
	w.site.text("vendors/one", "Fee 1 for vendors/one\nDisputes go to Arbitration.")
	w.site.text("vendors/two", "紛争は仲裁により解決します。\nNo arbitration here.")
	w.nextDay()
	w.site.text("vendors/one", "Fee 1 for vendors/one\nDisputes go to court.")
	w.nextDay()
}

// renamed moves a source's file, as an editor would.
func (w *world) renamed(from, to string) {
	w.t.Helper()
	w.commit(map[string]string{"sources/" + from + ".toml": "", "sources/" + to + ".toml": w.sourceFile(from, "")})
	w.nextDay()
}

func TestSearchFindsWhatStandsAndWhatIsGone(t *testing.T) {
	t.Parallel()
	w, _ := newOnFake(t)
	vendors(w)
	w.newRunner()
	equal(t, "now", w.ok("search", "ARBITRAT"),
		"vendors/two  "+w.site.URL+"/vendors/two\n  since 2024-03-05: No arbitration here.\n\n1 line in 1 source.\n")
	holds(t, w.ok("search", "arbitration", "--at", "2024-03-05"), "since 2024-03-05: Disputes go to Arbitration.", "2 lines in 2 sources")
	holds(t, w.ok("search", "arbitration", "--history"), "from 2024-03-05 until 2024-03-06: Disputes go to Arbitration.")
	holds(t, w.ok("search", "fee", "--in", "vendors"), "since 2024-03-04 (first read): Fee 1 for vendors/one", "1 line in 1 source")
	holds(t, w.ok("search", "仲裁", "--json"), `"line":"紛争は仲裁により解決します。","since":"2024-03-05T06:17:00Z"`)
	equal(t, "nothing found", w.ok("search", "unicorn", "--json"), `{"sources":[]}`+"\n")
	equal(t, "no words", w.call("search", `""`).code, 2)

	w.commit(map[string]string{"sources/vendors/two.toml": ""})
	w.nextDay()
	w.fails([]string{"status", "vendors/two"}, "was removed")
	holds(t, w.ok("search", "arbitration"), "0 lines")
	holds(t, w.ok("search", "arbitration", "--at", "2024-03-06"), "1 line")
	holds(t, w.ok("search", "arbitration", "--history"), "removed on 2024-03-07", "to the last read: No arbitration here.")
}

func TestTheLogIsAnAuditTrailForASpreadsheet(t *testing.T) {
	t.Parallel()
	w, _ := newOnFake(t)
	w.settled("vendors/one", "other")
	w.site.text("vendors/one", "=cmd|' /C calc'!A0 costs $19")
	change := w.nextDay()["vendors/one"]
	w.clock.pass(day)
	w.ok("accept", pick("vendors/one", change.Version), "--note", "=1+1, \"agreed\"; @all")
	w.site.text("other", "Fee 2")
	w.nextDay()

	rowsOf := func(args ...string) [][]string {
		rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(w.ok(append([]string{"log", "--csv"}, args...)...), "\ufeff"))).ReadAll()
		must(t, err)
		return rows
	}
	rows := rowsOf("vendors/*", "--since", "2024-03-06", "--until", "2024-03-06")
	equal(t, "rows", len(rows), 2)
	column := func(name string) string { return rows[1][slices.Index(rows[0], name)] }
	equal(t, "the event", column("time_utc")+" "+column("event")+" "+column("verdict"), "2024-03-06 06:17:00 accepted substantive")
	equal(t, "the note", column("note"), `'=1+1, "agreed";' @all`)
	holds(t, column("what_moved"), "$19")
	holds(t, column("pull_request"), "/editor/archive/pull/")
	holds(t, w.ok("log", "vendors", "--since", "2024-03-06"), column("pull_request"), "agreed")
	for _, row := range rowsOf() {
		for _, cell := range row {
			equal(t, "a formula's start in "+cell, strings.IndexAny(cell, "=+-@") == 0, false)
		}
	}

	lacks(t, w.ok("status", "vendors/*"), "other")
	holds(t, w.ok("status", "other", "--at", "2024-03-05"), "1 source as of")
	w.fails([]string{"log", "nobody/*"}, "nobody/*")
	equal(t, "a period that ends before it starts", w.call("log", "--since", "2024-03-06", "--until", "2024-03-05").code, 2)
}

func TestThePastFollowsARename(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.stamped()
	vendors(w)
	asked := w.clock.Now().Add(-day)
	site := t.TempDir()
	w.ok("report", "--out", site)
	w.renamed("vendors/one", "first")

	holds(t, w.ok("log", "first"), "vendors/one  New baseline")
	for _, id := range []string{"first", "vendors/one"} {
		holds(t, w.ok("show", id, "--observed", "--at", "2024-03-05"), "Arbitration")
	}
	holds(t, w.ok("status", "first", "--at", "2024-03-05"), "vendors/one")
	holds(t, w.ok("search", "court"), "first  ", "since 2024-03-06")
	p := w.prove("first", asked)
	p.holdsUp("vendors/two")
	holds(t, p.file("index.html"), "Arbitration", "openssl ts -verify")
	w.whole()

	w.ok("report", "--out", site)
	holds(t, readText(t, site, "sources", "of-first", "change-2.html"), "Arbitration")
	lacks(t, readText(t, site, "index.html"), "removed source")
	_, err := os.Stat(filepath.Join(site, "sources", "of-vendors--one"))
	equal(t, "the old id's folder is gone", os.IsNotExist(err), true)
}

func TestPastedTextsAreShownComparedAndSearched(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.watch("app", "manual = true")
	w.run()
	w.fails([]string{"show", "app"}, "attest --text")
	for _, text := range []string{"Basic costs $5\n", "Basic costs $6\n"} {
		w.ok("attest", "app", "--scope", "prices", "--result", "ok", "--text", text)
		w.clock.pass(day)
	}
	equal(t, "the latest", w.ok("show", "app"), "Basic costs $6\n")
	equal(t, "by time", w.ok("show", "app", "--at", "2024-03-04"), "Basic costs $5\n")
	equal(t, "by version", w.ok("show", pick("app", record.PageText("Basic costs $5\n").Version())), "Basic costs $5\n")
	holds(t, w.ok("diff", "app", "--from", "2024-03-04", "--to", "2024-03-05"), "$5", "$6")
	holds(t, w.ok("search", "basic", "--history"), "until 2024-03-05: Basic costs $5")
}

func TestAReportReplacesItsOwnFilesAndNoOthers(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.settled("stays", "goes", "moves")
	site := t.TempDir()
	for _, name := range []string{"index.html", "style.css", "feed.xml"} {
		writeFile(t, filepath.Join(site, name), "mine")
		w.fails([]string{"report", "--out", site}, name, "not a file that fineprint report wrote")
		equal(t, "the files after a refusal", len(writtenTimes(t, site)), 1)
		equal(t, name, readText(t, site, name), "mine")
		must(t, os.Remove(filepath.Join(site, name)))
	}
	w.fails([]string{"report", "--out", "."}, "is an archive")

	mine := []string{"CNAME", ".nojekyll", "search/9.js", "sources/of-goes/notes.html", "sources/of-goes/change-7.html"}
	for _, name := range mine {
		writeFile(t, filepath.Join(site, name), "mine")
	}
	again := func() string {
		before := writtenTimes(t, site)
		for name := range before { // a file system's clock may be too coarse to tell two writes apart
			before[name] = time.Unix(1e9, 0)
			must(t, os.Chtimes(filepath.Join(site, name), before[name], before[name]))
		}
		w.ok("report", "--out", site)
		return strings.Join(rewritten(before, writtenTimes(t, site)), " ")
	}
	again()
	equal(t, "with nothing moved", again(), "")
	w.clock.pass(time.Hour)
	w.site.text("moves", "Fee 2")
	w.run("moves", "--force")
	lacks(t, again(), "of-stays", "of-goes", "style.css")

	w.commit(map[string]string{"sources/goes.toml": ""})
	w.nextDay()
	again()
	holds(t, readText(t, site, "sources/of-goes/index.html"), "was removed on")
	lacks(t, readText(t, site, "sources/of-goes/index.html"), ">Unchanged<", "Confirmed")
	for _, name := range mine {
		equal(t, name, readText(t, site, name), "mine")
	}
}

// slowReader stands for a pager: it takes no output until something else has happened.
type slowReader struct {
	io.Writer
	meanwhile func()
}

func (r slowReader) Write(p []byte) (int, error) {
	r.meanwhile()
	return r.Writer.Write(p)
}

func TestAPagerHoldsUpNoRun(t *testing.T) {
	t.Parallel()
	w, _ := newOnFake(t)
	w.settled("a")
	pager := *w
	pager.adjust = func(app *cli.App) {
		app.Stdout = slowReader{app.Stdout, func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			run := w.callWith(ctx, w.runArgs("--force")...)
			lacks(t, run.stderr, "waiting for another run")
			equal(t, "the run's exit", run.code, 0)
		}}
	}
	for _, args := range [][]string{{"show", "a"}, {"log"}, {"status"}, {"search", "fee"}, {"verify"}} {
		pager.ok(args...)
	}
}
