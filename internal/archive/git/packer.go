package git

import (
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// packer gathers the objects that another repository lacks, by comparing trees; go-git would walk all that the other
// has. It passes over those that its own store lacks too: the receiver may have them, and checks for gaps.
type packer struct {
	from *Store
	pack *packWriter
	// theirs reports whether the receiver is known to have an object, and all that it leads to.
	theirs func(hash) bool
}

// needs reports whether an object is still to be added.
func (p *packer) needs(h hash) bool { return !p.pack.has(h) && !p.theirs(h) }

// addCommit adds a commit and its content, but not its history. The receiver must have, or the pack must already
// cover, the tree base: only what differs from it is looked at.
func (p *packer) addCommit(h, base hash) error {
	if !p.needs(h) {
		return nil
	}
	c, err := p.from.commit(h)
	if err == nil {
		err = p.addTree(c.TreeHash, base)
	}
	if err != nil {
		return err
	}
	return p.addObject(h)
}

func (p *packer) addTree(h, base hash) error {
	if h == base || !p.needs(h) {
		return nil
	}
	t, err := p.from.tree(h)
	if err != nil {
		return unlessMissing(err)
	}
	from, err := p.from.tree(base)
	if err != nil {
		from = &tree{}
	}
	err = p.from.diffLevel(from.hash, h, func(before, after node) error {
		switch {
		case after.dir():
			return p.addTree(after.hash, before.hash)
		case after.absent() || after.mode == filemode.Submodule || after.hash == before.hash || !p.needs(after.hash):
			return nil
		}
		return p.addObject(after.hash)
	})
	if err != nil {
		return err
	}
	return p.pack.addTree(h, []byte(t.data), from)
}

func (p *packer) addObject(h hash) error {
	o, err := p.from.read(plumbing.AnyObject, h)
	if err != nil {
		return unlessMissing(err)
	}
	return p.pack.add(o, deflated)
}

func unlessMissing(err error) error {
	if errors.Is(err, ErrMissing) {
		return nil
	}
	return err
}

// pushed is an earlier push of this Remote. While its refs stand, the remote has its objects.
type pushed struct {
	updates []RefUpdate
	objects map[hash]int64
}

// remoteObjects is what a remote is known to have.
type remoteObjects struct {
	store   *Store
	pushes  []pushed
	commits map[hash]bool
	queue   []hash // those of the commits whose parents have not been looked at
}

func (r *Remote) objects(refs map[string]ID) (*remoteObjects, error) {
	seen, err := r.seen()
	if err != nil {
		return nil, err
	}
	r.pushes = slices.DeleteFunc(r.pushes, func(p pushed) bool {
		return len(p.objects) == 0 || slices.ContainsFunc(p.updates, func(u RefUpdate) bool { return refs[u.Name] != u.New })
	})
	t := &remoteObjects{store: r.store, pushes: r.pushes, commits: make(map[hash]bool, len(refs))}
	for _, name := range mainRefsFirst(refs) {
		tip := hashOf(refs[name])
		t.learn(tip)
		// Where a ref has moved on to a commit that we lack, we take it to descend from the one we saw, as git does
		// with its remote-tracking branches. If it does not, the remote notices the gap and a Fetch puts it right.
		if earlier := seen[name]; earlier != "" && earlier != refs[name] && !r.store.has(tip) {
			t.learn(hashOf(earlier))
		}
	}
	return t, nil
}

func (t *remoteObjects) learn(h hash) {
	if !t.commits[h] {
		t.commits[h], t.queue = true, append(t.queue, h)
	}
}

func (t *remoteObjects) has(h hash) bool {
	return t.commits[h] || slices.ContainsFunc(t.pushes, func(p pushed) bool { return p.objects[h] != 0 })
}

// reaches reports whether a commit is in the history of the remote's refs. It walks only as far as it must, and not
// at all for a commit that was just made here.
func (t *remoteObjects) reaches(h hash) bool {
	t.store.mu.RLock()
	unsent := t.store.unsent[h]
	t.store.mu.RUnlock()
	for ; !unsent && !t.commits[h] && len(t.queue) > 0; t.queue = t.queue[1:] {
		if !t.store.has(t.queue[0]) {
			continue
		}
		parents, _ := t.store.parents(t.queue[0]) // what cannot be read only makes the pack larger
		for _, parent := range parents {
			t.learn(parent)
		}
	}
	return t.commits[h]
}
