package stories

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/cli"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/rig"
	"fineprint.example/fineprint/internal/rig/fakehub"
	"fineprint.example/fineprint/internal/rig/forge"
)

func TestForbiddenPullRequestsAreOpenedOnceAllowed(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.watchAll("a", "b")
	hub.ForbidPulls(true)
	const setting = "Allow GitHub Actions to create and approve pull requests"
	w.fails(w.runArgs(), setting)
	holds(t, w.lastDigest(), setting)
	w.fails(w.runArgs(), setting)
	equal(t, "digests", len(w.digests()), 1)
	hub.ForbidPulls(false)
	equal(t, "reads", len(w.run()), 0)
	equal(t, "pull requests", len(w.openPulls()), 2)
}

func TestASecretInOnePageHarmsOnlyThatPage(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.watchAll("a", "b", "leaky", "d", "e")
	const secret = "key = not-a-real-secret-0123456789"
	w.site.text("leaky", "Fee 1\n"+secret)
	hub.RefuseSecret(secret)
	results := w.run()
	equal(t, "that page", summary(results["leaky"]), "error push_refused")
	equal(t, "pull requests", len(w.openPulls()), 4)
	holds(t, w.lastDigest(), "leaky")
	w.watch("leaky", "ignore = '^key'")
	hub.RefuseSecret("")
	w.expect("leaky", "changed baseline")
	w.whole()
}

func TestASecretHarmsOnlyItsPageWhereOnlyBranchesAreScanned(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.watchAll("a", "leaky", "c")
	w.site.text("leaky", "key = not-a-real-secret")
	hook := "#!/bin/sh\ncase $1 in refs/heads/*) ! git grep -q not-a-real-secret $3 2>/dev/null;; esac\n"
	writeFile(t, hub.Dir()+"/hooks/update", hook)
	must(t, os.Chmod(hub.Dir()+"/hooks/update", 0o755))
	equal(t, "that page", summary(w.run()["leaky"]), "error push_refused")
	equal(t, "pull requests", len(w.openPulls()), 2)
	w.whole()
	equal(t, "branches that the search left", w.git("for-each-ref", "refs/heads/fineprint/probe"), "")
}

func TestAnUnknownReviewerLosesNoOther(t *testing.T) {
	onForges(t, func(t *testing.T, w *world) {
		w.site.text("a", "Fee 1")
		w.watch("a", "reviewers = ['nobody-here', 'editor']\nlabels = 'legal'")
		w.run()
		pull := w.openPulls()[0]
		equal(t, "its routing", fmt.Sprint(pull.Reviewers, pull.Labels), "[editor] [legal]")
		holds(t, w.lastDigest(), "nobody")
	})
}

func TestDigestsWaitWhileIssuesAreOff(t *testing.T) {
	onForges(t, func(t *testing.T, w *world) {
		w.watchAll("a")
		w.forge.DisableIssues(true)
		w.fails(w.runArgs(), "Issues")
		equal(t, "pull requests", len(w.openPulls()), 1)
		w.forge.DisableIssues(false)
		w.nextDay()
		equal(t, "digests", len(w.digests()), 2)
	})
}

func TestADeletedIssueOrBranch(t *testing.T) {
	onForges(t, func(t *testing.T, w *world) {
		w.watchAll("a", "b")
		w.run()
		w.forge.DeleteIssue(w.forge.Issues()[0].Number)
		w.forge.DeleteBranch("fineprint/change/a-1")
		results := w.nextDay()
		equal(t, "the source whose pull request that closed", summary(results["a"]), "unreadable rejected")
		equal(t, "the other", summary(results["b"]), "changed baseline")
		equal(t, "digests in the new issue", len(w.digests()), 1)
		w.whole()
	})
	t.Run("local", func(t *testing.T) {
		w := newLocal(t)
		w.watchAll("a")
		w.run()
		w.git("branch", "-D", "fineprint/change/a-1")
		w.run()
		equal(t, "branches", w.branches(), "a-1")
	})
}

func TestTheIssueRollsOver(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.settled("a")
	hub.SetCommentCount(w.forge.Issues()[0].Number, 2499)
	w.nextDay()
	w.nextDay()
	issues := w.forge.Issues()
	equal(t, "the issues", fmt.Sprint(issues[0].State, issues[1].State, len(issues)), "closedopen2")
	equal(t, "digests in the new one", len(w.forge.Comments(issues[1].Number)), 2)
}

func TestAProtectedAndRenamedDefaultBranch(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.watchAll("a", "b")
	hub.ProtectDefaultBranch()
	w.run()
	hub.RenameDefaultBranch("trunk")
	w.accept("a")
	w.site.text("b", "Fee 2")
	w.nextDay()
	w.accept("b")
	w.expect("a", "unchanged")
	w.expect("b", "unchanged")
}

