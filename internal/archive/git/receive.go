package git

import (
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

var errBadPack = errors.New("the pack that was sent is damaged or cut short; try again")

// receiver works out the id of each entry of a pack that another repository sent.
type receiver struct {
	store *Store
	pack  *packWriter

	// Deltas, as indexes into pack.spans, by the base that they wait for.
	byOffset map[int64][]int
	byHash   map[hash][]int

	needed  map[hash]bool // the trees and blobs that the pack's objects name
	parents map[hash][]hash
}

// receive installs a pack, whole or not at all. It may be thin. Every tree and blob that it names must be in it or
// already here, and so must every parent unless shallow is set.
func (s *Store) receive(from io.Reader, shallow bool) error {
	w, err := s.newPackWriter()
	if err != nil {
		return err
	}
	defer w.discard()
	size, err := io.Copy(w.file, from)
	if err != nil {
		return err
	}
	r := &receiver{
		store: s, pack: w,
		byOffset: map[int64][]int{}, byHash: map[hash][]int{}, needed: map[hash]bool{}, parents: map[hash][]hash{},
	}
	if err := r.scan(size); err != nil {
		if errors.Is(err, errCorrupt) {
			return errBadPack
		}
		return err
	}
	if err := r.resolveDeltas(); err != nil {
		return err
	}
	absent := func(h hash) bool { return !w.has(h) && !s.durable(h) }
	for h := range r.needed {
		if h != emptyTree && absent(h) {
			return fmt.Errorf("the pack that was sent lacks %s: %w", h, ErrMissing)
		}
	}
	var cut []hash
	for h, parents := range r.parents {
		if slices.ContainsFunc(parents, absent) {
			cut = append(cut, h)
		}
	}
	if len(cut) > 0 && !shallow {
		return fmt.Errorf("the pack that was sent lacks a parent of %s: %w", cut[0], ErrMissing)
	}
	return s.installShallow(w, cut)
}

// scan finds the entries and names the whole ones. The pack's checksum is not needed: each object is named by its
// content, and receive looks for gaps.
func (r *receiver) scan(size int64) error {
	in := newInflater(r.pack.file, 0)
	defer in.release()
	var head [packHeaderBytes]byte
	if _, err := io.ReadFull(in.buffer, head[:]); err != nil || string(head[:len(packMagic)]) != packMagic {
		return errBadPack
	}
	scratch := make([]byte, 32<<10)
	for i := range int(binary.BigEndian.Uint32(head[len(packMagic):])) {
		start := in.position()
		header, err := readEntryHeader(in.buffer, start)
		if err != nil {
			return damaged(err)
		}
		r.pack.spans = append(r.pack.spans, span{start: start})
		if err := r.scanEntry(in, i, header, scratch); err != nil {
			return err
		}
		r.pack.spans[i].end = in.position()
	}
	if r.pack.size = in.position(); r.pack.size+int64(hashBytes) != size {
		return errBadPack
	}
	return nil
}

func (r *receiver) scanEntry(in *inflater, i int, header header, scratch []byte) error {
	if header.kind == plumbing.BlobObject { // streamed, since it may be of any size
		if err := in.start(); err != nil {
			return err
		}
		sum := sha1.New()
		sum.Write(objectHeader(header.kind, header.size))
		if n, err := io.CopyBuffer(sum, io.LimitReader(in.zlib, header.size+1), scratch); err != nil || n != header.size {
			return errBadPack
		}
		return r.name(i, hash(sum.Sum(nil)))
	}
	data, err := in.inflate(header.size)
	switch {
	case err != nil:
		return err
	case header.kind == plumbing.OFSDeltaObject:
		r.byOffset[header.baseOffset] = append(r.byOffset[header.baseOffset], i)
	case header.kind == plumbing.REFDeltaObject:
		r.byHash[header.baseHash] = append(r.byHash[header.baseHash], i)
	default:
		return r.admit(i, object{header.kind, data})
	}
	return nil
}

func (r *receiver) name(i int, h hash) error {
	if r.pack.has(h) {
		return errBadPack
	}
	r.pack.spans[i].hash, r.pack.offsets[h] = h, r.pack.spans[i].start
	return nil
}

// admit names an entry and notes what it points at.
func (r *receiver) admit(i int, o object) error {
	h := o.hash()
	switch o.kind {
	case plumbing.CommitObject, plumbing.TagObject:
		content, parents := o.links()
		r.needed[content], r.parents[h] = true, parents
	case plumbing.TreeObject:
		nodes, err := parseTree(o.data)
		if err != nil {
			return errBadPack
		}
		for _, n := range nodes {
			if n.mode != filemode.Submodule {
				r.needed[n.hash] = true
			}
		}
	}
	return r.name(i, h)
}

// resolveDeltas names the deltas, and adds the bases that a thin pack left out.
func (r *receiver) resolveDeltas() error {
	// The entries that are named so far are the whole ones; a delta is done along with its base.
	for _, at := range slices.Clone(r.pack.spans) {
		if at.hash.IsZero() || len(r.byOffset[at.start])+len(r.byHash[at.hash]) == 0 {
			continue
		}
		header, data, err := readEntry(r.pack.file, at.start)
		if err == nil {
			err = r.patchAll(at, object{header.kind, data})
		}
		if err != nil {
			return err
		}
	}
	var borrowed []hash
	for h := range r.byHash {
		if !r.store.durable(h) {
			continue
		}
		base, err := r.store.read(h)
		if err == nil {
			err = r.patchAll(span{hash: h}, base)
		}
		if err != nil {
			return err
		}
		if r.pack.has(h) {
			return errBadPack // it rests on itself
		}
		borrowed = append(borrowed, h)
	}
	if len(r.pack.offsets) != len(r.pack.spans) {
		return fmt.Errorf("the pack that was sent lacks the base of a delta: %w", ErrMissing)
	}
	// As a delta, a base could rest on an entry that rests on it.
	for _, h := range borrowed {
		if err := r.pack.copyWhole(r.store, h); err != nil {
			return err
		}
	}
	return nil
}

// patchAll resolves the deltas that rest on a base, depth first, so only one chain is in memory.
func (r *receiver) patchAll(at span, base object) error {
	waiting := slices.Concat(r.byOffset[at.start], r.byHash[at.hash])
	delete(r.byOffset, at.start)
	delete(r.byHash, at.hash)
	for _, i := range waiting {
		_, delta, err := readEntry(r.pack.file, r.pack.spans[i].start)
		if err != nil {
			return err
		}
		o, err := base.patched(delta)
		if err != nil {
			return errBadPack
		}
		if err := r.admit(i, o); err != nil {
			return err
		}
		if err := r.patchAll(r.pack.spans[i], o); err != nil {
			return err
		}
	}
	return nil
}
