package git

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Signature says who did something, and when.
type Signature struct {
	Name, Email string
	When        time.Time
}

// Commit is a commit. Its times have whole seconds.
type Commit struct {
	ID, Tree          ID
	Parents           []ID
	Author, Committer Signature
	Message           string
}

// Commit reads a commit. At a shallow boundary it still names its parents, which are ErrMissing.
func (s *Store) Commit(id ID) (Commit, error) {
	h, err := parseID(id)
	if err != nil {
		return Commit{}, err
	}
	stored, err := s.commit(h)
	if err != nil {
		return Commit{}, err
	}
	c := Commit{ID: idOf(h), Tree: idOf(stored.TreeHash), Author: signatureOf(stored.Author), Committer: signatureOf(stored.Committer), Message: stored.Message}
	for _, parent := range stored.ParentHashes {
		c.Parents = append(c.Parents, idOf(parent))
	}
	return c, nil
}

func (s *Store) commit(h hash) (*object.Commit, error) {
	o, err := s.read(plumbing.CommitObject, h)
	if err != nil {
		return nil, err
	}
	return object.DecodeCommit(nil, o)
}

func (s *Store) parents(h hash) ([]hash, error) {
	c, err := s.commit(h)
	if err != nil {
		return nil, err
	}
	return c.ParentHashes, nil
}

// PutCommit stores a commit, whose ID is ignored. The Tree "" is the empty tree, and a zero Committer is the Author.
// What Git cannot hold is dropped from signatures and message. A parent may be one that only a remote has.
func (s *Store) PutCommit(c Commit) (ID, error) {
	stored := object.Commit{Author: c.Author.storable(), Committer: cmp.Or(c.Committer, c.Author).storable(), Message: strings.ReplaceAll(c.Message, "\x00", "")}
	var err error
	if stored.TreeHash, err = parseID(c.Tree); err == nil && (c.Tree == "" || stored.TreeHash == emptyTree) {
		stored.TreeHash, err = s.putTree(nil, &tree{})
	}
	if err != nil {
		return "", err
	}
	for _, id := range c.Parents {
		parent, err := parseID(id)
		if err != nil || parent.IsZero() {
			return "", errors.Join(errors.New("a commit's parent must be an object id"), err)
		}
		stored.ParentHashes = append(stored.ParentHashes, parent)
	}
	o := &plumbing.MemoryObject{}
	if err := stored.Encode(o); err != nil || s.reuse(o.Hash()) {
		return idOf(o.Hash()), err
	}
	shallow := slices.ContainsFunc(c.Parents, func(parent ID) bool { return !s.Has(parent) })
	return idOf(o.Hash()), s.write(func(w *packWriter) error {
		if s.unsent[o.Hash()] = true; shallow {
			w.shallow = append(w.shallow, o.Hash())
		}
		return w.add(o, verbatim)
	})
}

func signatureOf(stored object.Signature) Signature {
	if _, offset := stored.When.Zone(); offset == 0 {
		stored.When = stored.When.UTC()
	}
	return Signature(stored)
}

func (g Signature) storable() object.Signature {
	clean := func(text string) string {
		return strings.TrimSpace(strings.Map(func(r rune) rune {
			if r < ' ' || r == '<' || r == '>' || r == 0x7f {
				return -1
			}
			return r
		}, text))
	}
	return object.Signature{Name: cmp.Or(clean(g.Name), "unknown"), Email: clean(g.Email), When: g.When}
}

// walkHistory visits each commit within depth of the tips once, nearest first; depth 0 has no limit. The visitor
// returns the parents to go on to.
func walkHistory(tips []hash, depth int, visit func(hash) ([]hash, error)) error {
	seen := map[hash]bool{}
	for level := 0; len(tips) > 0 && (depth == 0 || level < depth); level++ {
		var next []hash
		for _, h := range tips {
			if seen[h] {
				continue
			}
			seen[h] = true
			parents, err := visit(h)
			if err != nil {
				return err
			}
			next = append(next, parents...)
		}
		tips = next
	}
	return nil
}
