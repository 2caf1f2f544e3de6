package git

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

const branchPrefix = "refs/heads/"

const nameTheBranch = "name it with git config fineprint.defaultBranch NAME"

// Branch returns the short name of the branch that is checked out, or "" if HEAD is detached.
func (c *Checkout) Branch() string { return headBranch(c.ownDir) }

// Head returns the commit that is checked out, or "" on a branch that has none yet.
func (c *Checkout) Head() (ID, error) {
	if c.Branch() == "" {
		return ID(readText(resolve(c.ownDir, "HEAD"))), nil
	}
	refs, err := c.Store.Refs()
	return refs[branchPrefix+c.Branch()], err
}

// headBranch returns the branch that a Git directory's HEAD names, or "" if it is detached.
func headBranch(gitDir string) string {
	if branch, ok := strings.CutPrefix(readText(resolve(gitDir, "HEAD")), "ref: "+branchPrefix); ok {
		return branch
	}
	return ""
}

// DefaultBranch returns the short name of the branch that RecordDefaultBranch has recorded.
//
// Until then it is the first that exists of origin's default, init.defaultBranch, main and master; failing those,
// HEAD's branch if there is no other, even with no commit yet. Branches under fineprint/ do not count.
func (c *Checkout) DefaultBranch() (string, error) {
	t, err := c.Store.readRefs()
	if err != nil {
		return "", err
	}
	if recorded := c.config.get("fineprint", "defaultbranch"); recorded != "" {
		if t.value(branchPrefix+recorded) == "" && c.Branch() != recorded {
			return "", fmt.Errorf("the default branch %s is gone; restore it or, if another has taken its place, %s", recorded, nameTheBranch)
		}
		return recorded, nil
	}
	counts := func(branch string) bool { return branch != "" && !strings.HasPrefix(branch, "fineprint/") }
	origin := strings.TrimPrefix(t.symbolic["refs/remotes/origin/HEAD"], "refs/remotes/origin/")
	for _, branch := range []string{origin, c.config.get("init", "defaultbranch"), "main", "master"} {
		if counts(branch) && t.value(branchPrefix+branch) != "" {
			return branch, nil
		}
	}
	head := c.Branch()
	alone := counts(head)
	for name := range t.all() {
		if branch, ok := strings.CutPrefix(name, branchPrefix); ok && counts(branch) && branch != head {
			alone = false
		}
	}
	if !alone {
		return "", errors.New("cannot tell which is the default branch; " + nameTheBranch)
	}
	return head, nil
}

// RecordDefaultBranch writes DefaultBranch to the repository's settings, so that no later checkout or new branch
// changes it. It waits for the branch's first commit.
func (c *Checkout) RecordDefaultBranch() error {
	if c.config.get("fineprint", "defaultbranch") != "" {
		return nil
	}
	branch, err := c.DefaultBranch()
	if err != nil {
		return err
	}
	if refs, err := c.Store.Refs(); err != nil || refs[branchPrefix+branch] == "" {
		return err
	}
	return c.Store.locked(func(l *locker) error {
		if err := l.lock(c.Store.path("config")); err != nil {
			return err
		}
		// Appending keeps the file's owner and permissions.
		file, err := os.OpenFile(c.Store.path("config"), os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(file, "\n[fineprint]\n\tdefaultBranch = \"%s\"\n", strings.ReplaceAll(branch, `"`, `\"`))
		c.config = append(c.config, setting{"fineprint", "", "defaultbranch", branch})
		return errors.Join(err, file.Sync(), file.Close())
	})
}
