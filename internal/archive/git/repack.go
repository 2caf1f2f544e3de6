package git

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"golang.org/x/sync/errgroup"
)

// merge has go-git write one pack with all the objects of the given ones, installs it, and only then removes them.
//
// The deltas have to be made here: git gc takes two whole objects in one pack for a pair that was tried before. They
// are made once, since go-git does not count the chain that already rests on an object, and it would grow for good.
func (s *Store) merge(packs []*pack) error {
	w, err := s.newPackWriter()
	if err != nil {
		return err
	}
	defer w.discard()
	const onlyKeepDeltas, tryThreeNeighbours = 1, 4
	window := uint(tryThreeNeighbours)
	var names []string
	var hashes []hash
	for _, p := range packs {
		if names = append(names, filepath.Base(p.base)); s.isMerged(p) {
			window = onlyKeepDeltas
		}
		for entry := range slices.Chunk(slices.Concat(p.index.Names...), hashBytes) {
			hashes = append(hashes, hash(entry))
		}
	}
	plumbing.HashesSort(hashes)
	hashes, w.mark = slices.Compact(hashes), strings.Join(names, "\n")
	source := filesystem.NewStorage(onlyPacks{osfs.New(s.dir), names}, cache.NewObjectLRU(cacheBytes))

	from, to := io.Pipe()
	var encoding errgroup.Group
	encoding.Go(func() error {
		_, err := packfile.NewEncoder(to, source, false).Encode(hashes, window)
		to.CloseWithError(err)
		return err
	})
	err = s.readPack(from, w, func(plumbing.EncodedObject) error { return nil })
	from.Close()
	if err := errors.Join(err, encoding.Wait()); err != nil {
		if slices.ContainsFunc(packs, func(p *pack) bool { return !exists(p.base+".pack") || !exists(p.base+".idx") }) {
			return nil // git gc has done this work meanwhile
		}
		return err
	}
	if slices.ContainsFunc(hashes, func(h hash) bool { return !w.has(h) }) {
		return errCorrupt
	}
	s.mu.Lock()
	err = s.install(w)
	s.mu.Unlock()
	if err != nil {
		return err
	}
	return s.removeReplaced()
}

// onlyPacks shows go-git a Git directory with no packs but the named ones. It would stumble over one that is still
// being installed.
type onlyPacks struct {
	billy.Filesystem
	names []string
}

func (o onlyPacks) ReadDir(dir string) ([]fs.FileInfo, error) {
	files, err := o.Filesystem.ReadDir(dir)
	return slices.DeleteFunc(files, func(file fs.FileInfo) bool {
		return !slices.Contains(o.names, strings.TrimSuffix(file.Name(), ".pack"))
	}), err
}
