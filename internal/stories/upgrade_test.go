package stories

import (
	"cmp"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/ledger"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/rig/forge"
	"fineprint.example/fineprint/internal/run"
	"fineprint.example/fineprint/internal/text/extract"
)

// blameTheExtractor rewrites what the ledger knows of a source, as if an earlier extractor had left out by itself what
// its rules did.
func (w *world) blameTheExtractor(id string) {
	w.sync()
	checkout, err := git.Discover(w.desk, git.Options{})
	must(w.t, err)
	defer checkout.Store.Close()
	l, err := ledger.Open(checkout.Store, record.Object(w.git("rev-parse", record.LedgerBranch)))
	must(w.t, err)
	seen := l.State(id).Observed
	seen.Rules, seen.Extractor = record.Rules{}, extract.Revision-1
	commit, err := l.Append(ledger.Addition{At: w.clock.Now(), Views: func() ledger.Views { return ledger.Views{} }})
	must(w.t, err)
	must(w.t, checkout.Store.Flush())
	if w.git("branch", "-f", record.LedgerBranch, string(commit)); w.forge != nil {
		w.git("push", "-q", "origin", record.LedgerBranch)
		w.newRunner()
	}
	w.watch(id, "")
}

func TestAnUpgradeIsARebaselineOnlyWithProof(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		note       string
		noEvidence bool
		want       string
	}{
		"the page is as it was":                {"a", false, "changed rebaseline"},
		"what only the new one sees has moved": {"b", false, "changed change"},
		"the stored reply is gone":             {"a", true, "changed change"},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := newOnFake(t)
			w.site.html("a", "<p>Fee 1</p><p class=note>Note a</p>")
			w.watch("a", `exclude = ".note"`)
			w.run()
			w.accept("a")
			w.blameTheExtractor("a")
			if c.noEvidence {
				w.git("push", "-q", "origin", ":"+record.EvidenceRef("a", 1))
			}
			w.site.html("a", "<!-- rebuilt --><p>Fee 1</p><p class=note>Note "+c.note+"</p>")
			w.expect("a", c.want)
		})
	}
}

// TestTheFirstRunAfterAnUpgradeCostsOneMerge opens an archive that the program of format 1 and extractor 1 wrote. Its
// folder "pages" holds what that program last read.
func TestTheFirstRunAfterAnUpgradeCostsOneMerge(t *testing.T) {
	t.Parallel()
	bundle, err := filepath.Abs("testdata/extractor-1.bundle")
	must(t, err)
	onFake, _ := newOnFake(t)
	onFake.git("fetch", "-q", "--update-head-ok", bundle, "+refs/*:refs/*")
	onFake.git("reset", "-q", "--hard")
	onFake.git("push", "-q", "origin", "+refs/heads/*:refs/heads/*", "+refs/fineprint/*:refs/fineprint/*")

	for _, w := range []*world{newRestored(t, newClock(), bundle), onFake} {
		written, err := time.Parse(time.RFC3339, w.git("log", "-1", "--format=%cI", record.LedgerBranch))
		must(t, err)
		w.clock.pass(written.Sub(w.clock.Now()) + time.Minute)
		w.everyHostIsTheSite()
		for _, path := range append(strings.Fields(w.git("ls-tree", "-r", "--name-only", "main:pages")), "legal/") {
			w.site.handle(path, func(out http.ResponseWriter, r *http.Request) {
				http.ServeFile(out, r, filepath.Join(w.desk, "pages", path))
			})
		}
		page := readText(t, w.desk, "pages/moves.html")
		w.site.serve("moves.html", "text/html", strings.Replace(page, "$15", "$17", 1))
		w.ok("verify")
		since := w.status("waits").Candidate.Since

		results := w.run()
		for id, result := range results {
			want := map[string]string{
				"plain": "unchanged", "data": "unchanged",
				"moves": "changed change", "waits": "changed change", "readdressed": "changed change",
			}[id]
			equal(t, "the read of "+id, summary(result), cmp.Or(want, "changed rebaseline"))
			equal(t, "a note on "+id, result.MarginMoved, false)
		}
		equal(t, "sources read", len(results), 12)
		equal(t, "the clock of the change that waited", w.status("waits").Candidate.Since, since)
		equal(t, "a claim is confirmed meanwhile", w.status("still-1").Claims[0].Confirmed, true)

		if w.forge == nil {
			w.ok("accept", "--baselines", "--yes")
		} else {
			equal(t, "pull requests: one for each change, and one for all else", len(w.openPulls()), 4)
			must(t, w.forge.Merge(*w.status("site").Candidate.Pull, forge.Squash))
		}
		counts := decode[run.Result](t, w.ok(w.runArgs("--force")...)).Counts
		equal(t, "after one merge", counts, record.Counts{Unchanged: 9, Changed: 3})
		equal(t, "and the claim", w.status("still-1").Claims[0].Confirmed, true)
		w.whole()
	}
}
