package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// lockText is the content of our lock files. Git's hold the file's next content, or nothing.
	lockText = "held by fineprint\n"
	// lockPatience is how long git is given to release a lock.
	lockPatience = time.Second
)

// locker takes the lock files by which git keeps writers apart.
//
// Such a file outlives a killed process. So our processes take them only while they hold the guard, a lock of the
// operating system that ends with its holder. Whoever holds the guard knows that any lock file with our text is stale.
type locker struct {
	store *Store
	held  []string
}

// locked runs fn under the guard, and then releases the locks that it took.
func (s *Store) locked(fn func(*locker) error) error {
	guard, err := s.LockFile(guardFile)
	if err != nil {
		return err
	}
	if err := guard.Lock(); err != nil {
		return err
	}
	defer guard.Close()
	// The token is there from before the first lock until after the last, so finding it means a holder was killed.
	token := s.path(tokenFile)
	if exists(token) {
		if err := s.sweepLocks(); err != nil {
			return err
		}
		if err := s.remove(token); err != nil {
			return err
		}
	}
	if err := s.sharing.writeNew(token, lockText); err != nil {
		return err
	}
	l := &locker{store: s}
	err = fn(l)
	released := true
	for _, lock := range l.held {
		released = s.remove(lock) == nil && released
	}
	if released {
		_ = s.remove(token)
	}
	return err
}

// lock takes the lock for a file.
func (l *locker) lock(path string) error {
	lock := path + ".lock"
	for deadline := time.Now().Add(lockPatience); ; {
		err := l.create(lock)
		switch {
		case err == nil:
			l.held = append(l.held, lock)
			return nil
		case time.Now().After(deadline) && errors.Is(err, fs.ErrExist):
			return lockedError(lock)
		case time.Now().After(deadline):
			return err
		case errors.Is(err, fs.ErrExist):
			time.Sleep(10 * time.Millisecond)
		case errors.Is(err, fs.ErrNotExist): // git removes empty folders at any time
			if err := l.store.sharing.makeDir(filepath.Dir(lock)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		default:
			return err
		}
	}
}

var errLocked = errors.New("git is at work in this repository; try again, or remove the file if it is not")

func lockedError(lock string) error { return fmt.Errorf("%s exists: %w", lock, errLocked) }

// create makes a lock file. As a hard link to the token it is never seen without its text; not every file system has those.
func (l *locker) create(lock string) error {
	err := os.Link(l.store.path(tokenFile), lock)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return l.store.sharing.writeNew(lock, lockText)
}

func hasLockText(path string) bool { return readText(path)+"\n" == lockText }

// sweepLocks removes the lock files of a killed process of ours.
func (s *Store) sweepLocks() error {
	token, _ := os.Stat(s.path(tokenFile))
	ours := func(lock string) bool {
		info, _ := os.Stat(lock) // after a power cut the link may be there without the text
		return os.SameFile(info, token) || hasLockText(lock)
	}
	return filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil // gone meanwhile, or not ours to read
		case entry.IsDir() && filepath.Dir(path) == s.dir && entry.Name() != "refs" && entry.Name() != "worktrees":
			return filepath.SkipDir
		case strings.HasSuffix(path, ".lock") && ours(path):
			return s.remove(path)
		}
		return nil
	})
}
