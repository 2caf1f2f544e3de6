package stories

import (
	"testing"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/ledger"
	"fineprint.example/fineprint/internal/record"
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
		"the stored response is gone":          {"a", true, "changed change"},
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
