package stories

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/rig"
	"fineprint.example/fineprint/internal/rig/tsa"
)

// damageable returns a whole archive with an accepted change of "a" and a waiting one of "b". It also returns the
// number of the entry that saw the first of these, which lies deep in the history.
func damageable(t *testing.T, tokens bool) (w *world, deep int) {
	t.Parallel()
	w = newLocal(t)
	if tokens {
		w.stamped()
	}
	w.settled("a", "b")
	entries := len(w.entries())
	w.site.text("a", "Fee 2")
	w.nextDay()
	w.accept("a")
	w.site.text("b", "Fee 3")
	w.nextDay()
	holds(t, w.ok("verify"), "The archive is whole")
	return w, entries + 1
}

func (w *world) entries() []string {
	return strings.Fields(w.git("rev-list", "--reverse", record.LedgerBranch))
}

func (w *world) gitFed(input string, args ...string) string {
	w.t.Helper()
	cmd := rig.GitCommand(w.t, w.desk, args...)
	cmd.Stdin, cmd.Env = strings.NewReader(input), append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(w.desk, ".git", "forger"))
	out, err := cmd.Output()
	must(w.t, err)
	return string(out)
}

func (w *world) ledgerFile(entry int, path string) string {
	return w.gitFed("", "show", w.entries()[entry-1]+":"+path)
}

// forgeLedger rewrites history as one who can push: an entry gets other files, of which an empty one is deleted, or
// with none is dropped. Dates and messages stay, and the witness is moved along.
func (w *world) forgeLedger(entry int, files map[string]string) {
	var parent string
	for i, commit := range w.entries() {
		header, rest, _ := strings.Cut(w.gitFed("", "cat-file", "commit", commit), "author ")
		tree, _, _ := strings.Cut(header, "\n")
		if i+1 == entry {
			if files == nil {
				continue
			}
			w.gitFed("", "read-tree", commit)
			for path, content := range files {
				mode := map[bool]string{true: "0", false: "100644"}[content == ""]
				w.gitFed(mode+" "+strings.TrimSpace(w.gitFed(content, "hash-object", "-w", "--stdin"))+"\t"+path+"\n", "update-index", "--index-info")
			}
			tree = "tree " + strings.TrimSpace(w.gitFed("", "write-tree"))
		}
		if parent != "" {
			tree += "\nparent " + parent
		}
		parent = strings.TrimSpace(w.gitFed(tree+"\nauthor "+rest, "hash-object", "-t", "commit", "-w", "--stdin"))
	}
	w.git("update-ref", record.BranchPrefix+record.LedgerBranch, parent)
	w.git("update-ref", "refs/fineprint/witness", parent)
}

func (w *world) damaged(says ...string) {
	w.t.Helper()
	lacks(w.t, w.fails([]string{"verify"}, says...).stdout, "The archive is whole")
}

func entryName(entry int) string { return fmt.Sprintf("ledger entry %d", entry) }

func tokenPath(entry int) string { return fmt.Sprintf("stamps/%08d.tsr", entry) }

// signed returns the entries that hold a token: the last of each command.
func (w *world) signed() (entries []int) {
	for i, commit := range w.entries() {
		if w.git("ls-tree", "--name-only", commit, tokenPath(i+1)) != "" {
			entries = append(entries, i+1)
		}
	}
	return entries
}

func TestVerifyNamesAnEditedSnapshot(t *testing.T) {
	w, _ := damageable(t, false)
	w.commit(map[string]string{"snapshots/a.txt": "Fee 0\n"})
	w.damaged("the snapshot of a was edited by hand")
	w.nextDay()
	w.damaged("the snapshot of a was edited by hand")
}

func TestVerifyNamesAnEditThatIsNotCommitted(t *testing.T) {
	w, _ := damageable(t, false)
	file, accepted := filepath.Join(w.desk, "snapshots", "a.txt"), w.gitFed("", "show", "HEAD:snapshots/a.txt")
	writeFile(t, file, "Fee 0\n")
	w.damaged("snapshots/a.txt was edited in this checkout")
	w.git("add", "snapshots")
	w.git("checkout", "-q", "--detach")
	w.damaged("snapshots/a.txt was edited in this checkout")

	w.git("checkout", "HEAD", "--", "snapshots")
	holds(t, w.ok("verify"), "The archive is whole")
	writeFile(t, file, strings.ReplaceAll(accepted, "\n", "\r\n"))
	holds(t, w.ok("verify"), "The archive is whole")
	w.git("checkout", "HEAD", "--", "snapshots")
	w.git("sparse-checkout", "set", "--no-cone", "/*", "!/snapshots/a.txt")
	holds(t, w.ok("verify"), "The archive is whole")
}

