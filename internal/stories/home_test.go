package stories

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"fineprint.example/fineprint/internal/cli"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/rig"
	"fineprint.example/fineprint/internal/web/guard"
)

func TestPublishingALocalArchive(t *testing.T) {
	onForges(t, func(t *testing.T, w *world) {
		w.watchAll("a", "b")
		// The operator's own clone, which is the home until it is published.
		w.dir = t.TempDir()
		git := func(args ...string) { rig.Git(t, w.dir, args...) }
		git("clone", "-q", w.forge.EditorURL(), ".")
		git("remote", "set-url", "origin", w.forge.CloneURL())
		first := byID(t, w.ok("run", "--json"))
		w.ok("accept", pick("a", first["a"].Version))
		equal(t, "pull requests of a local archive", len(w.forge.Pulls()), 0)

		w.fails([]string{"run", "--publish"}, "origin lacks the version of a")
		git("push", "-q", w.forge.EditorURL(), "main")
		w.ok("run", "--publish")
		equal(t, "open", w.openPulls()[0].Branch, "fineprint/change/b-1")

		// From now on origin is the home, asked for or not, and the sources are origin's.
		must(t, os.RemoveAll(filepath.Join(w.dir, "sources")))
		w.site.text("a", "Fee 2")
		w.clock.pass(day)
		w.ok("run")
		equal(t, "open pull requests", len(w.openPulls()), 2)
		w.newRunner()
		equal(t, "history seen from elsewhere", len(w.events("a", record.EventProposed)), 2)
		w.whole()
	})
}

func TestAnUnrelatedLedgerIsNotPublished(t *testing.T) {
	t.Parallel()
	w, _ := newOnFake(t)
	w.watchAll("a")
	early := *w
	early.dir = t.TempDir()
	rig.Git(t, early.dir, "clone", "-q", w.forge.EditorURL(), ".")
	early.ok("run")
	w.nextDay()
	early.fails([]string{"run", "--publish"}, "unrelated")
	w.whole()
}

func TestEveryKindOfCheckoutWorks(t *testing.T) {
	t.Parallel()
	w, _ := newOnFake(t)
	w.settled("shop/a")
	clone := func(args ...string) {
		w.dir = t.TempDir()
		rig.Git(t, w.dir, append([]string{"clone", "-q", w.forge.EditorURL(), "."}, args...)...)
	}
	for i, checkout := range []func(){
		func() { clone("--depth=1") },
		func() { clone("--sparse") },
		func() { clone("--filter=tree:0", "--sparse") },
		func() { clone("--filter=blob:none", "--no-checkout") },
		func() {
			clone()
			linked := filepath.Join(t.TempDir(), "linked")
			rig.Git(t, w.dir, "worktree", "add", "-q", linked)
			w.dir = linked
		},
	} {
		checkout()
		before := rig.Git(t, w.dir, "status", "--porcelain")
		w.site.text("shop/a", fmt.Sprint("Fee ", i+2))
		w.clock.pass(day)
		equal(t, fmt.Sprint("checkout ", i), summary(byID(t, w.ok("run", "--json"))["shop/a"]), "changed change")
		equal(t, "its work tree", rig.Git(t, w.dir, "status", "--porcelain"), before)
		rig.Git(t, w.dir, "fsck", "--strict", "--no-dangling")
		holds(t, w.ok("verify"), "The archive is whole")
	}
}

func TestSourcesThatALocalCheckoutHidesAreNotRemoved(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.watchAll("near/a", "far/b")
	w.run()
	w.git("sparse-checkout", "set", "sources/near")
	equal(t, "reads in a sparse checkout", len(w.nextDay()), 2)
	w.accept("far/b")
	equal(t, "the work tree", w.git("status", "--porcelain"), "")
	w.git("sparse-checkout", "disable")
	w.git("switch", "-q", "fineprint/change/near--a-1")
	w.site.text("near/a", "Fee 2")
	w.nextDay()
	equal(t, "branches while a superseded one is checked out", w.branches(), "near--a-1 near--a-2")
	w.git("switch", "-q", "--detach", record.LedgerBranch)
	equal(t, "reads with the ledger checked out", len(w.nextDay()), 2)
	equal(t, "branches afterwards", w.branches(), "near--a-2")
	equal(t, "removals", len(w.events("", record.EventRemoved)), 0)
}

