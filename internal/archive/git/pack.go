package git

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"sort"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	hashBytes       = len(hash{})
	packHeaderBytes = 12
	indexMagic      = "\xfftOc\x00\x00\x00\x02"
)

// pack is an installed pack. Its file stays open, so it can be read even while git gc removes it. Its index is
// searched as it lies in the file, with no decoding at start-up.
type pack struct {
	base  string // the path, less ".pack"
	file  *os.File
	size  int64
	cruft bool // git gc dates its objects one by one, whatever the time of the file

	fanout, names, crcs, offsets, wideOffsets []byte

	spans func() []span // its entries, in file order
}

// span is the place of one entry in a pack.
type span struct {
	hash       hash
	start, end int64
	crc        uint32
}

func openPack(base string) (*pack, error) {
	index, err := os.ReadFile(base + ".idx")
	if err != nil {
		return nil, err
	}
	p := &pack{base: base, cruft: exists(base + ".mtimes")}
	if !p.parseIndex(index) {
		return nil, fmt.Errorf("%s.idx: %w", base, errCorrupt)
	}
	if p.file, err = os.Open(base + ".pack"); err != nil {
		return nil, err
	}
	info, err := p.file.Stat()
	if err != nil {
		return nil, errors.Join(err, p.file.Close())
	}
	p.size, p.spans = info.Size(), sync.OnceValue(p.listSpans)
	return p, nil
}

func (p *pack) parseIndex(index []byte) bool {
	rest, ok := bytes.CutPrefix(index, []byte(indexMagic))
	if !ok || len(rest) < 256*4 {
		return false
	}
	p.fanout, rest = rest[:256*4], rest[256*4:]
	n := 0
	for i := range 256 {
		next := int(binary.BigEndian.Uint32(p.fanout[i*4:]))
		if next < n {
			return false
		}
		n = next
	}
	if len(rest)/(hashBytes+8) < n {
		return false
	}
	p.names, rest = rest[:n*hashBytes], rest[n*hashBytes:]
	p.crcs, p.offsets, p.wideOffsets = rest[:n*4], rest[n*4:n*8], rest[n*8:]
	return true
}

func (p *pack) name(i int) []byte { return p.names[i*hashBytes : (i+1)*hashBytes] }

func (p *pack) offset(i int) int64 {
	const wide = 1 << 31
	offset := int64(binary.BigEndian.Uint32(p.offsets[i*4:]))
	if at := (offset - wide) * 8; at >= 0 && at+8 <= int64(len(p.wideOffsets)) {
		return int64(binary.BigEndian.Uint64(p.wideOffsets[at:]))
	}
	return offset
}

func (p *pack) find(h hash) (int64, bool) {
	low, high := 0, int(binary.BigEndian.Uint32(p.fanout[int(h[0])*4:]))
	if h[0] > 0 {
		low = int(binary.BigEndian.Uint32(p.fanout[int(h[0]-1)*4:]))
	}
	i, ok := sort.Find(high-low, func(i int) int { return bytes.Compare(h[:], p.name(low+i)) })
	if !ok {
		return 0, false
	}
	return p.offset(low + i), true
}

func (p *pack) listSpans() []span {
	spans := make([]span, len(p.crcs)/4)
	for i := range spans {
		spans[i] = span{hash: hash(p.name(i)), start: p.offset(i), crc: binary.BigEndian.Uint32(p.crcs[i*4:])}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	end := p.size - int64(hashBytes)
	for i := len(spans) - 1; i >= 0; i-- {
		spans[i].end, end = end, spans[i].start
	}
	return spans
}

func (p *pack) spanAt(offset int64) (span, bool) {
	spans := p.spans()
	i, ok := slices.BinarySearchFunc(spans, offset, func(s span, offset int64) int { return cmp.Compare(s.start, offset) })
	if !ok {
		return span{}, false
	}
	return spans[i], true
}

// rawEntry returns the entry at offset, still deflated, in a form that is valid in any pack: a delta names its base by
// id. That base is returned too, and is zero for a whole object.
func (p *pack) rawEntry(offset int64) (entry []byte, base hash, err error) {
	at, ok := p.spanAt(offset)
	if !ok || at.end <= at.start || at.end > p.size {
		return nil, base, errCorrupt
	}
	entry = make([]byte, at.end-at.start)
	if _, err := p.file.ReadAt(entry, at.start); err != nil {
		return nil, base, err
	}
	rest := bytes.NewReader(entry)
	header, err := readEntryHeader(rest, at.start)
	if err != nil || crc32.ChecksumIEEE(entry) != at.crc {
		return nil, base, fmt.Errorf("%s: %w", at.hash, errCorrupt)
	}
	if header.kind != plumbing.OFSDeltaObject {
		return entry, header.baseHash, nil
	}
	if at, ok = p.spanAt(header.baseOffset); !ok {
		return nil, base, errCorrupt
	}
	return slices.Concat(entryHeader(plumbing.REFDeltaObject, header.size), at.hash[:], entry[len(entry)-rest.Len():]), at.hash, nil
}

// location is the place of an entry in an open pack.
type location struct {
	file   *os.File
	offset int64
}

// unpack reads the object at offset, following its chain of deltas to a base that is whole or cached.
func (s *Store) unpack(file *os.File, find func(hash) (int64, bool), offset int64) (object, error) {
	const maxChain = 10_000
	type delta struct {
		at   location
		data []byte
	}
	var chain []delta
	at := location{file, offset}
	o, shared := s.bases.get(at)
	for ; !shared; o, shared = s.bases.get(at) {
		header, data, err := readEntry(file, at.offset)
		if err != nil {
			return object{}, err
		}
		if !header.kind.IsDelta() {
			if o = (object{header.kind, data}); len(chain) == 0 {
				return o, nil
			}
			s.bases.put(at, o, len(data))
			break
		}
		chain = append(chain, delta{at, data})
		found := true
		if at.offset = header.baseOffset; header.kind == plumbing.REFDeltaObject {
			at.offset, found = find(header.baseHash)
		}
		if !found || len(chain) > maxChain {
			return object{}, errCorrupt
		}
	}
	for _, d := range slices.Backward(chain) {
		var err error
		if o, err = o.patched(d.data); err != nil {
			return object{}, err
		}
		s.bases.put(d.at, o, cap(o.data))
	}
	return object{o.kind, bytes.Clone(o.data)}, nil
}

func (o object) patched(delta []byte) (object, error) {
	_, n := binary.Uvarint(delta)
	if size, _ := binary.Uvarint(delta[max(n, 0):]); size > maxObjectBytes {
		return object{}, errTooLarge
	}
	data, err := packfile.PatchDelta(o.data, delta)
	if err != nil {
		return object{}, errors.Join(errCorrupt, err)
	}
	return object{o.kind, data}, nil
}
