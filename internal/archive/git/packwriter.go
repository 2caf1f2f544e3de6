package git

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
)

const packMagic = "PACK\x00\x00\x00\x02"

// packWriter builds a pack in a temporary file. Its header and checksum come last, when the count is known.
type packWriter struct {
	file    *os.File
	size    int64
	spans   []span // in file order; seal fills in the CRCs
	offsets map[hash]int64
	name    string // once installed
}

func (s *Store) newPackWriter() (*packWriter, error) {
	file, err := s.tempFile()
	if err != nil {
		return nil, err
	}
	return &packWriter{file: file, size: packHeaderBytes, offsets: map[hash]int64{}}, nil
}

// discard removes the temporary file, if it is still there.
func (w *packWriter) discard() { discardFile(w.file) }

func (w *packWriter) find(h hash) (int64, bool) {
	offset, ok := w.offsets[h]
	return offset, ok
}

// has may be called on nil.
func (w *packWriter) has(h hash) bool { return w != nil && w.offsets[h] != 0 }

// add appends an entry, unless the object is there. A failed write leaves the pack as it was.
func (w *packWriter) add(h hash, entry []byte) error {
	if w.has(h) {
		return nil
	}
	if _, err := w.file.WriteAt(entry, w.size); err != nil {
		return err
	}
	end := w.size + int64(len(entry))
	w.spans = append(w.spans, span{hash: h, start: w.size, end: end})
	w.offsets[h], w.size = w.size, end
	return nil
}

// copyFrom adds an object of a store. It reuses the deflated bytes where the result stands without that store.
func (w *packWriter) copyFrom(s *Store, h hash) error {
	entry, base, err := s.rawEntry(h)
	if err != nil {
		return err
	}
	if entry != nil && (base.IsZero() || w.has(base)) {
		return w.add(h, entry)
	}
	return w.copyWhole(s, h)
}

// copyWhole adds an object of a store, and not as a delta.
func (w *packWriter) copyWhole(s *Store, h hash) error {
	o, err := s.read(h)
	if err != nil {
		return err
	}
	return deflated.encode(o, func(entry []byte) error { return w.add(h, entry) })
}

// rawEntry is pack.rawEntry for whichever installed pack has the object. The entry is nil if none has.
func (s *Store) rawEntry(h hash) (entry []byte, base hash, err error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, p := range s.packs {
		if offset, ok := p.find(h); ok {
			return p.rawEntry(offset)
		}
	}
	return nil, hash{}, nil
}

// seal completes the file and returns its checksum.
func (w *packWriter) seal() (hash, error) {
	head := binary.BigEndian.AppendUint32([]byte(packMagic), uint32(len(w.spans)))
	if _, err := w.file.WriteAt(head, 0); err != nil {
		return hash{}, err
	}
	sum := sha1.New()
	sum.Write(head)
	body := bufio.NewReaderSize(io.NewSectionReader(w.file, packHeaderBytes, w.size-packHeaderBytes), 256<<10)
	for i := range w.spans {
		at := &w.spans[i]
		for left := at.end - at.start; left > 0; {
			chunk, err := body.Peek(int(min(left, int64(body.Size()/2))))
			if err != nil {
				return hash{}, err
			}
			sum.Write(chunk)
			at.crc = crc32.Update(at.crc, crc32.IEEETable, chunk)
			n, _ := body.Discard(len(chunk))
			left -= int64(n)
		}
	}
	checksum := hash(sum.Sum(nil))
	if _, err := w.file.WriteAt(checksum[:], w.size); err != nil {
		return hash{}, err
	}
	w.size += int64(hashBytes)
	return checksum, w.file.Truncate(w.size)
}

func (w *packWriter) index(checksum hash) ([]byte, error) {
	var builder idxfile.Writer
	for _, at := range w.spans {
		builder.Add(at.hash, uint64(at.start), at.crc)
	}
	if err := builder.OnFooter(checksum); err != nil {
		return nil, err
	}
	index, err := builder.Index()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	_, err = idxfile.NewEncoder(&out).Encode(index)
	return out.Bytes(), err
}

// install makes a pack durable and part of the store. Git sees it once it has an index, so that comes last. The
// caller holds mu.
func (s *Store) install(w *packWriter) error {
	if len(w.spans) == 0 {
		return nil
	}
	checksum, err := w.seal()
	if err != nil {
		return err
	}
	index, err := w.index(checksum)
	if err != nil {
		return err
	}
	w.name = "pack-" + checksum.String()
	base := filepath.Join(s.objectDirs[0], "pack", w.name)
	err = s.durably("pack", func() error {
		for _, dir := range []string{filepath.Dir(base), s.path(ownPacks)} {
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
		}
		if err := os.WriteFile(filepath.Join(s.path(ownPacks), w.name), nil, 0o666); err != nil {
			return err
		}
		if err := s.hold(base); err != nil {
			return err
		}
		if err := w.file.Sync(); err != nil {
			return err
		}
		if err := w.file.Close(); err != nil {
			return err
		}
		// Windows cannot replace an open file, but one of this name has these very bytes.
		if err := os.Rename(w.file.Name(), base+".pack"); err != nil && !exists(base+".pack") {
			return err
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.replace("pack index", base+".idx", index); err != nil {
		return err
	}
	return s.scanPacks()
}
