package git

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Checkout is a repository with a work tree.
type Checkout struct {
	Root   string // the top of the work tree
	GitDir string // the Git directory that all its work trees share
	Store  *Store

	ownDir string // the Git directory of this work tree alone
	config config
}

// Discover opens the repository whose work tree holds dir, or fails with ErrNoRepository.
func Discover(dir string, o Options) (*Checkout, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoRepository, err)
	}
	for ; ; root = filepath.Dir(root) {
		if hasDotGit(root) {
			return openCheckout(root, o)
		}
		if root == filepath.Dir(root) {
			return nil, fmt.Errorf("%s: %w", dir, ErrNoRepository)
		}
	}
}

func openCheckout(root string, o Options) (*Checkout, error) {
	c := &Checkout{Root: root, ownDir: filepath.Join(root, ".git")}
	if target, ok := strings.CutPrefix(readText(c.ownDir), "gitdir: "); ok {
		c.ownDir = resolve(root, target)
	}
	c.GitDir = resolve(c.ownDir, readText(filepath.Join(c.ownDir, "commondir")))
	if !isGitDir(c.GitDir) {
		return nil, fmt.Errorf("%s does not lead to a repository; if one was moved, run git worktree repair", filepath.Join(root, ".git"))
	}
	var err error
	if c.config, err = loadConfig(c.GitDir, c.ownDir); err != nil {
		return nil, err
	}
	if c.Store, err = openStore(c.GitDir, o); err != nil {
		return nil, err
	}
	return c, nil
}

// Init makes dir a new repository on the branch main. One that is already there is opened as it is.
func Init(dir string, o Options) (*Checkout, error) {
	if !hasDotGit(dir) {
		if err := createGitDir(filepath.Join(dir, ".git"), false, sharing{}); err != nil {
			return nil, err
		}
	}
	return Discover(dir, o)
}

// hasDotGit reports whether a folder holds a Git directory, or a file that points at one.
func hasDotGit(root string) bool {
	return exists(filepath.Join(root, ".git", "HEAD")) || readText(filepath.Join(root, ".git")) != ""
}

func isGitDir(dir string) bool {
	return exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects"))
}

// createGitDir writes HEAD last, since that makes the folder a repository.
func createGitDir(dir string, bare bool, shared sharing) error {
	for _, sub := range []string{"objects/pack", "objects/info", "refs/heads", "refs/tags"} {
		if err := shared.makeDir(filepath.Join(dir, sub)); err != nil {
			return err
		}
	}
	write := func(name, text string) error {
		temp, err := shared.create(filepath.Join(dir, rand.Text()), 0o666)
		if err != nil {
			return err
		}
		return putInPlace(systemDisk{}, temp, []byte(text), filepath.Join(dir, name))
	}
	settings := fmt.Sprintf("[core]\n\trepositoryformatversion = 0\n\tfilemode = %t\n\tbare = %t\n", runtime.GOOS != "windows", bare)
	if bare {
		// The store's shallow boundary moves, and git gc goes on trusting a commit graph or a bitmap from before.
		settings += "[gc]\n\twriteCommitGraph = false\n[repack]\n\twriteBitmaps = false\n"
	}
	if err := write("config", settings); err != nil {
		return err
	}
	if err := write("HEAD", "ref: "+branchPrefix+"main\n"); err != nil {
		return err
	}
	return syncDir(dir)
}

// OpenBare is the function of that name for a store inside the Git directory, whose files it shares alike.
func (c *Checkout) OpenBare(name string) (*Store, error) {
	return openBare(c.Store.path(name), Options{Disk: c.Store.disk}, c.Store.sharing)
}

// ErrNoIdentity says that nobody can be named for a decision.
var ErrNoIdentity = errors.New(`cannot tell who you are; run git config --global user.name "Your Name", and likewise user.email`)

// Identity returns the author that git is told to record. It guesses neither: the name may be "", and the address one
// that cannot exist.
func (c *Checkout) Identity() (name, email string) {
	name = cmp.Or(os.Getenv("GIT_AUTHOR_NAME"), c.config.get("author", "name"), c.config.get("user", "name"))
	email = cmp.Or(os.Getenv("GIT_AUTHOR_EMAIL"), c.config.get("author", "email"), c.config.get("user", "email"), os.Getenv("EMAIL"))
	if !utf8.ValidString(name) { // git takes it for Latin-1 too
		name, _ = charmap.ISO8859_1.NewDecoder().String(name)
	}
	return name, cmp.Or(email, "unknown@fineprint.invalid")
}

// workTree is a folder of checked-out files, and the Git directory with its HEAD and index.
type workTree struct{ root, gitDir string }

// workTrees returns this work tree and the others that are still there.
func (c *Checkout) workTrees() []workTree {
	all := []workTree{{c.Root, c.ownDir}}
	add := func(root, gitDir string) {
		other, err := os.Stat(gitDir)
		own, _ := os.Stat(c.ownDir)
		if err == nil && !os.SameFile(own, other) && exists(filepath.Join(root, ".git")) {
			all = append(all, workTree{root, gitDir})
		}
	}
	if root := c.config.get("core", "worktree"); root != "" {
		add(resolve(c.GitDir, root), c.GitDir)
	} else if filepath.Base(c.GitDir) == ".git" && !truthy(c.config.get("core", "bare")) {
		add(filepath.Dir(c.GitDir), c.GitDir)
	}
	linked, _ := os.ReadDir(filepath.Join(c.GitDir, "worktrees"))
	for _, entry := range linked {
		gitDir := filepath.Join(c.GitDir, "worktrees", entry.Name())
		add(filepath.Dir(resolve(gitDir, readText(filepath.Join(gitDir, "gitdir")))), gitDir)
	}
	return all
}

// CheckedOut returns the full names of the branches that a work tree is on.
func (c *Checkout) CheckedOut() []string {
	var refs []string
	for _, w := range c.workTrees() {
		if branch := headBranch(w.gitDir); branch != "" {
			refs = append(refs, branchPrefix+branch)
		}
	}
	return refs
}
