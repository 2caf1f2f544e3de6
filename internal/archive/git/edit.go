package git

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Edit sets one slash-separated path of a tree: to a blob, to a tree if Dir is set, or to nothing if ID is "".
type Edit struct {
	Path string
	ID   ID
	Dir  bool
}

// EditTree stores the tree that results from applying the edits in order, and returns it. Folders that end up empty
// are dropped, but the result is never "". An edit replaces whatever is at its path or in its way. A name that Git
// refuses to check out, such as ".." or ".git", is an error.
func (s *Store) EditTree(root ID, edits []Edit) (ID, error) {
	h, err := parseID(root)
	if err != nil {
		return "", err
	}
	for _, e := range edits {
		if e.ID != "" {
			if err := checkPath(e.Path); err != nil {
				return "", err
			}
		}
	}
	if h, err = s.edit(h, edits); err == nil && h.IsZero() {
		h, err = s.putTree(nil, &tree{})
	}
	if err != nil {
		return "", err
	}
	return idOf(h), nil
}

// splice adds a node before the one at an index of a tree. With no node, it drops that one.
type splice struct {
	at  int
	add node
}

// edit returns the zero hash for a tree that ends up empty.
func (s *Store) edit(h hash, edits []Edit) (hash, error) {
	t, err := s.tree(h)
	if err != nil {
		return hash{}, err
	}
	byName := map[string][]Edit{}
	for _, e := range edits {
		name, _, _ := strings.Cut(e.Path, "/")
		byName[name] = append(byName[name], e)
	}
	var additions, drops []splice
	for name, edits := range byName {
		var before node
		at, found := findNode(t.nodes, name)
		if found {
			before = t.nodes[at]
		}
		after, err := s.editNode(before, edits)
		if err != nil {
			return hash{}, err
		}
		if !after.absent() {
			after.name = name
		}
		if after != before && found {
			drops = append(drops, splice{at: at})
		}
		if after != before && !after.absent() {
			at, _ = slices.BinarySearchFunc(t.nodes, after, compareNodes)
			additions = append(additions, splice{at, after})
		}
	}
	switch {
	case len(t.nodes)+len(additions) == len(drops):
		return hash{}, nil
	case len(additions)+len(drops) == 0:
		return h, nil
	}
	slices.SortFunc(additions, func(a, b splice) int { return compareNodes(a.add, b.add) })
	splices := slices.Concat(additions, drops)
	slices.SortStableFunc(splices, func(a, b splice) int { return a.at - b.at })
	return s.putTree(t.spliced(splices), t)
}

func (t *tree) spliced(splices []splice) []byte {
	const roomyEntry = 64
	data, next := make([]byte, 0, len(t.data)+roomyEntry*len(splices)), 0
	for _, s := range splices {
		data = append(data, t.data[t.starts[next]:t.starts[s.at]]...)
		if next = s.at; s.add.absent() {
			next++
			continue
		}
		data = strconv.AppendUint(data, uint64(s.add.mode), 8)
		data = append(append(append(append(data, ' '), s.add.name...), 0), s.add.hash[:]...)
	}
	return append(data, t.data[t.starts[next]:]...)
}

// editNode applies edits that all start with the same name to the entry of that name.
func (s *Store) editNode(n node, edits []Edit) (node, error) {
	var below []Edit
	for _, e := range edits {
		h, err := parseID(e.ID)
		if err != nil {
			return node{}, err
		}
		if _, rest, deeper := strings.Cut(e.Path, "/"); deeper {
			if !n.dir() && e.ID != "" {
				n = node{mode: filemode.Dir}
			}
			below = append(below, Edit{rest, e.ID, e.Dir})
			continue
		}
		below = nil
		switch {
		case e.ID == "" || e.Dir && h == emptyTree:
			n = node{}
		case e.Dir:
			n = node{hash: h, mode: filemode.Dir}
		case n.mode == filemode.Executable:
			n.hash = h
		default:
			n = node{hash: h, mode: filemode.Regular}
		}
	}
	if len(below) == 0 || !n.dir() {
		return n, nil
	}
	h, err := s.edit(n.hash, below)
	if h.IsZero() {
		return node{}, err
	}
	return node{hash: h, mode: filemode.Dir}, err
}

// putTree stores a tree that was made from another.
func (s *Store) putTree(data []byte, from *tree) (hash, error) {
	h := plumbing.ComputeHash(plumbing.TreeObject, data)
	if s.reuse(h) {
		return h, nil
	}
	return h, s.write(func(w *packWriter) error { return w.addTree(h, data, from) })
}

// checkPath refuses what git fsck --strict does, on any system.
func checkPath(path string) error {
	const maxName = 4096
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." || name == ".." || len(name) > maxName || strings.Contains(name, "\x00") || reserved(name) {
			return fmt.Errorf("%q cannot be a path in Git, because of %q; choose another name", path, cmp.Or(name, "//"))
		}
	}
	return nil
}

// reserved reports whether HFS+ or NTFS would take a name for .git, or for .gitmodules, whose content fsck judges.
func reserved(name string) bool {
	name = strings.ToLower(strings.Map(func(r rune) rune {
		if r >= 0x200c && r <= 0x200f || r >= 0x202a && r <= 0x202e || r >= 0x206a && r <= 0x206f || r == 0xfeff {
			return -1
		}
		return r
	}, name))
	for part := range strings.SplitSeq(name, `\`) {
		part, _, _ = strings.Cut(part, ":")
		part = strings.TrimRight(part, ". ")
		short, _, tilde := strings.Cut(part, "~")
		if part == ".git" || part == "git~1" || part == ".gitmodules" ||
			tilde && len(part) == 8 && (short == "gitmod" || short == "gi7eba") {
			return true
		}
	}
	return false
}