func TestAForkCannotPassForACandidate(t *testing.T) {
	onForges(t, func(t *testing.T, w *world) {
		w.watchAll("a")
		w.run()
		ours := w.openPulls()[0]
		w.forge.Close(w.forge.OpenFromFork(ours.Branch, ours.Title, ours.Body))
		w.expect("a", "changed baseline")
		equal(t, "its pull request", *w.status("a").Candidate.Pull, ours.Number)
	})
}

func TestReadingGoesOnWhileTheForgeDoesNotAnswer(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.watchAll("a", "b")
	w.run()
	must(t, w.forge.Merge(*w.status("a").Candidate.Pull, forge.Squash))
	w.site.text("b", "Fee 2")
	hub.Intercept(func(call fakehub.Call, _ func()) *fakehub.Fault {
		if call.Push() {
			return nil
		}
		return &fakehub.Fault{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}}
	})
	w.clock.pass(day)
	equal(t, "the read", summary(byID(t, w.fails(w.runArgs()).stdout)["b"]), "changed baseline")
	hub.Intercept(nil)
	w.clock.pass(2 * time.Hour)
	w.run()
	equal(t, "who merged", w.status("a").Accepted.By, "editor")
	equal(t, "open", w.openPulls()[0].Branch, "fineprint/change/b-2")
	w.checkNothingTwice()
}

func TestEveryReplyMayBeLostOnce(t *testing.T) {
	t.Parallel()
	calm, _ := busyDay(t, true)
	calm.run()
	w, hub := busyDay(t, true)
	var mu sync.Mutex
	lost := map[string]bool{}
	hub.Intercept(func(call fakehub.Call, serve func()) *fakehub.Fault {
		mu.Lock()
		defer mu.Unlock()
		key := fmt.Sprint(call)
		if serve(); lost[key] || !call.Write() {
			return nil
		}
		lost[key] = true
		return &fakehub.Fault{Status: http.StatusBadGateway}
	})
	w.run()
	hub.Intercept(nil)
	if got, want := w.outcome(), calm.outcome(); got != want {
		t.Fatal(firstDifference(got, want))
	}
}

func TestAQuietRunIsCheapHoweverMuchWaits(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	var ids []string
	for i := range scaled(110, 330) {
		ids = append(ids, fmt.Sprint("page", i))
	}
	w.settled(ids...)
	for _, id := range ids {
		w.site.text(id, "Fee 2 for "+id)
	}
	w.nextDay()
	equal(t, "branches, which are pushed only for a pull request", len(strings.Fields(w.branches())), len(w.openPulls()))
	for len(w.openPulls()) < len(ids) {
		w.clock.pass(time.Minute)
		w.run()
	}
	w.nextDay()
	hub.TakeCounts()
	w.newRunner()
	equal(t, "reads", len(w.nextDay()), len(ids))
	counts := hub.TakeCounts()
	if t.Logf("%+v", counts); counts.Calls > 10 || counts.Pushes > 3 {
		t.Fatal("a quiet run may cost 10 API calls and 3 pushes")
	}
}

func TestARepositorysOwnPullRequestsCostNothing(t *testing.T) {
	t.Parallel()
	callsOfAFirstRun := func(earlier int) int {
		w, hub := newOnFake(t)
		for i := range earlier {
			hub.Close(hub.OpenFromFork(fmt.Sprint("feature-", i), "A feature", ""))
		}
		w.clock.pass(7 * day)
		w.watchAll("a")
		w.run()
		return hub.TakeCounts().Calls
	}
	equal(t, "API calls", callsOfAFirstRun(120), callsOfAFirstRun(0))
}

func TestAFullDiskDamagesNothing(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.settled("a")
	w.site.text("a", "Fee 2")
	w.clock.pass(day)
	w.adjust = func(app *cli.App) { app.Env.Store.Disk = rig.NewDisk(func(string) error { return syscall.ENOSPC }) }
	w.fails(w.runArgs(), syscall.ENOSPC.Error())
	w.adjust = nil
	w.whole()
	equal(t, "the change", summary(w.run()["a"]), "changed change")
}

func TestTheTokenGoesOnlyToTheForge(t *testing.T) {
	onForges(t, func(t *testing.T, w *world) {
		token := w.env["GITHUB_TOKEN"]
		w.watchAll("a")
		w.site.handle("a", func(rw http.ResponseWriter, r *http.Request) { _ = r.Header.Write(rw) })
		done := w.call(w.runArgs()...)
		holds(t, w.ok("show", "a", "--observed"), "User-Agent")
		w.env["GITHUB_TOKEN"] = token + "-expired"
		refused := w.fails([]string{"run", "--publish"})
		w.sync()
		lacks(t, done.stdout+done.stderr+refused.stderr+w.git("cat-file", "--batch-all-objects", "--batch")+fmt.Sprint(w.forge.Pulls(), w.digests()), token)
	})
}

