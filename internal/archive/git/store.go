// Package git reads and writes Git repositories without the git program. It knows Git, and nothing of what
// Fineprint keeps there. go-git reads, indexes and repacks objects and speaks to servers; this package adds what it
// takes to share a repository with people and with git: locks, durability, and edits of trees and work trees.
//
// Get a Store from Discover, Init or OpenBare. Build a commit with PutBlob, EditTree and PutCommit, then publish it
// with Store.UpdateRefs, Checkout.Advance or Remote.Push, each of which is a compare-and-swap.
//
// A process may be killed at any point, and git may work in the repository meanwhile, because:
//
//   - A file gets its name only when it is complete and synced.
//   - Objects are durable before a ref names them, and a fetched pack is checked for gaps before it is installed.
//   - A pack that a Store installs is held against git's repacking until the Store is closed.
//   - A commit that lacks a parent is in the shallow file before it is in the store.
//   - Refs, the index and the shallow file change only under git's own lock files.
package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/cache"
)

var (
	// ErrMissing means that an object is not in the store: it lies past a shallow boundary, was left out of a partial
	// clone, or was never fetched. It never means that a tree has no such path.
	ErrMissing = errors.New("object is not in this repository")
	// ErrStale means that a ref did not hold the expected value.
	ErrStale = errors.New("ref has moved")
	// ErrNoRepository means that there is no Git repository at the place given.
	ErrNoRepository = errors.New("not a Git repository")
)

// Options are the settings of a Store.
type Options struct {
	// Disk replaces the system's.
	Disk Disk
}

// cacheBytes bounds each of a store's two caches.
const cacheBytes = 24 << 20

// Store holds the objects and refs of one repository. It is safe for concurrent use.
//
// New objects go to one pending pack, where they can be read at once; Flush makes them durable.
type Store struct {
	dir        string   // the common Git directory
	objectDirs []string // its own, then the alternates
	disk       Disk
	sharing    sharing
	private    bool // made by OpenBare: no person works here
	partial    bool // a partial clone: a commit does not imply its blobs

	bases, trees *cache.ObjectLRU

	mu      sync.RWMutex // held for reading as long as a pack's file is in use
	packs   []*pack
	pending *packWriter
	held    []string      // the packs that git must not repack
	unsent  map[hash]bool // commits made through this Store and not pushed since
	broken  error         // why nothing more can be written
}

// OpenBare opens the bare repository at dir as the private store for a remote, and creates it if need be.
func OpenBare(dir string, o Options) (*Store, error) { return openBare(dir, o, sharing{}) }

func openBare(dir string, o Options, shared sharing) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if !isGitDir(dir) {
		if err := createGitDir(dir, true, shared); err != nil {
			return nil, err
		}
	}
	s, err := openStore(dir, o)
	if err != nil {
		return nil, err
	}
	s.private, s.sharing = true, shared
	return s, nil
}

func openStore(dir string, o Options) (*Store, error) {
	settings, err := loadConfig(dir, dir)
	if err != nil {
		return nil, err
	}
	s := &Store{
		dir: dir, disk: cmp.Or[Disk](o.Disk, systemDisk{}), partial: settings.partial(),
		bases: cache.NewObjectLRU(cacheBytes), trees: cache.NewObjectLRU(cacheBytes), unsent: map[hash]bool{},
	}
	if s.sharing, err = settings.sharing(); err == nil {
		err = settings.checkFormat()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	s.addObjectDir(filepath.Join(dir, "objects"))
	if err := s.scanPacks(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) addObjectDir(dir string) {
	if slices.Contains(s.objectDirs, dir) {
		return
	}
	s.objectDirs = append(s.objectDirs, dir)
	for line := range strings.Lines(readText(filepath.Join(dir, "info", "alternates"))) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			s.addObjectDir(resolve(dir, line))
		}
	}
}

func (s *Store) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

// refresh takes in the packs that others have added or removed.
func (s *Store) refresh() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.scanPacks()
}

// scanPacks is refresh for a caller that holds mu.
func (s *Store) scanPacks() error {
	if errors.Is(s.broken, fs.ErrClosed) {
		return s.broken
	}
	listed := map[string]bool{}
	for _, dir := range s.objectDirs {
		files, err := os.ReadDir(filepath.Join(dir, "pack"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, file := range files {
			if name, ok := strings.CutSuffix(file.Name(), ".idx"); ok && !strings.HasPrefix(name, ".") {
				listed[filepath.Join(dir, "pack", name)] = true
			}
		}
	}
	s.packs = slices.DeleteFunc(s.packs, func(p *pack) bool {
		if !listed[p.base] {
			p.file.Close()
			return true
		}
		delete(listed, p.base)
		return false
	})
	for base := range listed {
		p, err := openPack(base)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		s.packs = append(s.packs, p)
	}
	return nil
}

// Flush makes the objects written so far durable. Once it has failed, the store refuses to write: after a failed
// sync, nothing says what reached the disk.
func (s *Store) Flush() error {
	var shallow []hash
	s.mu.RLock()
	if s.pending != nil {
		shallow = s.pending.shallow
	}
	s.mu.RUnlock()
	if len(shallow) > 0 {
		return s.withShallow(shallow, s.installPending)
	}
	return s.installPending()
}

func (s *Store) installPending() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.broken != nil || s.pending == nil {
		return s.broken
	}
	w := s.pending
	s.pending = nil
	defer w.discard()
	if err := s.install(w); err != nil {
		s.broken = fmt.Errorf("writing to the repository: %w", err)
	}
	return s.broken
}

// Close releases the store's files and drops what was not flushed.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending != nil {
		s.pending.discard()
	}
	var err error
	for _, p := range s.packs {
		err = errors.Join(err, p.file.Close())
	}
	for _, base := range s.held {
		s.release(base)
	}
	s.packs, s.pending, s.held, s.broken = nil, nil, nil, fs.ErrClosed
	return err
}
