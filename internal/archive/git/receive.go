package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
)

var errBadPack = errors.New("the pack is damaged or cut short")

// receive installs a pack that another repository sends, whole or not at all. Every tree and blob that it names must
// be in it or already here, and so must every parent unless shallow is set.
func (s *Store) receive(from io.Reader, shallow bool) error {
	w, err := s.newPackWriter()
	if err != nil {
		return err
	}
	defer w.discard()
	needed, parents := map[hash]bool{}, map[hash][]hash{}
	err = s.readPack(from, w, func(o plumbing.EncodedObject) error {
		switch o.Type() {
		case plumbing.CommitObject:
			c, err := object.DecodeCommit(nil, o)
			if err != nil {
				return err
			}
			needed[c.TreeHash], parents[c.Hash] = true, c.ParentHashes
		case plumbing.TreeObject:
			t, err := decodeTree(o)
			if err != nil {
				return err
			}
			for _, n := range t.nodes {
				if n.mode != filemode.Submodule {
					needed[n.hash] = true
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	absent := func(h hash) bool { return !w.has(h) && !s.durable(h) }
	for h := range needed {
		if h != emptyTree && absent(h) {
			return fmt.Errorf("the pack that was sent lacks %s: %w", h, ErrMissing)
		}
	}
	for h, parents := range parents {
		if slices.ContainsFunc(parents, absent) {
			w.shallow = append(w.shallow, h)
		}
	}
	if len(w.shallow) > 0 && !shallow {
		return fmt.Errorf("the pack that was sent lacks a parent of %s: %w", w.shallow[0], ErrMissing)
	}
	return s.withShallow(w.shallow, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.install(w)
	})
}

// readPack copies a pack into w and indexes it as it arrives. It shows visit at least each commit and tree, and adds
// the bases that a thin pack left out. (go-git's Parser takes no thin pack, and inflates every entry twice.)
func (s *Store) readPack(from io.Reader, w *packWriter, visit func(plumbing.EncodedObject) error) error {
	deltas, largest, err := scanPack(from, w, visit)
	if errors.As(err, new(*fs.PathError)) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w: %w", errBadPack, err)
	}
	// The cache has to hold a few versions of the largest file, or each would be built anew from the first.
	bases := cache.NewObjectLRU(cache.FileSize(min(max(cacheBytes, 8*largest), 4*cacheBytes)))
	reader := packReader(w.file, w, bases)
	for _, delta := range deltas { // a base that is in the pack comes before its deltas
		if delta.Type == plumbing.REFDeltaObject && !w.has(delta.Reference) {
			base, err := s.read(plumbing.AnyObject, delta.Reference)
			if err == nil {
				err = w.add(base, deflated)
			}
			if err != nil {
				return fmt.Errorf("the base of a delta: %w", err)
			}
		}
		o, err := reader.GetByOffset(delta.Offset)
		if err != nil || w.has(o.Hash()) {
			return errors.Join(errBadPack, err)
		}
		w.note(o.Hash(), delta.Offset, delta.crc)
		if err := visit(o); err != nil {
			return err
		}
	}
	return nil
}

type scannedDelta struct {
	*packfile.ObjectHeader
	crc uint32
}

// scanPack indexes the whole objects, and returns the deltas and the size of the largest entry.
func scanPack(from io.Reader, w *packWriter, visit func(plumbing.EncodedObject) error) (deltas []scannedDelta, largest int64, _ error) {
	scanner := packfile.NewScanner(bufio.NewReaderSize(io.TeeReader(from, w.file), 64<<10))
	_, count, err := scanner.Header()
	if err != nil {
		return nil, 0, err
	}
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return nil, 0, err
		}
		largest = max(largest, header.Length)
		sum, o := plumbing.NewHasher(header.Type, header.Length), &plumbing.MemoryObject{}
		o.SetType(header.Type)
		into := io.Writer(sum) // a blob may be of any size
		structural := header.Type == plumbing.CommitObject || header.Type == plumbing.TreeObject
		if structural {
			into = io.MultiWriter(sum, o)
		}
		size, crc, err := scanner.NextObject(into)
		switch {
		case err != nil:
		case size != header.Length || w.has(sum.Sum()):
			err = packfile.ErrInvalidObject
		case header.Type.IsDelta():
			deltas = append(deltas, scannedDelta{header, crc})
		default:
			if w.note(sum.Sum(), header.Offset, crc); structural {
				err = visit(o)
			}
		}
		if err != nil {
			return nil, 0, err
		}
	}
	if _, err := scanner.Checksum(); err != nil {
		return nil, 0, err
	}
	if err := scanner.Close(); err != nil { // reads to the end
		return nil, 0, err
	}
	end, err := w.file.Seek(0, io.SeekCurrent)
	w.size = end - int64(hashBytes)
	return deltas, largest, err
}
