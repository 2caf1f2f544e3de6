package git

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"os"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/klauspost/compress/zlib"
)

// readPacked returns an object of a pack. Bases is the cache that all packs share.
func readPacked(file *os.File, index idxfile.Index, bases cache.Object, h hash) (plumbing.EncodedObject, error) {
	return packReader(file, index, wholeEntries{bases, file, index, h}).Get(h)
}

// wholeEntries is a cache that also has each entry which is no delta, since go-git takes three times as long to inflate one.
// Deltas are left to go-git, and so is naming the fault of a damaged entry.
type wholeEntries struct {
	cache.Object
	file  *os.File
	index idxfile.Index
	asked hash
}

func (c wholeEntries) Get(h hash) (plumbing.EncodedObject, bool) {
	if o, ok := c.Object.Get(h); ok {
		return o, true
	}
	offset, err := c.index.FindOffset(h)
	if err != nil {
		return nil, false
	}
	o, ok := inflate(io.NewSectionReader(c.file, offset, math.MaxInt64-offset))
	if ok {
		c.Put(o)
	}
	return o, ok
}

// Put keeps out the object that is asked for. Most are read once, and only bases of deltas again.
func (c wholeEntries) Put(o plumbing.EncodedObject) {
	if o.Hash() != c.asked {
		c.Object.Put(o)
	}
}

type inflater struct {
	in   bufio.Reader
	out  bytes.Buffer
	zlib io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

// inflate reads an entry, unless it is a delta or damaged.
func inflate(entry io.Reader) (plumbing.EncodedObject, bool) {
	f := inflaters.Get().(*inflater)
	defer inflaters.Put(f)
	f.in.Reset(entry)
	header, err := binary.ReadUvarint(&f.in) // four bits of the size, three of the type, and the rest of the size
	kind, size := plumbing.ObjectType(header>>4&7), int64(header>>7<<4|header&15)
	if err != nil || kind < plumbing.CommitObject || kind > plumbing.TagObject {
		return nil, false
	}
	if f.zlib == nil {
		f.zlib, err = zlib.NewReader(&f.in)
	} else {
		err = f.zlib.(zlib.Resetter).Reset(&f.in, nil)
	}
	if f.out.Reset(); err == nil {
		_, err = f.out.ReadFrom(io.LimitReader(f.zlib, size+1))
	}
	if err != nil || int64(f.out.Len()) != size {
		return nil, false
	}
	o := &plumbing.MemoryObject{}
	o.SetType(kind)
	_, err = o.Write(f.out.Bytes())
	return o, err == nil
}