func TestVerifyNamesAnInventedSnapshot(t *testing.T) {
	w, _ := damageable(t, false)
	w.commit(map[string]string{"snapshots/c.txt": "Fee 0\n"})
	w.damaged("the snapshot of c", "by hand")
}

func TestVerifyNamesAnEditedRecordAtTheTip(t *testing.T) {
	w, _ := damageable(t, false)
	tip := len(w.entries())
	w.forgeLedger(tip, map[string]string{"state.jsonl": strings.Replace(w.ledgerFile(tip, "state.jsonl"), `"by":"editor"`, `"by":"operator"`, 1)})
	w.damaged(entryName(tip), "state.jsonl was edited")
	w.fails(w.runArgs("--force"), "state.jsonl was edited")
}

func TestVerifyNamesATipThatWasSealedAgain(t *testing.T) {
	w, _ := damageable(t, true)
	tip := len(w.entries())
	seal := w.ledgerFile(tip, "seal.json")
	status := w.ledgerFile(tip, "status.json")
	forged := strings.Replace(status, `"by":"editor"`, `"by":"operator"`, 1)
	w.forgeLedger(tip, map[string]string{"status.json": forged, "seal.json": strings.Replace(seal, record.Sum([]byte(status)), record.Sum([]byte(forged)), 1)})
	w.damaged(entryName(tip), "time-stamp token")
}

func TestVerifyNamesADroppedRecord(t *testing.T) {
	w, deep := damageable(t, false)
	w.forgeLedger(deep, nil)
	w.damaged(entryName(deep+1), "a record was dropped")
}

func TestVerifyNamesADroppedTip(t *testing.T) {
	w, _ := damageable(t, false)
	w.git("branch", "--force", record.LedgerBranch, record.LedgerBranch+"^")
	w.damaged("was rewritten")
}

func TestVerifyNamesDroppedRecordsThatLeftABranch(t *testing.T) {
	w, _ := damageable(t, false)
	for strings.Contains(w.ledgerFile(len(w.entries()), "observed/b.txt"), "Fee 3") {
		w.forgeLedger(len(w.entries()), nil)
	}
	w.damaged("fineprint/change/b-2", "dropped")
}

func TestVerifyNamesSwappedEvidence(t *testing.T) {
	w, _ := damageable(t, false)
	w.git("update-ref", record.EvidenceRef("a", 2), record.EvidenceRef("a", 1))
	w.damaged(record.EvidenceRef("a", 2), "was swapped")
	w.nextDay()
	w.damaged(record.EvidenceRef("a", 2), "was swapped")
}

func TestVerifyNamesMissingEvidence(t *testing.T) {
	w, _ := damageable(t, false)
	w.git("update-ref", "-d", record.EvidenceRef("a", 1))
	w.damaged(record.EvidenceRef("a", 1), "is missing")
	w.git("gc", "-q", "--prune=now")
	w.damaged(record.EvidenceRef("a", 1), "is missing")
}

func TestVerifyNamesAForgedToken(t *testing.T) {
	w, _ := damageable(t, true)
	earlier, deep := w.signed()[1], w.signed()[2]
	openssl := rig.Need(t, "openssl")
	seal := filepath.Join(t.TempDir(), "seal")
	writeFile(t, seal, w.ledgerFile(deep, "seal.json"))
	w.shell(openssl + " ts -query -sha256 -cert -data " + seal + " -out " + seal + ".tsq")
	strangers, err := tsa.Start(t).Reply([]byte(readText(t, seal+".tsq")))
	must(t, err)
	for _, forged := range []string{string(strangers), w.ledgerFile(earlier, tokenPath(earlier)), "no token"} {
		w.forgeLedger(deep, map[string]string{tokenPath(deep): forged})
		w.damaged(entryName(deep)+": its time-stamp token is forged", "damaged in 1 place")
	}
}

func TestVerifyNamesADroppedToken(t *testing.T) {
	w, _ := damageable(t, true)
	deep := w.signed()[2]
	w.forgeLedger(deep, map[string]string{tokenPath(deep): ""})
	w.damaged(entryName(deep) + ": its time-stamp token was dropped")
}

