package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Advance moves a branch, given by its short name, from one commit to another; from is "" for a new branch. Where the
// branch is checked out, the files that differ are updated in the work tree and the index, and all else is left alone.
// If one of those files has other changes, nothing is done.
//
// The branch moves last. A kill before that leaves the new content as uncommitted changes, which a commit by hand
// would keep and not revert, and which Recover takes back.
func (c *Checkout) Advance(branch string, from, to ID) error {
	s := c.Store
	u := RefUpdate{branchPrefix + branch, from, to}
	if to == "" {
		return fmt.Errorf("a branch cannot advance to no commit: %w", ErrMissing)
	}
	if err := errors.Join(s.prepare([]RefUpdate{u}), c.Recover()); err != nil {
		return err
	}
	return s.locked(func(l *locker) error {
		if t, err := s.readRefs(); err != nil || t.value(u.Name) == to {
			return err
		}
		if _, err := l.lockRefs([]RefUpdate{u}); err != nil {
			return err
		}
		updates, err := c.planUpdates(l, branch, from, to)
		if err != nil {
			return err
		}
		if from != "" { // the files of a first commit are there before it
			if err := s.WriteFile(advanceFile, fmt.Sprint(branch, " ", from, " ", to)); err != nil {
				return err
			}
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
		return s.remove(s.path(advanceFile))
	})
}

// Recover removes the locks of a killed process of ours, and takes back the files of an Advance that did not get as
// far as its branch. If a person has changed one of them since, all are left as they are.
func (c *Checkout) Recover() error {
	s := c.Store
	if !exists(s.path(advanceFile)) && !exists(s.path(tokenFile)) {
		return nil
	}
	return s.locked(func(l *locker) error {
		refs, err := s.Refs()
		if err != nil {
			return err
		}
		if begun := strings.Fields(s.ReadFile(advanceFile)); len(begun) == 3 && refs[branchPrefix+begun[0]] == ID(begun[1]) {
			updates, err := c.planUpdates(l, begun[0], ID(begun[2]), ID(begun[1]))
			if errors.Is(err, errLocked) {
				return nil // for a later call
			}
			for _, update := range updates {
				if err := update.apply(); err != nil {
					return err
				}
			}
		}
		return s.remove(s.path(advanceFile))
	})
}

// planUpdates locks the index of each work tree that is on a branch, and plans its way from one commit to another.
func (c *Checkout) planUpdates(l *locker, branch string, from, to ID) ([]*treeUpdate, error) {
	changes, err := c.Store.fileChanges(from, to)
	if err != nil {
		return nil, err
	}
	var updates []*treeUpdate
	for _, w := range c.workTrees() {
		for _, rebase := range []string{"rebase-merge", "rebase-apply"} {
			if readText(filepath.Join(w.gitDir, rebase, "head-name")) == branchPrefix+branch {
				return nil, fmt.Errorf("%s is being rebased in %s; finish that first", branch, w.root)
			}
		}
		if headBranch(w.gitDir) != branch {
			continue
		}
		if err := l.lock(filepath.Join(w.gitDir, "index")); err != nil {
			return nil, err
		}
		update, err := c.Store.planUpdate(w, changes)
		if err != nil {
			return nil, err
		}
		updates = append(updates, update)
	}
	return updates, nil
}

// fileChange is a file that differs between two commits.
type fileChange struct {
	path          string
	before, after node
}

func (s *Store) fileChanges(from, to ID) ([]fileChange, error) {
	var trees [2]hash
	for i, id := range []ID{from, to} {
		if id == "" {
			continue
		}
		commit, err := s.commit(hashOf(id))
		if err != nil {
			return nil, err
		}
		trees[i] = commit.TreeHash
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
	var by strings.Builder
	signature := Signature{name, email, time.Now()}.storable()
	_ = signature.Encode(&by)
	fmt.Fprintf(log, "%s %s %s\tfineprint: advance\n", hashOf(u.Old), u.New, &by)
}
