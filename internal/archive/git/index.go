package git

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
)

// index is a work tree's staging area, versions 2 to 4. Entries that are not edited are written back as they were
// read. (go-git's codec drops assume-unchanged, reorders conflict stages and refuses a sparse index.)
type index struct {
	version uint32
	entries []indexEntry
	// kept holds the extensions that are not caches; git rebuilds the others.
	kept []byte
	// written is the time of its file, in seconds.
	written int64
}

type indexEntry struct {
	indexFields
	extended uint16
	path     string
}

// indexFields is the fixed part of an entry, as it lies in the file.
type indexFields struct {
	Changed, Modified [2]uint32
	Device, Inode     uint32
	Mode              filemode.FileMode
	User, Group, Size uint32
	Hash              hash
	Flags             uint16
}

const (
	indexSignature   = "DIRC"
	indexFieldsBytes = 62
	flagExtended     = 0x4000
	flagStage        = 0x3000
	flagLength       = 0x0fff
	flagSkipWorkTree = 0x4000 // among the extended flags
)

func (e indexEntry) skipped() bool    { return e.extended&flagSkipWorkTree != 0 }
func (e indexEntry) conflicted() bool { return e.Flags&flagStage != 0 }

// padding returns how many NUL bytes follow the path before version 4.
func (e indexEntry) padding() int {
	size := indexFieldsBytes + len(e.path)
	if e.Flags&flagExtended != 0 {
		size += 2
	}
	return 8 - size%8
}

func readIndex(path string) (*index, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &index{version: 2}, nil
	} else if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	x, err := parseIndex(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	x.written = info.ModTime().Unix()
	return x, nil
}

func parseIndex(data []byte) (*index, error) {
	if len(data) < 12+hashBytes || string(data[:4]) != indexSignature {
		return nil, errCorrupt
	}
	body, checksum := data[:len(data)-hashBytes], hash(data[len(data)-hashBytes:])
	if !checksum.IsZero() && checksum != sha1.Sum(body) { // it is zero under index.skipHash
		return nil, errCorrupt
	}
	x := &index{version: binary.BigEndian.Uint32(body[4:])}
	if x.version < 2 || x.version > 4 {
		return nil, fmt.Errorf("index version %d is not supported; run git update-index --index-version 4", x.version)
	}
	rest := bytes.NewBuffer(body[12:])
	var e indexEntry
	for range binary.BigEndian.Uint32(body[8:]) {
		var err error
		if e, err = x.parseEntry(rest, e.path); err != nil {
			return nil, errors.Join(errCorrupt, err)
		}
		x.entries = append(x.entries, e)
	}
	for rest.Len() >= 8 {
		extension := rest.Next(8 + int(binary.BigEndian.Uint32(rest.Bytes()[4:])))
		switch name := string(extension[:4]); {
		case name == "sdir" || name == "REUC":
			x.kept = append(x.kept, extension...)
		case name == "link":
			return nil, errors.New("a split index is not supported; run git update-index --no-split-index")
		case name[0] < 'A' || name[0] > 'Z':
			return nil, fmt.Errorf("the index extension %q is not supported", name)
		}
	}
	return x, nil
}

func (x *index) parseEntry(r *bytes.Buffer, previous string) (e indexEntry, err error) {
	if err = binary.Read(r, binary.BigEndian, &e.indexFields); err == nil && e.Flags&flagExtended != 0 {
		err = binary.Read(r, binary.BigEndian, &e.extended)
	}
	if err == nil && x.version == 4 {
		var strip int64
		if strip, err = gitbinary.ReadVariableWidthInt(r); strip < 0 || strip > int64(len(previous)) {
			return e, io.ErrUnexpectedEOF
		}
		e.path = previous[:len(previous)-int(strip)]
	}
	if err != nil {
		return e, err
	}
	name, err := r.ReadString(0)
	e.path += strings.TrimSuffix(name, "\x00")
	if x.version < 4 {
		r.Next(e.padding() - 1)
	}
	return e, err
}

func (x *index) encode() ([]byte, error) {
	slices.SortFunc(x.entries, func(a, b indexEntry) int {
		return cmp.Or(strings.Compare(a.path, b.path), cmp.Compare(a.Flags&flagStage, b.Flags&flagStage))
	})
	if slices.ContainsFunc(x.entries, indexEntry.skipped) {
		x.version = max(x.version, 3)
	}
	out := bytes.NewBufferString(indexSignature)
	err := gitbinary.Write(out, x.version, uint32(len(x.entries)))
	previous := ""
	for _, e := range x.entries {
		e.Flags = e.Flags&^(flagLength|flagExtended) | uint16(min(len(e.path), flagLength))
		if e.extended != 0 {
			e.Flags |= flagExtended
			err = cmp.Or(err, gitbinary.Write(out, e.indexFields, e.extended))
		} else {
			err = cmp.Or(err, gitbinary.Write(out, e.indexFields))
		}
		if x.version < 4 {
			out.WriteString(e.path)
			out.Write(make([]byte, e.padding()))
			continue
		}
		shared := 0
		for shared < min(len(previous), len(e.path)) && previous[shared] == e.path[shared] {
			shared++
		}
		err = cmp.Or(err, gitbinary.WriteVariableWidthInt(out, int64(len(previous)-shared)))
		out.WriteString(e.path[shared:] + "\x00")
		previous = e.path
	}
	out.Write(x.kept)
	checksum := sha1.Sum(out.Bytes())
	return append(out.Bytes(), checksum[:]...), err
}