func TestEvidenceAgesOutUnlessProtected(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.settled("accepted", "gone", "pending", "rejected")
		for _, id := range []string{"accepted", "pending", "rejected"} {
			w.site.text(id, "Fee 2 for "+id)
		}
		w.nextDay()
		w.accept("accepted")
		w.reject("rejected")
		w.site.text("pending", "Fee 3 for pending")
		w.site.text("rejected", "Fee 1 for rejected")
		w.commit(map[string]string{"sources/gone.toml": ""})
		w.nextDay()
		w.clock.pass(86 * day)
		w.nextDay()
		equal(t, "on day 89", w.evidenceRefs(), "accepted-1 accepted-2 gone-1 pending-1 pending-2 pending-3 rejected-1 rejected-2")

		w.clock.pass(3 * day)
		holds(t, w.ok("run"), "The evidence of 3 candidates", "past its retention")
		equal(t, "on day 92", w.evidenceRefs(), "accepted-2 pending-1 pending-3 rejected-1 rejected-2")
		equal(t, "a pruned version's text", w.ok("show", pick("pending", lineVersion("Fee 2 for pending"))), "Fee 2 for pending\n")
		w.whole()
	})
}

func TestPastTheSizeCapTheOldestEvidenceGoes(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.commit(map[string]string{"fineprint.toml": "retention = 'forever'\nmax_size = '25 KiB'\n" + defaults})
	w.settled("a")
	var digests string
	for fee := 2; fee <= 6; fee++ {
		w.site.handle("a", func(reply http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(reply, "Fee %d\n", fee)
			for line := range 170 { // some 10 KiB when compressed
				fmt.Fprintln(reply, record.Sum(fmt.Append(nil, fee, line)))
			}
		})
		w.clock.pass(200 * day)
		digests += w.ok("run")
	}
	equal(t, "the accepted, the two newest that fit, and the candidate", w.evidenceRefs(), "a-1 a-4 a-5 a-6")
	equal(t, "digests that say so", strings.Count(digests, "to stay within max_size"), 2)
	lacks(t, digests, "retention")
	w.whole()
}

// docBlocks returns the fenced blocks of one language below a heading of a page of the manual.
func docBlocks(t testing.TB, page, heading, language string) (blocks []string) {
	_, section, _ := strings.Cut(readText(t, "..", "..", "docs", page), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, match[1])
	}
	equal(t, page+" has a block below "+heading, len(blocks) > 0, true)
	return blocks
}

// shell runs a script at the editor's desk.
func (w *world) shell(script string) string {
	w.t.Helper()
	cmd := rig.GitCommand(w.t, w.desk)
	cmd.Path, cmd.Args = rig.Need(w.t, "sh"), []string{"sh", "-ec", script}
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func TestTheManualsBackupRestoresEverything(t *testing.T) {
	t.Parallel()
	w, _ := newOnFake(t)
	w.stamped()
	w.settled("a", "b")
	w.site.text("a", "Fee 2")
	w.nextDay()
	// A restored archive has no forge to link to.
	log, verified := regexp.MustCompile(`(Pull request \d+): \S+`).ReplaceAllString(w.ok("log"), "$1."), w.ok("verify")

	empty := t.TempDir()
	rig.Git(t, empty, "init", "-q", "--bare")
	script := strings.Join(docBlocks(t, "proof.md", "Backing up", "sh"), "")
	safe := &world{t: t, clock: w.clock, desk: t.TempDir()}
	safe.shell(strings.NewReplacer("ORIGIN_URL", w.forge.EditorURL(), "NEW_URL", empty).Replace(script))

	for _, from := range []string{empty, filepath.Join(safe.desk, "archive.bundle")} {
		local := newRestored(t, w.clock, from)
		equal(t, "the log", local.ok("log"), log)
		equal(t, "what verify says", local.ok("verify"), verified)
	}
}

func TestTheManualsGitCommandsAnswer(t *testing.T) {
	t.Parallel()
	const id = "partner/terms"
	w := newLocal(t)
	w.settled(id)
	w.site.text(id, "Fee 2 for "+id)
	w.nextDay()
	holds(t, w.shell(docBlocks(t, "proof.md", "With plain Git", "sh")[0]), "+Fee 1 for "+id, "+Fee 2", string(w.status(id).Accepted.Version))
}
