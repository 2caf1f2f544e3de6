package git

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Entry is one name in a tree.
type Entry struct {
	Name string
	ID   ID
	Dir  bool
	// Special marks a symbolic link, whose blob is its target, or a submodule, whose ID is not in the store.
	Special bool
}

// Change is a file that differs between two trees. Old or New is "" where it is absent.
type Change struct {
	Path     string
	Old, New ID
}

// node is an Entry as Git holds it. The zero node is "absent".
type node struct {
	name string
	hash hash
	mode filemode.FileMode
}

var emptyTree = plumbing.NewHash("4b825dc642cb6eb9a060e54bf8d69288fbee4904")

func (n node) absent() bool  { return n.mode == filemode.Empty }
func (n node) dir() bool     { return n.mode == filemode.Dir }
func (n node) special() bool { return n.mode == filemode.Symlink || n.mode == filemode.Submodule }

func (n node) entry() Entry {
	return Entry{Name: n.name, ID: idOf(n.hash), Dir: n.dir(), Special: n.special()}
}

// compareNodes is Git's order, in which a folder's name ends in a slash.
func compareNodes(a, b node) int {
	shared := min(len(a.name), len(b.name))
	if order := strings.Compare(a.name[:shared], b.name[:shared]); order != 0 {
		return order
	}
	next := func(n node) byte {
		switch {
		case len(n.name) > shared:
			return n.name[shared]
		case n.dir():
			return '/'
		}
		return 0
	}
	return cmp.Compare(next(a), next(b))
}

// findNode returns the index of the file or folder with a name.
func findNode(nodes []node, name string) (int, bool) {
	if i, ok := slices.BinarySearchFunc(nodes, node{name: name}, compareNodes); ok {
		return i, true
	}
	return slices.BinarySearchFunc(nodes, node{name: name, mode: filemode.Dir}, compareNodes)
}

// tree is a decoded tree, which nobody changes. It keeps its bytes, so that an edit only copies them; go-git's would
// format each entry again.
type tree struct {
	plumbing.EncodedObject // so that go-git's cache takes it, which asks only for Hash and Size

	hash   hash
	data   string
	nodes  []node
	starts []int // of each node in data, and then its end
}

func (t *tree) Hash() hash { return t.hash }

// Size is what the tree takes in memory.
func (t *tree) Size() int64 {
	const treeBytes, nodeBytes = 256, 48
	return int64(treeBytes + len(t.data) + cap(t.nodes)*nodeBytes)
}

func decodeTree(o plumbing.EncodedObject) (*tree, error) {
	data, err := content(o)
	if err != nil {
		return nil, err
	}
	const typicalEntry = 36
	t := &tree{hash: o.Hash(), data: string(data), nodes: make([]node, 0, len(data)/typicalEntry+1), starts: []int{0}}
	for rest := t.data; rest != ""; rest = rest[hashBytes:] {
		var octal, name string
		octal, rest, _ = strings.Cut(rest, " ")
		name, rest, _ = strings.Cut(rest, "\x00")
		mode, err := filemode.New(octal)
		if err != nil || len(rest) < hashBytes {
			return nil, fmt.Errorf("%s: %w", t.hash, errCorrupt)
		}
		n := node{name: name, mode: mode}
		copy(n.hash[:], rest)
		t.nodes, t.starts = append(t.nodes, n), append(t.starts, len(data)-len(rest)+hashBytes)
	}
	return t, nil
}

// tree reads a tree. The zero hash is the empty one.
func (s *Store) tree(h hash) (*tree, error) {
	if h.IsZero() || h == emptyTree {
		return &tree{starts: []int{0}}, nil
	}
	if t, ok := s.trees.Get(h); ok {
		return t.(*tree), nil
	}
	o, err := s.read(plumbing.TreeObject, h)
	if err != nil {
		return nil, err
	}
	t, err := decodeTree(o)
	if err == nil {
		s.trees.Put(t)
	}
	return t, err
}

func (s *Store) nodes(h hash) ([]node, error) {
	t, err := s.tree(h)
	if err != nil {
		return nil, err
	}
	return t.nodes, nil
}

// Tree returns the entries of a tree, in Git's order. The ID "" is the empty tree.
func (s *Store) Tree(id ID) ([]Entry, error) {
	h, err := parseID(id)
	if err != nil {
		return nil, err
	}
	nodes, err := s.nodes(h)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(nodes))
	for i, n := range nodes {
		entries[i] = n.entry()
	}
	return entries, nil
}

// Lookup finds a slash-separated path in a tree. A path that is not there is no error.
func (s *Store) Lookup(root ID, path string) (Entry, bool, error) {
	h, err := parseID(root)
	if err != nil {
		return Entry{}, false, err
	}
	at := node{hash: h, mode: filemode.Dir}
	for name := range strings.SplitSeq(path, "/") {
		if !at.dir() {
			return Entry{}, false, nil
		}
		nodes, err := s.nodes(at.hash)
		i, ok := findNode(nodes, name)
		if !ok {
			return Entry{}, false, err
		}
		at = nodes[i]
	}
	return at.entry(), true, nil
}

// Walk calls fn for all but the folders under a tree, in Git's order, and stops at the first error.
func (s *Store) Walk(root ID, fn func(path string, e Entry) error) error {
	h, err := parseID(root)
	if err != nil {
		return err
	}
	return s.diff("", hash{}, h, func(path string, _, n node) error { return fn(path, n.entry()) })
}

// DiffTrees returns the files whose content differs between two trees, in Git's order.
func (s *Store) DiffTrees(a, b ID) ([]Change, error) {
	from, errA := parseID(a)
	to, errB := parseID(b)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	var changes []Change
	err := s.diff("", from, to, func(path string, before, after node) error {
		if before.hash != after.hash {
			changes = append(changes, Change{path, idOf(before.hash), idOf(after.hash)})
		}
		return nil
	})
	return changes, err
}

// diff calls fn for each file that differs in content or mode. It does not read equal subtrees.
func (s *Store) diff(prefix string, a, b hash, fn func(path string, before, after node) error) error {
	return s.diffLevel(a, b, func(before, after node) error {
		path := prefix + cmp.Or(before.name, after.name)
		if before.dir() || after.dir() {
			return s.diff(path+"/", before.hash, after.hash, fn)
		}
		return fn(path, before, after)
	})
}

// diffLevel calls fn for each entry that differs between two trees. It never pairs a file with a folder.
func (s *Store) diffLevel(a, b hash, fn func(before, after node) error) error {
	if a == b {
		return nil
	}
	left, errA := s.nodes(a)
	right, errB := s.nodes(b)
	err := cmp.Or(errA, errB)
	for err == nil && len(left)+len(right) > 0 {
		switch {
		case len(left) > 0 && len(right) > 0 && left[0].name == right[0].name && left[0].dir() == right[0].dir():
			if left[0] != right[0] {
				err = fn(left[0], right[0])
			}
			left, right = left[1:], right[1:]
		case len(right) == 0 || len(left) > 0 && compareNodes(left[0], right[0]) < 0:
			err, left = fn(left[0], node{}), left[1:]
		default:
			err, right = fn(node{}, right[0]), right[1:]
		}
	}
	return err
}
