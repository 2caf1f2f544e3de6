package stories

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/rig/forge"
)

func TestTheWholeCycle(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		const id = "shop/terms"
		fee := func(amount string) { w.site.html(id, "<h1>Terms</h1><p>The fee is "+amount+" a month.</p>") }
		fee("9,90 €")
		w.watch(id, "")
		main := w.git("rev-parse", "main")

		w.expect(id, "changed baseline")
		w.sync()
		equal(t, "the default branch after a run", w.git("rev-parse", "main"), main)
		equal(t, "the work tree after a run", w.git("status", "--porcelain"), "")
		equal(t, "a baseline's claim", w.status(id).Claims[0].Reason, record.LapseNotAccepted)
		w.accept(id)
		w.expect(id, "unchanged")
		equal(t, "confirmed", w.status(id).Claims[0].Confirmed, true)

		fee("12,90 €")
		older := w.expect(id, "changed change")
		since := w.clock.Now()
		equal(t, "branches", w.branches(), "shop--terms-2")
		equal(t, "the candidate's files", w.git("diff", "--name-only", "main", "fineprint/change/shop--terms-2"),
			"snapshots/shop/terms.json\nsnapshots/shop/terms.txt")
		holds(t, w.ok("diff", id), "9,90 € a month → 12,90 € a month")

		// The same again moves the time of the last read, and nothing else.
		tip, posted := w.git("rev-parse", "fineprint/change/shop--terms-2"), w.posted()
		w.clock.pass(time.Hour)
		equal(t, "the same again", w.run("--force")[id], older)
		equal(t, "branches", w.branches(), "shop--terms-2")
		equal(t, "the candidate's commit", w.git("rev-parse", "fineprint/change/shop--terms-2"), tip)
		equal(t, "what was posted", w.posted(), posted)
		equal(t, "the last good read", *w.status(id).LastGoodRead, w.clock.Now())

		olderPull := w.status(id).Candidate.Pull
		fee("14,90 €")
		newer := w.expect(id, "changed change")
		seen := w.clock.Now()
		equal(t, "branches", w.branches(), "shop--terms-3")
		equal(t, "the review clock", w.status(id).Candidate.Since, since)
		w.fails([]string{"accept", pick(id, older.Version)}, "not the open candidate")
		if w.forge != nil {
			equal(t, "the older pull request", w.pull(*olderPull).State, forge.Closed)
			if w.forge.Merge(*olderPull, forge.Merge) == nil {
				t.Fatal("the older pull request could still be merged")
			}
			holds(t, w.openPulls()[0].Body, "9,90 €", "14,90 €", fmt.Sprint(*olderPull))
		}

		w.accept(id)
		accepted := w.status(id)
		equal(t, "accepted", accepted.Accepted.Version, newer.Version)
		equal(t, "by", accepted.Accepted.By, "editor")
		equal(t, "branches", w.branches(), "")

		w.site.fail(id, http.StatusBadGateway)
		w.expect(id, "error http_status")
		equal(t, "the last good read in an outage", *w.status(id).LastGoodRead, seen)
		fee("14,90 €")
		w.expect(id, "unchanged")
		equal(t, "recoveries", len(w.events(id, record.EventRecovered)), 1)

		w.whole()
		snapshot, err := os.ReadFile(filepath.Join(w.desk, "snapshots/shop/terms.txt"))
		must(t, err)
		equal(t, "the snapshot's SHA-256", record.Sum(snapshot), string(newer.Version))
		equal(t, "the work tree", w.git("status", "--porcelain"), "")
		for line := range strings.Lines(w.git("blame", "--date=short", "snapshots/shop/terms.txt")) {
			equal(t, "blame dates "+line+" on the day of the change", strings.Contains(line, seen.Format(time.DateOnly)), strings.Contains(line, "14,90"))
		}
		equal(t, "commits of the observed text", w.git("rev-list", "--count", "fineprint/ledger", "--", "observed/shop/terms.txt"), "3")
		if w.forge != nil {
			equal(t, "issues", len(w.forge.Issues()), 1)
			holds(t, w.forge.Issues()[0].Body, "terms")
			equal(t, "the digest's first line", strings.HasPrefix(w.lastDigest(), "1 checked: 1 unchanged, 0 changed, 0 unreadable, 0 errors"), true)
			holds(t, w.lastDigest(), w.git("rev-parse", "fineprint/ledger^"))
		}
	})
}

// posted counts pull requests and digests.
func (w *world) posted() int {
	if w.forge == nil {
		return 0
	}
	return len(w.forge.Pulls()) + len(w.digests())
}

