package stories

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"testing"

	"fineprint.example/fineprint/internal/cli"
	"fineprint.example/fineprint/internal/rig/forge"
	"fineprint.example/fineprint/internal/run"
	"fineprint.example/fineprint/internal/web/guard"
)

func TestAnEditorMakesAndMendsAClaim(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		claim := func(flags ...string) []string {
			return append([]string{"claim", "a", "--name", "fee", "--json", fmt.Sprint("--propose=", w.forge != nil)}, flags...)
		}
		set := func(flags ...string) run.Claimed {
			claimed := decode[run.Claimed](t, w.ok(claim(flags...)...))
			if w.forge == nil {
				w.commit(nil)
				return claimed
			}
			holds(t, w.pull(*claimed.Pull).Body, claimed.Claim.Quote)
			must(t, w.forge.Merge(*claimed.Pull, forge.Merge))
			return claimed
		}
		w.settled("a")
		w.fails(claim("--quote", "Fee 11"), "nothing was changed", "Copy the words")
		set("--says", "It is cheap", "--quote", "Fee 1 for")
		equal(t, "the new claim", w.status("a").Claims[0].Confirmed, true)

		w.site.text("a", "Fee 2 for a")
		w.expect("a", "changed change")
		equal(t, "what a mended claim says", set("--quote", "Fee 2 for").Claim.Says, "It is cheap")
		equal(t, "the claim before the acceptance", w.status("a").Claims[0].Confirmed, false)
		w.accept("a")
		equal(t, "the claim after it", w.status("a").Claims[0].Confirmed, true)
	})
}

func TestATestMessageGoesToEachRecipientOnce(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	hooks := newHooks(w)
	w.watch("a", "")
	w.fails([]string{"notify"}, "no source has a recipient")
	hook := "webhook = '" + hooks.add("LEGAL") + "'"
	w.watch("a", hook)
	w.watch("b", hook)
	w.watch("c", "webhook = 'FINEPRINT_WEBHOOK_UNSET'")
	refs := w.git("for-each-ref")
	w.fails([]string{"notify"}, "Sent a test message", "FINEPRINT_WEBHOOK_UNSET: the variable is not set")
	posts := hooks.take()
	equal(t, "posts", len(posts), 1)
	holds(t, posts[0].text, "a test message")
	w.ok("notify", "a")
	equal(t, "refs", w.git("for-each-ref"), refs)
}

func TestInitProtectsSnapshotsInARepositoryWithItsOwnAttributes(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	writeFile(t, filepath.Join(w.dir, ".gitattributes"), "* text eol=crlf")
	holds(t, w.ok("init"), "Added a rule to .gitattributes")
	holds(t, w.git("check-attr", "text", "snapshots/a.txt", "notes.txt"), "snapshots/a.txt: text: unset", "notes.txt: text: set")
	holds(t, w.ok("init"), "Kept .gitattributes")
}

func TestTryingASavedPageAsksNobody(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.adjust = func(app *cli.App) {
		app.Env.Guard = &guard.Guard{Resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
			t.Errorf("%s was looked up", host)
			return nil, errors.New("no such host")
		}}
	}
	writeFile(t, filepath.Join(w.dir, "saved.html"), "<h1>Terms</h1>"+filler+`<iframe src="/more"></iframe>`)
	holds(t, w.ok("try", "saved.html"), "valid account", "/more")
}
