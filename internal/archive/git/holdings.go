package git

import (
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// pushed is an earlier push of this Remote. While its refs stand, the remote has its objects.
type pushed struct {
	updates []RefUpdate
	objects map[hash]int64
}

// holdings is what a remote is known to have.
type holdings struct {
	store  *Store
	pushes []pushed
	known  map[hash]bool
	queue  []hash // known commits whose parents have not been looked at
}

func (r *Remote) holdings(ad *advertisement) (*holdings, error) {
	seen, err := r.seen()
	if err != nil {
		return nil, err
	}
	r.pushes = slices.DeleteFunc(r.pushes, func(p pushed) bool {
		return len(p.objects) == 0 || slices.ContainsFunc(p.updates, func(u RefUpdate) bool { return ad.Refs[u.Name] != u.New })
	})
	t := &holdings{store: r.store, pushes: r.pushes, known: make(map[hash]bool, len(ad.Refs))}
	for _, name := range mainRefsFirst(ad.Refs) {
		tip := plumbing.NewHash(string(ad.Refs[name]))
		t.learn(tip)
		// Where a ref has moved on to a commit that we lack, we take it to descend from the one we saw, as git does
		// with its remote-tracking branches. If it does not, the remote notices the gap and a Fetch puts it right.
		if earlier := seen[name]; earlier != "" && earlier != ad.Refs[name] && !r.store.has(tip) {
			t.learn(plumbing.NewHash(string(earlier)))
		}
	}
	return t, nil
}

func (t *holdings) learn(h hash) {
	if !t.known[h] {
		t.known[h], t.queue = true, append(t.queue, h)
	}
}

func (t *holdings) has(h hash) bool {
	return t.known[h] || slices.ContainsFunc(t.pushes, func(p pushed) bool { return p.objects[h] != 0 })
}

// reaches reports whether a commit is in the history of the remote's refs. It walks only as far as it must, and not
// at all for a commit that was just made here.
func (t *holdings) reaches(h hash) bool {
	t.store.mu.RLock()
	unsent := t.store.unsent[h]
	t.store.mu.RUnlock()
	for ; !unsent && !t.known[h] && len(t.queue) > 0; t.queue = t.queue[1:] {
		if !t.store.has(t.queue[0]) {
			continue
		}
		parents, _ := t.store.parents(t.queue[0]) // what cannot be read only makes the pack larger
		for _, parent := range parents {
			t.learn(parent)
		}
	}
	return t.known[h]
}

// treeOf returns the tree of a commit, or the zero hash if it is not here.
func (t *holdings) treeOf(commit hash) hash {
	if !t.store.has(commit) {
		return hash{}
	}
	data, _ := t.store.readAs(plumbing.CommitObject, commit)
	tree, _ := object{data: data}.links()
	return tree
}