func TestEveryWayToMergeAccepts(t *testing.T) {
	onForges(t, func(t *testing.T, w *world) {
		w.watchAll("merge", "squash", "rebase")
		read := w.run()
		for _, method := range []forge.Method{forge.Merge, forge.Squash, forge.Rebase} {
			number := *w.status(string(method)).Candidate.Pull
			if method == forge.Squash {
				w.forge.Label(number, "cosmetic")
				w.forge.Approve(number)
			}
			must(t, w.forge.Merge(number, method))
		}
		w.newRunner()
		w.nextDay()
		for id, result := range read {
			a := w.events(id, record.EventAccepted)[0].Acceptance
			want := fmt.Sprint(result.Version, " editor substantive []")
			if id == "squash" {
				want = fmt.Sprint(result.Version, " editor cosmetic [editor]")
			}
			equal(t, "after a "+id, fmt.Sprint(a.Version, " ", a.By, " ", a.Verdict, " ", a.Approvers), want)
			equal(t, "its pull request", w.pull(a.Pull).State, forge.Merged)
		}
		equal(t, "branches", w.branches(), "")
		w.whole()
	})
}

func TestCommandsMergeAndClosePullRequests(t *testing.T) {
	onForges(t, func(t *testing.T, w *world) {
		w.watchAll("a", "b")
		read := w.run()
		a, b := *w.status("a").Candidate.Pull, *w.status("b").Candidate.Pull
		w.env["GITHUB_ACTOR"] = "editor"
		w.ok("accept", pick("a", read["a"].Version), "--cosmetic")
		equal(t, "accepted", w.pull(a).State, forge.Merged)
		acceptance := w.events("a", record.EventAccepted)[0].Acceptance
		equal(t, "by", acceptance.By, "editor (through "+w.forge.Bot()+")")
		equal(t, "verdict", acceptance.Verdict, record.Cosmetic)

		w.ok("reject", pick("b", read["b"].Version))
		equal(t, "rejected", w.pull(b).State, forge.Closed)
		w.expect("b", "unreadable rejected")
		w.ok("reject", pick("b", read["b"].Version), "--undo")
		equal(t, "reopened", w.pull(b).State, forge.Open)
		w.expect("b", "changed baseline")
		equal(t, "pull requests", len(w.forge.Pulls()), 2)
	})
}

func TestBaselinesAreOneDecision(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.commit(map[string]string{"fineprint.toml": "max_pulls = 2\n" + defaults})
		w.settled("old")
		w.site.text("old", "Fee 2")
		w.watchAll("new/a", "new/b", "new/c", "new/d")
		w.nextDay()
		if w.forge != nil {
			equal(t, "pull requests in one run", len(w.openPulls()), 2)
			equal(t, "the first of them", w.openPulls()[0].Branch, "fineprint/change/old-2")
		}
		w.fails([]string{"accept", "--baselines"}, "new/d@", "nothing was accepted")
		holds(t, w.ok("accept", "--baselines", "--yes"), "Accepted new/a", "Accepted new/d")
		results := w.nextDay()
		equal(t, "a baseline", summary(results["new/d"]), "unchanged")
		equal(t, "a change", summary(results["old"]), "changed change")
		equal(t, "branches", w.branches(), "old-2")
		if w.forge != nil {
			equal(t, "open pull requests", len(w.openPulls()), 1)
		}
		w.whole()
	})
}

func TestWatchedTextCausesNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.site.text("a", "Fee 1")
		w.watch("a", "[[claim]]\nid = 'fee'\nsays = '1'\npattern = 'Fee (.+)'")
		w.run()
		w.accept("a")
		summaryFile := filepath.Join(t.TempDir(), "summary")
		w.env["GITHUB_STEP_SUMMARY"], w.env["GITHUB_ACTIONS"] = summaryFile, "true"
		w.site.text("a", "Fee @someone Fixes #1 [skip ci] ##[error]x \x1b[2J\n```\n::error::x\n  ::stop-commands::y")

		w.clock.pass(day)
		var printed []string
		w.dir = w.desk // add takes its defaults from a work tree
		for _, args := range [][]string{
			{"run"}, {"run", "--force", "--json"}, {"diff"}, {"diff", "--json"}, {"status"}, {"log"}, {"brief"}, {"try", "a"},
			{"show", "a", "--observed"}, {"add", w.site.URL + "/a", "--id", "again"},
		} {
			done := w.call(args...)
			equal(t, "the exit code of "+args[0]+": "+done.stderr, done.code, 0)
			printed = append(printed, done.stdout, done.stderr)
		}
		holds(t, strings.Join(printed, ""), "someone")
		for line := range strings.Lines(strings.Join(printed, "\n")) {
			lacks(t, "^"+strings.TrimSpace(line), "^::", "##[", "\x1b")
		}

		jobSummary, err := os.ReadFile(summaryFile)
		must(t, err)
		posted := []string{string(jobSummary)}
		if w.forge != nil {
			posted = append(posted, w.lastDigest(), w.openPulls()[0].Body, w.openPulls()[0].Title, w.forge.Issues()[0].Body)
		}
		w.accept("a")
		w.sync()
		messages := w.git("log", "--all", "--format=%B")
		lacks(t, messages, "someone", "skip ci", "Fixes")
		for _, text := range posted {
			lacks(t, text, "@someone", "Fixes #1", "[skip ci]", "##[", "\x1b")
		}
	})
}
