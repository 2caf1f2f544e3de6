package git

import (
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/storer"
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
	entries := packEntries{store: s, byHash: map[hash]plumbing.EncodedObject{}}
	for _, p := range packs {
		if w.mark += filepath.Base(p.base) + "\n"; s.isMerged(p) {
			window = onlyKeepDeltas
		}
		if err := entries.add(p); err != nil {
			return err
		}
	}
	hashes := slices.Collect(maps.Keys(entries.byHash))
	plumbing.HashesSort(hashes)

	from, to := io.Pipe()
	var encoding errgroup.Group
	encoding.Go(func() error {
		_, err := packfile.NewEncoder(to, entries, false).Encode(hashes, window)
		to.CloseWithError(err)
		return err
	})
	err = s.readPack(from, w, func(plumbing.EncodedObject) error { return nil })
	from.Close()
	if err := errors.Join(err, encoding.Wait()); err != nil {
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

// packEntries offers the entries of some packs to go-git's encoder, which needs just two methods of a storer.
type packEntries struct {
	storer.EncodedObjectStorer
	store  *Store
	byHash map[hash]plumbing.EncodedObject
}

func (e packEntries) add(p *pack) error {
	e.store.mu.RLock()
	defer e.store.mu.RUnlock()
	if !slices.Contains(e.store.packs, p) {
		return ErrMissing
	}
	listed, err := p.index.EntriesByOffset()
	if err != nil {
		return err
	}
	scanner := packReader(p.file, p.index, nil).Scanner()
	for entry, end := listed.Next(); end == nil; entry, end = listed.Next() {
		header, err := scanner.SeekObjectHeader(int64(entry.Offset))
		if err != nil {
			return err
		}
		if !header.Type.IsDelta() {
			e.byHash[entry.Hash] = unreadObject{store: e.store, hash: entry.Hash, header: header}
			continue
		}
		delta := keptDelta{&plumbing.MemoryObject{}, entry.Hash, header.Reference}
		if delta.SetType(header.Type); header.Type == plumbing.OFSDeltaObject {
			delta.base, _ = p.index.FindHash(header.OffsetReference) // with no base, it is written whole
		}
		if _, _, err := scanner.NextObject(delta); err != nil {
			return err
		}
		e.byHash[entry.Hash] = delta
	}
	return nil
}

func (e packEntries) DeltaObject(_ plumbing.ObjectType, h hash) (plumbing.EncodedObject, error) {
	return e.byHash[h], nil
}

func (e packEntries) EncodedObject(kind plumbing.ObjectType, h hash) (plumbing.EncodedObject, error) {
	return e.store.read(kind, h)
}

// unreadObject is read only when its turn comes, since the encoder holds all objects at once.
type unreadObject struct {
	plumbing.EncodedObject
	store  *Store
	hash   hash
	header *packfile.ObjectHeader
}

func (o unreadObject) Hash() hash                { return o.hash }
func (o unreadObject) Type() plumbing.ObjectType { return o.header.Type }
func (o unreadObject) Size() int64               { return o.header.Length }

func (o unreadObject) Reader() (io.ReadCloser, error) {
	stored, err := o.store.read(o.Type(), o.hash)
	if err != nil {
		return nil, err
	}
	return stored.Reader()
}

// keptDelta is a delta that stays as it is.
type keptDelta struct {
	*plumbing.MemoryObject
	result, base hash
}

func (d keptDelta) BaseHash() hash    { return d.base }
func (d keptDelta) ActualHash() hash  { return d.result }
func (d keptDelta) ActualSize() int64 { return d.Size() }
