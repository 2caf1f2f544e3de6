package stories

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
	"fineprint.example/fineprint/internal/rig"
	"fineprint.example/fineprint/internal/rig/fakehub"
	"fineprint.example/fineprint/internal/run"
)

// numbered returns n ids.
func numbered(n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprint("p", i))
	}
	return ids
}

func TestAPassingFaultOfAPushLosesNoReadAndBlamesNoPage(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.settled("a")
	faults := []fakehub.PushFault{fakehub.PushBadGateway, fakehub.PushServerError, fakehub.PushRefsFail, fakehub.PushWorkflowTimeout}
	for i, fault := range faults {
		// Each push of the run fails twice before it goes through.
		var pushes atomic.Int32
		hub.Intercept(func(call fakehub.Call, _ func()) *fakehub.Fault {
			if len(call.Refs) > 0 && pushes.Add(1)%3 == 1 {
				hub.FailPushes(fault, fault)
			}
			return nil
		})
		w.site.text("a", fmt.Sprint("Fee ", i+2))
		w.expect("a", "changed change")
	}
	hub.Intercept(nil)
	equal(t, "problems", len(w.events("", record.EventProblem)), 0)
	w.whole()
}

func TestManyNewSourcesReachAServerThatTakesFewRefs(t *testing.T) {
	t.Parallel()
	for limit, sources := range map[int]int{100: 150, 5: 24} {
		w, hub := newOnFake(t)
		w.watchAll(numbered(sources)...)
		hub.LimitRefs(limit)
		equal(t, "changed", counts(t, w.ok(w.runArgs()...)).Changed, sources)
		w.newRunner()
		w.whole()
	}
}

func TestASecretAmongManyNewPagesHarmsOnlyItsOwn(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.watchAll(numbered(60)...)
	w.site.text("p17", "Use the key not-a-real-secret")
	hub.RefuseSecret("not-a-real-secret")
	done := w.call(w.runArgs()...)
	equal(t, "the page", byID(t, done.stdout)["p17"].Reason, record.ReasonPushRefused)
	equal(t, "the others", counts(t, done.stdout).Changed, 59)
	w.whole()
}

func TestEvidenceThatTravelledInAGroupIsReadAndPrunedOneByOne(t *testing.T) {
	onForges(t, func(t *testing.T, w *world) {
		w.watchAll(numbered(30)...)
		w.run()
		w.ok("accept", "--baselines", "--yes")
		w.sync()
		groups := func() []string {
			return strings.Fields(w.git("for-each-ref", "--format=%(refname)", "refs/fineprint/group"))
		}
		equal(t, "groups", len(groups()), 1)
		equal(t, "other refs of evidence", w.git("for-each-ref", record.EvidencePrefix), "")

		w.newRunner()
		w.ok("prove", "p3", "--at", w.clock.Now().Format(time.RFC3339), "--out", t.TempDir())

		w.commit(map[string]string{"fineprint.toml": "retention = '7d'\n" + defaults})
		w.site.text("p3", "Fee 2")
		w.nextDay()
		w.accept("p3")
		w.clock.pass(30 * day)
		w.newRunner()
		w.run()
		equal(t, "pruned", len(w.events("", record.EventPruned)), 1)
		w.sync()
		members := w.git("log", "-1", "--format=%b", groups()[0])
		equal(t, "members", strings.Count(members, record.EvidencePrefix), 29)
		equal(t, "whether the pruned one is among them", strings.Contains(members, "/p3-1"), false)
		rig.Git(t, w.dir+"/.git/fineprint/store", "fsck", "--strict", "--no-dangling")
		w.whole()
	})
}

func TestAnEntryWhoseAnswerWasLostIsNotWrittenAgainOverAnotherRuns(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.settled("a", "b")
	other := w.another()
	var lost atomic.Bool
	hub.Intercept(func(call fakehub.Call, serve func()) *fakehub.Fault {
		if !slices.Contains(call.Refs, record.BranchPrefix+record.LedgerBranch) || lost.Swap(true) {
			return nil
		}
		serve()
		if done := other.call("attest", "b", "--scope", "all", "--result", "ok"); done.code != 0 {
			t.Error(done.stderr)
		}
		return &fakehub.Fault{Status: http.StatusBadGateway}
	})
	w.ok("attest", "a", "--scope", "all", "--result", "ok")
	equal(t, "the checks", len(w.events("a", record.EventChecked))+len(w.events("b", record.EventChecked)), 2)
	w.whole()
}

func TestACommandDoesNotOutwaitItsCancellingOnASilentOrigin(t *testing.T) {
	t.Parallel()
	w, hub := newOnFake(t)
	w.settled("a")
	ctx, cancel := context.WithCancel(t.Context())
	hub.FailPushes(fakehub.PushHangs)
	hub.Intercept(func(call fakehub.Call, _ func()) *fakehub.Fault {
		if len(call.Refs) > 0 {
			cancel()
		}
		return nil
	})
	equal(t, "the exit code", w.callWith(ctx, "attest", "a", "--scope", "all", "--result", "ok").code, 1)
	hub.Intercept(nil)
	hub.FailPushes()
	w.whole()
}

func counts(t testing.TB, stdout string) record.Counts {
	return decode[run.Result](t, stdout).Counts
}
