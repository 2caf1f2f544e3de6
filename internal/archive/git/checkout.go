package git

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const branchPrefix = "refs/heads/"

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
		if err := createGitDir(filepath.Join(dir, ".git"), false); err != nil {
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
func createGitDir(dir string, bare bool) error {
	for _, sub := range []string{"objects/pack", "objects/info", "refs/heads", "refs/tags"} {
		if err := os.MkdirAll(filepath.Join(dir, sub), 0o777); err != nil {
			return err
		}
	}
	write := func(name, text string) error {
		return replaceFile(filepath.Join(dir, rand.Text()), filepath.Join(dir, name), []byte(text), 0o666)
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

// Origin returns the URL of the remote "origin" after insteadOf, or "". A relative path is made absolute.
func (c *Checkout) Origin() string {
	i := slices.IndexFunc(c.config, func(s setting) bool {
		return s.section == "remote" && s.subsection == "origin" && s.key == "url"
	})
	if i < 0 {
		return ""
	}
	written := c.config[i].value
	url, longest := written, 0
	for _, s := range c.config {
		if s.section == "url" && s.key == "insteadof" && len(s.value) > longest && strings.HasPrefix(written, s.value) {
			url, longest = s.subsection+written[len(s.value):], len(s.value)
		}
	}
	if url != "" && !strings.Contains(url, ":") {
		return resolve(c.Root, expandHome(url))
	}
	return url
}

// headBranch returns the branch that a Git directory's HEAD names, or "" if it is detached.
func headBranch(gitDir string) string {
	if branch, ok := strings.CutPrefix(readText(filepath.Join(gitDir, "HEAD")), "ref: "+branchPrefix); ok {
		return branch
	}
	return ""
}

// DefaultBranch returns the short name of the first local branch among origin's default, init.defaultBranch, main and
// master; failing those, HEAD's branch, even if it has no commit yet. It is never a branch under fineprint/.
func (c *Checkout) DefaultBranch() (string, error) {
	t, err := c.Store.readRefs()
	if err != nil {
		return "", err
	}
	eligible := func(branch string) bool { return branch != "" && !strings.HasPrefix(branch, "fineprint/") }
	origin := strings.TrimPrefix(t.symbolic["refs/remotes/origin/HEAD"], "refs/remotes/origin/")
	for _, branch := range []string{origin, c.config.get("init", "defaultbranch"), "main", "master"} {
		if eligible(branch) && t.value(branchPrefix+branch) != "" {
			return branch, nil
		}
	}
	if branch := headBranch(c.ownDir); eligible(branch) {
		return branch, nil
	}
	return "", errors.New("cannot tell which is the default branch; check it out, or name it with git config init.defaultBranch")
}

// Identity returns the author that git would record. Where git has none, it is the system's user, with an address
// that cannot exist.
func (c *Checkout) Identity() (name, email string) {
	name = cmp.Or(os.Getenv("GIT_AUTHOR_NAME"), c.config.get("author", "name"), c.config.get("user", "name"))
	email = cmp.Or(os.Getenv("GIT_AUTHOR_EMAIL"), c.config.get("author", "email"), c.config.get("user", "email"), os.Getenv("EMAIL"))
	if name != "" && email != "" {
		return name, email
	}
	login := "unknown"
	if u, err := user.Current(); err == nil && u.Username != "" {
		login = u.Username[strings.LastIndex(u.Username, `\`)+1:]
	}
	return cmp.Or(name, login), cmp.Or(email, strings.ReplaceAll(login, " ", ".")+"@fineprint.invalid")
}

// ErrNoIdentity says that nobody can be named for a decision.
var ErrNoIdentity = errors.New(`cannot tell who you are; run git config --global user.name "Your Name", and likewise user.email`)

// Branch returns the short name of the branch that is checked out, or "" if HEAD is detached.
func (c *Checkout) Branch() string { return headBranch(c.ownDir) }

// Head returns the commit that is checked out, or "" on a branch that has none yet.
func (c *Checkout) Head() (ID, error) { return c.head() }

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
