package git

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// maxPacks is how many packs of ours may pile up.
	maxPacks = 24
	// abandonedAfter is how long a temporary file must lie untouched before no process can be thought to need it.
	abandonedAfter = 24 * time.Hour
)

// Compact clears away what killed processes left, and merges our small packs once they have piled up. It usually has
// nothing to do. It drops no object: that is for git gc.
func (s *Store) Compact() error {
	temps, _ := os.ReadDir(s.path(tempDir))
	for _, temp := range temps {
		if path := filepath.Join(s.path(tempDir), temp.Name()); abandoned(path) {
			os.Remove(path)
		}
	}
	marks, _ := os.ReadDir(s.path(ownPacks))
	own := map[string]bool{}
	for _, mark := range marks {
		base := filepath.Join(s.objectDirs[0], "pack", mark.Name())
		if abandoned(base + ".keep") {
			release(base)
		}
		if exists(base + ".idx") {
			own[base] = true
		} else if abandoned(filepath.Join(s.path(ownPacks), mark.Name())) {
			s.removePack(base)
		}
	}
	if len(own) <= maxPacks && !exists(s.path(tokenFile)) {
		return nil
	}
	return s.locked(func(*locker) error {
		s.mu.Lock()
		err := cmp.Or(s.broken, s.scanPacks())
		packs := s.packsToMerge(own)
		s.mu.Unlock()
		if err != nil {
			return err
		}
		return s.merge(packs)
	})
}

func abandoned(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && time.Since(info.ModTime()) > abandonedAfter
}

// packsToMerge spares a pack that outweighs all smaller ones together, so a byte is copied only a few times in its
// life. It also spares those that git has taken into its care.
func (s *Store) packsToMerge(own map[string]bool) []*pack {
	dir := filepath.Join(s.objectDirs[0], "pack")
	multiIndex, _ := os.ReadFile(filepath.Join(dir, "multi-pack-index"))
	chain, _ := os.ReadDir(filepath.Join(dir, "multi-pack-index.d"))
	for _, layer := range chain {
		data, _ := os.ReadFile(filepath.Join(dir, "multi-pack-index.d", layer.Name()))
		multiIndex = append(multiIndex, data...)
	}
	var packs []*pack
	var total int64
	for _, p := range s.packs {
		if own[p.base] && !s.heldByOthers(p.base) && !exists(p.base+".bitmap") && !bytes.Contains(multiIndex, []byte(filepath.Base(p.base))) {
			packs = append(packs, p)
			total += p.size
		}
	}
	if len(packs) <= maxPacks {
		return nil
	}
	slices.SortFunc(packs, func(a, b *pack) int { return cmp.Compare(b.size, a.size) })
	for len(packs) > maxPacks/2 && packs[0].size > total-packs[0].size {
		total, packs = total-packs[0].size, packs[1:]
	}
	return packs
}

// merge installs one pack with all the objects of the given ones, and only then removes them.
func (s *Store) merge(packs []*pack) error {
	versions, err := s.traceLineage(packs)
	if err != nil || len(packs) == 0 {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	w, err := s.newPackWriter()
	if err != nil {
		return err
	}
	defer w.discard()
	slices.SortStableFunc(packs, func(a, b *pack) int { return versions.latest[a].Compare(versions.latest[b]) })
	for _, p := range packs {
		for _, at := range p.spans() {
			if err := versions.add(s, w, p, at); err != nil {
				return err
			}
		}
	}
	if err := s.install(w); err != nil {
		return err
	}
	// A pack with every object may be the merged one itself, written by a process that was killed at this point.
	packs = slices.DeleteFunc(packs, func(p *pack) bool { return filepath.Base(p.base) == w.name })
	s.packs = slices.DeleteFunc(s.packs, func(p *pack) bool { return slices.Contains(packs, p) })
	for _, p := range packs {
		p.file.Close()
	}
	return s.durably("pack removal", func() error {
		for _, p := range packs {
			s.removePack(p.base)
		}
		return nil
	})
}

// removePack does what it can: Windows keeps a file that another process has open, and a later call tries again.
func (s *Store) removePack(base string) {
	defer release(base)
	for _, file := range []string{base + ".idx", base + ".rev", base + ".pack", filepath.Join(s.path(ownPacks), filepath.Base(base))} {
		if removeOptional(file) != nil {
			return
		}
	}
}
