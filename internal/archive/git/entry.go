package git

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
	"github.com/klauspost/compress/zlib"
)

// maxObjectBytes bounds an object that is held in memory.
const maxObjectBytes = 1 << 30

var errTooLarge = errors.New("the object is larger than 1 GiB")

// header describes one entry of a pack. A delta has one of the two bases.
type header struct {
	kind       kind
	size       int64
	baseOffset int64
	baseHash   hash
}

func entryHeader(k kind, size int64) []byte {
	first := byte(k)<<4 | byte(size&15)
	if size < 16 {
		return []byte{first}
	}
	return binary.AppendUvarint([]byte{first | 0x80}, uint64(size>>4))
}

type byteReader interface {
	io.Reader
	io.ByteReader
}

// readEntryHeader reads the header of the entry that starts at offset.
func readEntryHeader(r byteReader, offset int64) (header, error) {
	first, err := r.ReadByte()
	h := header{kind: kind(first >> 4 & 7), size: int64(first & 15)}
	if err == nil && first&0x80 != 0 {
		var high uint64
		high, err = binary.ReadUvarint(r)
		h.size |= int64(min(high, 1<<56)) << 4
	}
	if err != nil {
		return h, errors.Join(errCorrupt, err)
	}
	switch h.kind {
	case plumbing.CommitObject, plumbing.TreeObject, plumbing.BlobObject, plumbing.TagObject:
	case plumbing.OFSDeltaObject:
		var back int64
		back, err = gitbinary.ReadVariableWidthInt(r)
		h.baseOffset = offset - back
	case plumbing.REFDeltaObject:
		_, err = io.ReadFull(r, h.baseHash[:])
	default:
		err = errCorrupt
	}
	return h, err
}

func readEntry(file io.ReaderAt, offset int64) (header, []byte, error) {
	in := newInflater(file, offset)
	defer in.release()
	h, err := readEntryHeader(in.buffer, offset)
	if err != nil {
		return h, nil, err
	}
	data, err := in.inflate(h.size)
	return h, data, err
}

// inflater reads deflated streams from a file. Making one costs more than reading a small object, hence the pool.
type inflater struct {
	file   io.ReaderAt
	offset int64
	chunk  int
	buffer *bufio.Reader
	zlib   io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return &inflater{buffer: bufio.NewReaderSize(nil, 64<<10)} }}

func newInflater(file io.ReaderAt, offset int64) *inflater {
	in := inflaters.Get().(*inflater)
	in.file, in.offset, in.chunk = file, offset, 1<<10
	in.buffer.Reset(in)
	return in
}

func (in *inflater) release() { inflaters.Put(in) }

// Read fills the buffer, with little at first: most objects are small.
func (in *inflater) Read(p []byte) (int, error) {
	n, err := in.file.ReadAt(p[:min(len(p), in.chunk)], in.offset)
	in.offset += int64(n)
	in.chunk = min(in.chunk*8, in.buffer.Size())
	return n, err
}

// position returns the offset of the next byte to be decoded.
func (in *inflater) position() int64 { return in.offset - int64(in.buffer.Buffered()) }

// start begins a deflated stream at the current position.
func (in *inflater) start() error {
	if in.zlib != nil {
		return damaged(in.zlib.(zlib.Resetter).Reset(in.buffer, nil))
	}
	z, err := zlib.NewReader(in.buffer)
	if err == nil {
		in.zlib = z
	}
	return damaged(err)
}

// inflate reads a whole stream, which must hold size bytes.
func (in *inflater) inflate(size int64) ([]byte, error) {
	if size > maxObjectBytes {
		return nil, errTooLarge
	}
	if err := in.start(); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(in.zlib, data); err != nil {
		return nil, damaged(err)
	}
	if n, err := in.zlib.Read(make([]byte, 1)); n > 0 || !errors.Is(err, io.EOF) {
		return nil, errors.Join(errCorrupt, err)
	}
	return data, nil
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return errors.Join(errCorrupt, err)
}

// packing is a way to turn an object into a pack entry.
type packing struct {
	level int
	pool  sync.Pool
}

var (
	deflated = &packing{level: zlib.BestSpeed}
	// verbatim also suits trees and commits, which are small or mostly ids.
	verbatim = &packing{level: zlib.NoCompression}
)

type deflater struct {
	out  bytes.Buffer
	zlib *zlib.Writer
}

// encode lends the entry for an object to use.
func (p *packing) encode(o object, use func(entry []byte) error) error {
	d, ok := p.pool.Get().(*deflater)
	if !ok {
		z, err := zlib.NewWriterLevel(nil, p.level)
		if err != nil {
			return err
		}
		d = &deflater{zlib: z}
	}
	defer p.pool.Put(d)
	d.out.Reset()
	d.out.Write(entryHeader(o.kind, int64(len(o.data))))
	d.zlib.Reset(&d.out)
	_, err := d.zlib.Write(o.data)
	if err := errors.Join(err, d.zlib.Close()); err != nil {
		return err
	}
	return use(d.out.Bytes())
}
