package git

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"fineprint.example/fineprint/internal/record"
)

// ID is the id of an object, in hex. The empty ID is "none".
type ID = record.Object

type (
	hash = plumbing.Hash
	kind = plumbing.ObjectType
)

type object struct {
	kind kind
	data []byte
}

var errCorrupt = errors.New("the repository is damaged; run git fsck")

// parseID reads an id. The empty ID is the zero hash.
func parseID(id ID) (hash, error) {
	var h hash
	if id == "" {
		return h, nil
	}
	if len(id) == hex.EncodedLen(len(h)) {
		if _, err := hex.Decode(h[:], []byte(id)); err == nil {
			return h, nil
		}
	}
	return hash{}, fmt.Errorf("%.80q is not an object id", id)
}

func idOf(h hash) ID {
	if h.IsZero() {
		return ""
	}
	return ID(h.String())
}

// objectHeader is what precedes an object's content when it is hashed.
func objectHeader(k kind, size int64) []byte {
	header := append(append(make([]byte, 0, 32), k.String()...), ' ')
	return append(strconv.AppendInt(header, size, 10), 0)
}

func (o object) hash() hash {
	sum := sha1.New()
	sum.Write(objectHeader(o.kind, int64(len(o.data))))
	sum.Write(o.data)
	return hash(sum.Sum(nil))
}

// BlobID returns the id that data has as a blob.
func BlobID(data []byte) ID { return idOf(object{plumbing.BlobObject, data}.hash()) }

// Blob returns the content of a blob, which the caller may change.
func (s *Store) Blob(id ID) ([]byte, error) {
	h, err := parseID(id)
	if err != nil {
		return nil, err
	}
	return s.readAs(plumbing.BlobObject, h)
}

// IsTree tells a tree from any other object.
func (s *Store) IsTree(id ID) (bool, error) {
	h, err := parseID(id)
	if err != nil {
		return false, err
	}
	o, err := s.read(h)
	return o.kind == plumbing.TreeObject, err
}

// PutBlob stores data.
func (s *Store) PutBlob(data []byte) (ID, error) {
	h, err := s.put(object{plumbing.BlobObject, data}, deflated)
	return idOf(h), err
}

// PutCompressed stores data that deflating would not shrink, such as gzip or JPEG.
func (s *Store) PutCompressed(data []byte) (ID, error) {
	h, err := s.put(object{plumbing.BlobObject, data}, verbatim)
	return idOf(h), err
}

// Has reports whether an object is in the store.
func (s *Store) Has(id ID) bool {
	h, err := parseID(id)
	return err == nil && id != "" && (s.has(h) || s.refresh() == nil && s.has(h))
}

// has is Has without a second look for packs that others have just added.
func (s *Store) has(h hash) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.pending.has(h) || s.onDisk(h)
}

// durable reports whether an object would outlive this process.
func (s *Store) durable(h hash) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.onDisk(h)
}

func (s *Store) onDisk(h hash) bool {
	for _, p := range s.packs {
		if _, ok := p.find(h); ok {
			return true
		}
	}
	for _, dir := range s.objectDirs {
		if exists(loosePath(dir, h)) {
			return true
		}
	}
	return false
}

func loosePath(dir string, h hash) string {
	name := h.String()
	return filepath.Join(dir, name[:2], name[2:])
}

func (s *Store) readAs(k kind, h hash) ([]byte, error) {
	o, err := s.read(h)
	if err == nil && o.kind != k {
		return nil, fmt.Errorf("%s is a %s, not a %s", h, o.kind, k)
	}
	return o.data, err
}

// read returns an object that is checked against its id.
func (s *Store) read(h hash) (object, error) {
	o, err := s.readOnce(h)
	// A repack may move the object after any one look at the pack folder.
	for try := 0; try < 2 && errors.Is(err, ErrMissing); try++ {
		if err = s.refresh(); err == nil {
			o, err = s.readOnce(h)
		}
	}
	if err == nil && o.hash() != h {
		err = errCorrupt
	}
	if err != nil {
		return object{}, fmt.Errorf("%s: %w", h, err)
	}
	return o, nil
}

func (s *Store) readOnce(h hash) (object, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.pending.has(h) {
		return s.unpack(s.pending.file, s.pending.find, s.pending.offsets[h])
	}
	for _, p := range s.packs {
		if offset, ok := p.find(h); ok {
			return s.unpack(p.file, p.find, offset)
		}
	}
	for _, dir := range s.objectDirs {
		if o, err := readLoose(loosePath(dir, h)); !errors.Is(err, fs.ErrNotExist) {
			return o, err
		}
	}
	return object{}, ErrMissing
}

func readLoose(path string) (object, error) {
	f, err := os.Open(path)
	if err != nil {
		return object{}, err
	}
	defer f.Close()
	in := newInflater(f, 0)
	defer in.release()
	if err := in.start(); err != nil {
		return object{}, err
	}
	raw, err := io.ReadAll(io.LimitReader(in.zlib, maxObjectBytes))
	if err != nil {
		return object{}, errors.Join(errCorrupt, err)
	}
	header, data, _ := bytes.Cut(raw, []byte{0})
	name, _, _ := bytes.Cut(header, []byte{' '})
	k, err := plumbing.ParseObjectType(string(name))
	if err != nil {
		return object{}, errCorrupt
	}
	return object{k, data}, nil
}

func (s *Store) put(o object, how *packing) (hash, error) {
	if len(o.data) > maxObjectBytes {
		return hash{}, errTooLarge
	}
	h := o.hash()
	if s.reuse(h) {
		return h, nil
	}
	return h, how.encode(o, func(entry []byte) (err error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.broken != nil {
			return s.broken
		}
		if s.pending == nil {
			if s.pending, err = s.newPackWriter(); err != nil {
				return err
			}
		}
		return s.pending.add(h, entry)
	})
}

// reuse reports whether an object need not be written again. It renews the time of the file that holds it, as git
// does: the object may be unreachable, and git gc must not prune it before a ref names it.
func (s *Store) reuse(h hash) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.pending.has(h) {
		return true
	}
	now := time.Now()
	for _, p := range s.packs {
		if _, ok := p.find(h); ok && !p.cruft && os.Chtimes(p.base+".pack", now, now) == nil {
			return true
		}
	}
	return os.Chtimes(loosePath(s.objectDirs[0], h), now, now) == nil
}
