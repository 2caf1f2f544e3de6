package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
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
	if err := os.MkdirAll(filepath.Dir(s.path(guardFile)), 0o777); err != nil {
		return err
	}
	guard := flock.New(s.path(guardFile), flock.SetPermissions(0o666))
	if err := guard.Lock(); err != nil {
		return err
	}
	defer guard.Close()
	// The token is there from before the first lock until after the last, so finding it means a holder was killed.
	token := s.path(tokenFile)
	if exists(token) {
		if err := errors.Join(s.sweepLocks(), os.Remove(token)); err != nil {
			return err
		}
	}
	if err := os.WriteFile(token, []byte(lockText), 0o666); err != nil {
		return err
	}
	l := &locker{store: s}
	err := fn(l)
	if errors.As(err, &aborted{}) {
		return err
	}
	released := true
	for _, lock := range l.held {
		released = removeOptional(lock) == nil && released
	}
	if released {
		os.Remove(token)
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
			if err := os.MkdirAll(filepath.Dir(lock), 0o777); err != nil {
				return err
			}
		default:
			return err
		}
	}
}

func lockedError(lock string) error {
	return fmt.Errorf("%s exists: git is at work in this repository; try again, or remove the file if it is not", lock)
}

// create makes a lock file. As a hard link to the token it is never seen without its text; not every file system has those.
func (l *locker) create(lock string) error {
	err := os.Link(l.store.path(tokenFile), lock)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	f, err := os.OpenFile(lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(lockText)
	if err = errors.Join(err, f.Close()); err != nil {
		os.Remove(lock)
	}
	return err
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
			return removeOptional(path)
		}
		return nil
	})
}
