package git

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	// maxPacks is how many small packs of ours may pile up, of those that are merged and those that are not.
	maxPacks = 24
	// maxSmallPack bounds the time and memory of a merge. A larger pack is worth a file of its own.
	maxSmallPack = 8 << 20
	// abandonedAfter is how long a temporary file must lie untouched before no process can be thought to need it.
	abandonedAfter = 24 * time.Hour
)

// Compact clears away what killed processes left, and merges our small packs once they have piled up. It usually has
// nothing to do. It drops no object: that is for git gc.
func (s *Store) Compact() error {
	if s.sweep() <= maxPacks && !exists(s.path(tokenFile)) {
		return nil
	}
	return s.locked(func(*locker) error {
		if err := s.removeReplaced(); err != nil {
			return err
		}
		for _, merged := range []bool{false, true} {
			packs, err := s.ownSmallPacks()
			if err != nil {
				return err
			}
			packs = slices.DeleteFunc(packs, func(p *pack) bool { return s.isMerged(p) != merged })
			if len(packs) < maxPacks {
				continue
			}
			if err := s.merge(spareLargest(packs)); err != nil {
				return err
			}
		}
		return nil
	})
}

// sweep removes what was abandoned, and returns how many packs of ours there are.
func (s *Store) sweep() (packs int) {
	temps, _ := os.ReadDir(s.path(tempDir))
	for _, temp := range temps {
		if path := filepath.Join(s.path(tempDir), temp.Name()); abandoned(path) {
			os.Remove(path)
		}
	}
	marks, _ := os.ReadDir(s.path(ownPacks))
	for _, mark := range marks {
		base := filepath.Join(s.objectDirs[0], "pack", mark.Name())
		if abandoned(base + ".keep") {
			s.release(base)
		}
		if exists(base + ".idx") {
			packs++
		} else if abandoned(s.markPath(base)) {
			_ = s.removePack(base) // the next sweep tries again
		}
	}
	return packs
}

func abandoned(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && time.Since(info.ModTime()) > abandonedAfter
}

// markPath returns the file that marks a pack as ours. That of a merged pack lists the packs which it replaces.
func (s *Store) markPath(base string) string { return s.path(ownPacks + "/" + filepath.Base(base)) }

func (s *Store) isMerged(p *pack) bool { return readText(s.markPath(p.base)) != "" }

// ownSmallPacks leaves out those that git or a person has taken into their care.
func (s *Store) ownSmallPacks() ([]*pack, error) {
	dir := filepath.Join(s.objectDirs[0], "pack")
	multiIndex, _ := os.ReadFile(filepath.Join(dir, "multi-pack-index"))
	chain, _ := os.ReadDir(filepath.Join(dir, "multi-pack-index.d"))
	for _, layer := range chain {
		data, _ := os.ReadFile(filepath.Join(dir, "multi-pack-index.d", layer.Name()))
		multiIndex = append(multiIndex, data...)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	err := cmp.Or(s.broken, s.scanPacks())
	return slices.DeleteFunc(slices.Clone(s.packs), func(p *pack) bool {
		return filepath.Dir(p.base) != dir || !exists(s.markPath(p.base)) || p.size > maxSmallPack ||
			s.heldByOthers(p.base) || exists(p.base+".bitmap") || bytes.Contains(multiIndex, []byte(filepath.Base(p.base)))
	}), err
}

// spareLargest leaves out a pack that outweighs all smaller ones together, so a byte is copied only a few times in
// its life.
func spareLargest(packs []*pack) []*pack {
	var total int64
	for _, p := range packs {
		total += p.size
	}
	slices.SortFunc(packs, func(a, b *pack) int { return cmp.Compare(b.size, a.size) })
	for len(packs) > maxPacks/2 && packs[0].size > total-packs[0].size {
		total, packs = total-packs[0].size, packs[1:]
	}
	return packs
}

// removeReplaced removes the packs that a merged one has replaced, also after a kill in the midst of doing so.
func (s *Store) removeReplaced() error {
	packs, err := s.ownSmallPacks()
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, merged := range slices.Clone(s.packs) {
		replaced := strings.Fields(readText(s.markPath(merged.base)))
		for _, p := range packs {
			if p.base == merged.base || !slices.Contains(replaced, filepath.Base(p.base)) || !exists(merged.base+".idx") {
				continue
			}
			s.packs = slices.DeleteFunc(s.packs, func(other *pack) bool { return other == p })
			p.file.Close()
			// Windows keeps a file that another process has open, and a later call tries again.
			if err := s.removePack(p.base); err != nil && runtime.GOOS != "windows" {
				return err
			}
		}
	}
	return nil
}

func (s *Store) removePack(base string) error {
	defer s.release(base)
	if err := s.remove(base + ".idx"); err != nil {
		return err
	}
	if err := errors.Join(s.remove(base+".rev"), s.remove(base+".pack")); err != nil {
		return err
	}
	return s.remove(s.markPath(base))
}
