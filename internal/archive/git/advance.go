package git

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Advance moves a branch, given by its short name, from one commit to another; from is "" for a new branch. Where the
// branch is checked out, the files that differ are updated in the work tree and the index, and all else is left alone.
// If one of those files has other changes, nothing is done.
//
// The branch moves last. A kill before that leaves the new content as uncommitted changes, which a commit by hand
// would keep and not revert, and which a second call takes as done.
func (c *Checkout) Advance(branch string, from, to ID) error {
	s := c.Store
	u := RefUpdate{branchPrefix + branch, from, to}
	if err := s.prepare([]RefUpdate{u}); err != nil {
		return err
	}
	changes, err := s.fileChanges(from, to)
	if err != nil {
		return err
	}
	return s.locked(func(l *locker) error {
		if t, err := s.readRefs(); err != nil || t.value(u.Name) == to {
			return err
		}
		if _, err := l.lockRefs([]RefUpdate{u}); err != nil {
			return err
		}
		var updates []*treeUpdate
		for _, w := range c.workTrees() {
			for _, rebase := range []string{"rebase-merge", "rebase-apply"} {
				if readText(filepath.Join(w.gitDir, rebase, "head-name")) == u.Name {
					return fmt.Errorf("%s is being rebased in %s; finish that first", branch, w.root)
				}
			}
			if headBranch(w.gitDir) != branch {
				continue
			}
			if err := l.lock(filepath.Join(w.gitDir, "index")); err != nil {
				return err
			}
			update, err := s.planUpdate(w, changes)
			if err != nil {
				return err
			}
			updates = append(updates, update)
		}
		for _, update := range updates {
			if err := update.apply(); err != nil {
				return err
			}
		}
		if err := s.writeLooseRef(u); err != nil {
			return err
		}
		c.logMove(s.path("logs/"+u.Name), u)
		for _, update := range updates {
			c.logMove(filepath.Join(update.gitDir, "logs", "HEAD"), u)
		}
		return nil
	})
}

// fileChange is a file that differs between two commits.
type fileChange struct {
	path          string
	before, after node
}

func (s *Store) fileChanges(from, to ID) ([]fileChange, error) {
	if to == "" {
		return nil, fmt.Errorf("a branch cannot advance to no commit: %w", ErrMissing)
	}
	var trees [2]hash
	for i, id := range []ID{from, to} {
		if id == "" {
			continue
		}
		commit, err := s.Commit(id)
		if err == nil {
			trees[i], err = parseID(commit.Tree)
		}
		if err != nil {
			return nil, err
		}
	}
	var changes []fileChange
	err := s.diff("", trees[0], trees[1], func(path string, before, after node) error {
		changes = append(changes, fileChange{path, before, after})
		return nil
	})
	return changes, err
}

// logMove adds to a reflog that git keeps. The branch has moved by then, so a failure is not reported.
func (c *Checkout) logMove(path string, u RefUpdate) {
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return
	}
	defer log.Close()
	name, email := c.Identity()
	fmt.Fprintf(log, "%s %s %s\tfineprint: advance\n", wireID(u.Old), u.New, Signature{name, email, time.Now()}.encode())
}

// wireID spells "none" as Git does.
func wireID(id ID) ID { return cmp.Or(id, ID(hash{}.String())) }
