package git

import (
	"bufio"
	"io"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	// maxDepth bounds the deltas that reading one of our objects has to apply.
	maxDepth = 24
	// worthADelta is the size of an entry below which a delta saves too little.
	worthADelta = 512
)

// lineage knows which files of some packs are later versions of others. Merging them has to make the deltas itself:
// git gc takes two whole objects in one pack for a pair that was tried before, and never tries them again.
type lineage struct {
	previous map[hash]hash       // by blob, what its path held in the parent commit
	isBase   map[hash]bool       // stays whole, or the chains that rest on it would grow
	latest   map[*pack]time.Time // of its commits
	depth    map[hash]int        // of the objects written so far whose whole chain is written
}

func (s *Store) traceLineage(packs []*pack) (*lineage, error) {
	l := &lineage{previous: map[hash]hash{}, isBase: map[hash]bool{}, latest: map[*pack]time.Time{}, depth: map[hash]int{}}
	head := bufio.NewReaderSize(nil, 64)
	for _, p := range packs {
		for _, at := range p.spans() {
			head.Reset(io.NewSectionReader(p.file, at.start, at.end-at.start))
			h, err := readEntryHeader(head, at.start)
			switch {
			case err != nil:
				return nil, err
			case h.kind == plumbing.CommitObject:
				l.traceCommit(s, p, ID(at.hash.String()))
			case h.kind == plumbing.REFDeltaObject:
				l.isBase[h.baseHash] = true
			case h.kind == plumbing.OFSDeltaObject:
				base, _ := p.spanAt(h.baseOffset)
				l.isBase[base.hash] = true
			}
		}
	}
	return l, nil
}

// traceCommit passes over a commit that it cannot compare with its parent, as at a shallow boundary.
func (l *lineage) traceCommit(s *Store, p *pack, id ID) {
	commit, err := s.Commit(id)
	if commit.Committer.When.After(l.latest[p]) {
		l.latest[p] = commit.Committer.When
	}
	if err != nil || len(commit.Parents) == 0 {
		return
	}
	parent, err := s.Commit(commit.Parents[0])
	if err != nil {
		return
	}
	changes, _ := s.DiffTrees(parent.Tree, commit.Tree)
	for _, change := range changes {
		if change.Old != "" && change.New != "" {
			l.previous[plumbing.NewHash(string(change.New))] = plumbing.NewHash(string(change.Old))
		}
	}
}

// add copies an entry of p to w, as a delta on the version before it where that is in w already and saves space.
func (l *lineage) add(s *Store, w *packWriter, p *pack, at span) error {
	if w.has(at.hash) {
		return nil
	}
	entry, base, err := p.rawEntry(at.start)
	if err != nil {
		return err
	}
	previous := l.previous[at.hash]
	if depth, written := l.depth[previous]; written && depth < maxDepth && base.IsZero() && !l.isBase[at.hash] && len(entry) >= worthADelta {
		delta, err := deltaEntry(s, w, previous, p, at)
		if err != nil {
			return err
		}
		if delta != nil && len(delta) < len(entry) {
			entry, base = delta, previous
		}
	}
	if depth, written := l.depth[base]; written {
		l.depth[at.hash] = depth + 1
	} else if base.IsZero() {
		l.depth[at.hash] = 0
	}
	return w.add(at.hash, entry)
}

// deltaEntry returns nil unless the delta is seen to give the object back, which one on an empty file does not.
func deltaEntry(s *Store, w *packWriter, base hash, p *pack, at span) (entry []byte, err error) {
	from, err := s.unpack(w.file, w.find, w.offsets[base])
	if err != nil {
		return nil, err
	}
	to, err := s.unpack(p.file, p.find, at.start)
	if err != nil {
		return nil, err
	}
	delta := object{plumbing.REFDeltaObject, packfile.DiffDelta(from.data, to.data)}
	if again, err := from.patched(delta.data); err != nil || !slices.Equal(again.data, to.data) {
		return nil, nil
	}
	err = deflated.encode(delta, func(encoded []byte) error {
		head := len(entryHeader(delta.kind, int64(len(delta.data))))
		entry = slices.Concat(encoded[:head], base[:], encoded[head:])
		return nil
	})
	return entry, err
}
