package stories

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/cli"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/rig"
)

func TestTheDefaultBranchIsNeverGuessedAnew(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	_ = rig.GitCommand(t, w.dir, "config", "--remove-section", "fineprint").Run() // as an earlier release left it
	w.git("branch", "-m", "trunk")
	w.settled("a")
	w.git("switch", "-qc", "feature", "trunk^")
	w.git("branch", "master", "trunk^")
	w.site.text("a", "Fee 2")
	w.ok("accept", pick("a", w.expect("a", "changed change").Version))
	equal(t, "the accepted text", w.git("show", "trunk:snapshots/a.txt"), "Fee 2")
	equal(t, "the other branches", w.git("rev-parse", "feature", "master"), w.git("rev-parse", "trunk^^", "trunk^^"))
	equal(t, "acceptances", len(w.events("a", record.EventAccepted)), 2)

	w.git("branch", "-m", "trunk", "stem")
	w.fails([]string{"run"}, "trunk is gone", "git config fineprint.defaultBranch")
	w.git("config", "fineprint.defaultBranch", "stem")
	w.git("switch", "-q", "stem")
	w.expect("a", "unchanged")
	w.whole()
}

func TestAKilledAcceptBlocksNothing(t *testing.T) {
	t.Parallel()
	for at, stopped := 1, true; stopped; at += scaled(3, 1) {
		w := newLocal(t)
		w.watchAll("a", "b")
		first := w.run()
		f := &fuse{blowsAt: at}
		w.adjust = func(app *cli.App) { app.Env.Store.Disk = rig.NewDisk(f.pass) }
		w.call("accept", pick("a", first["a"].Version), pick("b", first["b"].Version))
		w.adjust, stopped = nil, f.blown

		w.site.text("a", "Fee 2")
		w.ok("accept", pick("a", w.nextDay()["a"].Version))
		equal(t, "what git takes for modified", w.git("diff-index", "HEAD"), "")
		equal(t, "git status", w.git("status", "--porcelain"), "")
		w.whole()
	}
}

func TestEveryFileOfASharedRepositoryIsTheGroups(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such permissions")
	}
	t.Parallel()
	local := newLocal(t)
	remote, _ := newOnFake(t)
	for _, w := range []*world{local, remote} {
		w.watchAll("shop/a")
		rig.Git(t, w.dir, "config", "core.sharedRepository", "group")
		before := modes(t, w.dir)
		w.ok("accept", pick("shop/a", w.run()["shop/a"].Version))
		for path, mode := range modes(t, w.dir) {
			if mode != before[path] && (mode&0o060 != 0o060 || mode.IsDir() && mode&fs.ModeSetgid == 0) {
				t.Errorf("%s is %s", path, mode)
			}
		}
	}
}

// modes returns those of all that is in a checkout's Git directory.
func modes(t *testing.T, dir string) map[string]fs.FileMode {
	all := map[string]fs.FileMode{}
	must(t, filepath.Walk(filepath.Join(dir, ".git"), func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			all[path] = info.Mode()
		}
		return err
	}))
	return all
}

func TestADecisionBearsTheNameThatGitWouldRecordOrNone(t *testing.T) {
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_AUTHOR_NAME", "")
	global := filepath.Join(t.TempDir(), "config")
	t.Setenv("GIT_CONFIG_GLOBAL", global)
	w := newLocal(t)
	w.watchAll("a")
	w.git("config", "--unset", "user.name")
	accept := []string{"accept", pick("a", w.run()["a"].Version)}
	w.fails(accept, "user.name")

	must(t, os.WriteFile(global, []byte("[color.diff]\n\tmeta = blue\n[user] name = R\xe9dactrice\n"), 0o644))
	w.ok(accept...)
	equal(t, "who accepted", w.events("a", record.EventAccepted)[0].By, "Rédactrice")
	equal(t, "the author", strings.TrimSpace(w.git("log", "-1", "--format=%an")), "Rédactrice")
}