func TestALostLedgerIsReported(t *testing.T) {
	const ledger = "refs/heads/" + record.LedgerBranch
	// move rewrites a ref at the home; "" deletes it.
	move := func(w *world, ref, to string) {
		switch w.sync(); {
		case w.forge != nil:
			w.git("push", "-q", "--force", "origin", to+":"+ref)
		case to == "":
			w.git("update-ref", "-d", ref)
		default:
			w.git("update-ref", ref, to)
		}
	}
	everywhere(t, func(t *testing.T, w *world) {
		w.settled("a")
		w.site.text("a", "Fee 2")
		w.nextDay()
		w.sync()
		tip := w.git("rev-parse", ledger)
		for says, to := range map[string]string{"was rewritten": w.git("rev-parse", ledger+"^"), "was deleted": ""} {
			move(w, ledger, to)
			if w.forge != nil {
				w.newRunner()
			}
			w.fails(w.runArgs("--force"), says, "refs/fineprint/witness")
			w.fails([]string{"verify"}, says)
			move(w, ledger, tip)
		}
		w.whole()

		move(w, ledger, "")
		move(w, "refs/fineprint/witness", "")
		if w.forge != nil {
			w.fails(w.runArgs(), "was deleted") // this machine remembers it
			w.newRunner()
		}
		w.fails(w.runArgs(), "there are snapshots but no branch")
		equal(t, "going on without it", summary(w.run("--trust-ledger")["a"]), "changed baseline")
		equal(t, "branches", w.branches(), "a-3")
		equal(t, "evidence", len(strings.Fields(w.git("for-each-ref", "--format=%(refname)", record.EvidencePrefix))), 3)
		holds(t, w.ok("log"), "deleted or rewritten")
		w.accept("a")
		w.whole()
	})
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.settled("a")
	w.git("switch", "-q", record.LedgerBranch)
	w.commit(map[string]string{"FORMAT": "99\n", "state.jsonl": "in a form yet to come"})
	w.git("switch", "-q", "main")
	refs := w.git("for-each-ref")
	for _, args := range [][]string{{"run", "--force"}, {"run", "--trust-ledger"}, {"status"}, {"verify"}} {
		w.fails(args, "format 99", "upgrade")
	}
	equal(t, "refs", w.git("for-each-ref"), refs)
}

// everyHostIsTheSite leads any name to the world's own server.
func (w *world) everyHostIsTheSite() {
	w.adjust = func(app *cli.App) {
		app.Env.Guard = &guard.Guard{
			Resolve: func(context.Context, string) ([]netip.Addr, error) {
				return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
			},
			Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, w.site.Listener.Addr().String())
			},
		}
	}
}

func TestFourShardsReadEachSourceOnceAndPostOneDigest(t *testing.T) {
	onForges(t, func(t *testing.T, w *world) {
		const hosts, pages = 8, 2
		w.everyHostIsTheSite()
		files := map[string]string{"fineprint.toml": "max_pulls = 3\n" + defaults}
		for i := range hosts * pages {
			w.site.text(fmt.Sprint("p", i), fmt.Sprint("Fee ", i))
			files[fmt.Sprintf("sources/p%d.toml", i)] = fmt.Sprintf("url = 'http://host%d.example/p%d'\n", i%hosts, i)
		}
		w.commit(files)
		w.run()
		w.ok("accept", "--baselines", "--yes")
		for i := range hosts * pages {
			w.site.text(fmt.Sprint("p", i), fmt.Sprint("Fee ", 100+i))
			w.site.requests(fmt.Sprint("p", i))
		}
		w.clock.pass(day)
		earlier := len(w.digests())

		var shards sync.WaitGroup
		ends := make([]ended, 4)
		for i := range ends {
			runner := w.another()
			shards.Go(func() { ends[i] = runner.call(w.runArgs("--shard", fmt.Sprintf("%d/4", i+1))...) })
		}
		shards.Wait()
		for _, end := range ends {
			equal(t, "a shard's exit code: "+end.stderr, end.code, 0)
			if read := len(byID(t, end.stdout)); read == 0 || read%pages != 0 {
				t.Fatalf("a shard read %d sources, which is not a number of whole hosts", read)
			}
		}
		for i := range hosts * pages {
			equal(t, "requests for a page", w.site.requests(fmt.Sprint("p", i)), 1)
		}
		equal(t, "digests", len(w.digests())-earlier, 1)
		holds(t, w.lastDigest(), "16 checked: 0 unchanged, 16 changed")
		equal(t, "pull requests", len(w.openPulls()), 3)
		w.whole()
	})
}

func TestRunsOnOneMachineExcludeEachOther(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.watchAll("a")
	var runs sync.WaitGroup
	ends := make([]ended, 3)
	for i := range ends {
		runs.Go(func() { ends[i] = w.call("run") })
	}
	runs.Wait()
	for _, end := range ends {
		equal(t, "the exit code: "+end.stderr, end.code, 0)
	}
	equal(t, "requests", w.site.requests("a"), 1)
}