func TestADeadRunsSourcesAreFreedByTheirLease(t *testing.T) {
	t.Parallel()
	w, _ := newOnFake(t)
	w.settled("a")
	w.clock.pass(day)
	asked := w.site.hang("a")
	dead := w.another().process(w.runArgs()...)
	must(t, dead.Start())
	<-asked
	must(t, dead.Process.Kill())
	_ = dead.Wait()

	w.site.text("a", "Fee 2")
	equal(t, "while the lease lasts", summary(w.run()["a"]), "deferred leased")
	holds(t, w.lastDigest(), "1 deferred")
	w.clock.pass(21 * time.Minute)
	equal(t, "after it", summary(w.run()["a"]), "changed change")
	equal(t, "failures", len(w.events("a", record.EventFailed)), 0)
}

func TestLabelsAndReviewersThatWereRefusedAtFirstAreRepaired(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.commit(map[string]string{"fineprint.toml": defaults + "reviewers = 'editor'\nlabels = 'legal'\n"})
	w.run() // the board is there before the forge lags
	w.watchAll("a", "b", "c")
	hub.Lag(100)
	w.run()
	hub.Lag(0)
	equal(t, "at first", fmt.Sprint(w.openPulls()[0].Reviewers, w.openPulls()[0].Labels), "[] []")
	w.nextDay()
	equal(t, "pull requests", len(w.openPulls()), 3)
	for _, pull := range w.openPulls() {
		equal(t, "its routing", fmt.Sprint(pull.Reviewers, pull.Labels), "[editor] [legal]")
	}
}

func TestTheEndOfTheAPIVersionIsAnnouncedAndStopsNothing(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	hub.EndAPIVersion(w.clock.Now().Add(day))
	w.watchAll("a")
	w.run()
	holds(t, w.lastDigest(), "GitHub ends the version of its API")
	first := *w.status("a").Candidate.Pull
	w.reject("a")
	w.site.text("a", "Fee 2 for a")
	w.nextDay()
	lacks(t, w.lastDigest(), "GitHub ends")

	// Only the forge can say which pull request the squash of an old candidate was, and who merged it.
	w.accept("a")
	w.git("pull", "-q", "--ff-only")
	w.git("revert", "--no-edit", "-m", "1", "HEAD")
	w.push()
	w.run()
	must(t, hub.Reopen(first))
	must(t, hub.Merge(first, forge.Squash))
	w.run()
	accepted := w.events("a", record.EventAccepted)
	last := accepted[len(accepted)-1]
	equal(t, "the acceptance", fmt.Sprint(last.By, " ", last.Pull), fmt.Sprint("editor ", first))
}

func TestAnInterruptionWaitsForNoForge(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.watchAll("a", "b")
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan struct{})
	hub.Intercept(func(call fakehub.Call, _ func()) *fakehub.Fault {
		if call.Method != http.MethodPost || call.Path != "/pulls" {
			return nil
		}
		interrupt()
		<-ended
		return &fakehub.Fault{}
	})
	done := w.callWith(ctx, w.runArgs()...)
	hub.Intercept(nil)
	close(ended)
	holds(t, done.stderr, "what was read is saved")
	w.newRunner() // which a lease that was left would keep out
	equal(t, "reads", len(w.run()), 0)
	equal(t, "pull requests", len(w.openPulls()), 2)
}

func TestALeaseAndADigestFromTheFutureBlockNothing(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.settled("a")
	ahead := w.another()
	ahead.adjust = func(app *cli.App) { app.Env.Clock = func() time.Time { return w.clock.Now().AddDate(1, 0, 0) } }
	dead := false
	hub.Intercept(func(call fakehub.Call, _ func()) *fakehub.Fault { // it dies holding the publisher's lease
		if dead = dead || call.Write() && !call.Push(); dead {
			return &fakehub.Fault{}
		}
		return nil
	})
	ahead.fails(ahead.runArgs())
	hub.Intercept(nil)
	w.site.text("a", "Fee 2 for a")
	w.expect("a", "changed change")
	equal(t, "pull requests", len(w.openPulls()), 1)
	holds(t, w.lastDigest(), "The last digest is dated 2025", "New changes")
	posted := len(w.digests())
	w.nextDay()
	equal(t, "digests", len(w.digests()), posted+1)
	w.checkNothingTwice()
}

func TestOneRunWithTheClockAYearAheadPrunesNothing(t *testing.T) {
	t.Parallel()
	w, _ := newOnFake(t)
	w.commit(map[string]string{"fineprint.toml": "retention = '90d'\n" + defaults})
	w.watchAll("a")
	w.run()
	w.site.text("a", "Fee 2 for a") // the first text's evidence is no longer protected
	w.nextDay()
	w.clock.pass(365 * day)
	w.run()
	equal(t, "pruned by one run", len(w.events("a", record.EventPruned)), 0)
	w.nextDay()
	equal(t, "pruned once a second agrees", len(w.events("a", record.EventPruned)), 1)
}
