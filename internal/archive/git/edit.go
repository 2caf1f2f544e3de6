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
func (s *Store) EditTree(tree ID, edits []Edit) (ID, error) {
	h, err := parseID(tree)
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
		h, err = s.putTree(nil)
	}
	if err != nil {
		return "", err
	}
	return idOf(h), nil
}

// edit returns the zero hash for a tree that ends up empty.
func (s *Store) edit(tree hash, edits []Edit) (hash, error) {
	nodes, err := s.nodes(tree)
	if err != nil {
		return hash{}, err
	}
	byName := map[string][]Edit{}
	for _, e := range edits {
		name, _, _ := strings.Cut(e.Path, "/")
		byName[name] = append(byName[name], e)
	}
	var added []node
	replaced := make([]bool, len(nodes))
	changed := false
	for name, edits := range byName {
		var before node
		if i, ok := findNode(nodes, name); ok {
			before, replaced[i] = nodes[i], true
		}
		after, err := s.editNode(before, edits)
		if err != nil {
			return hash{}, err
		}
		if !after.absent() {
			after.name = name
			added = append(added, after)
		}
		changed = changed || after != before
	}
	if !changed && len(nodes) > 0 {
		return tree, nil
	}
	slices.SortFunc(added, compareNodes)
	merged := make([]node, 0, len(nodes)+len(added))
	for i, n := range nodes {
		for len(added) > 0 && compareNodes(added[0], n) < 0 {
			merged, added = append(merged, added[0]), added[1:]
		}
		if !replaced[i] {
			merged = append(merged, n)
		}
	}
	if merged = append(merged, added...); len(merged) == 0 {
		return hash{}, nil
	}
	return s.putTree(merged)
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

func (s *Store) putTree(nodes []node) (hash, error) {
	size := 0
	for _, n := range nodes {
		size += len("100644 \x00") + len(n.name) + hashBytes
	}
	data := make([]byte, 0, size)
	for _, n := range nodes {
		if n.mode == filemode.Regular {
			data = append(data, "100644"...)
		} else {
			data = strconv.AppendUint(data, uint64(n.mode), 8)
		}
		data = append(append(append(append(data, ' '), n.name...), 0), n.hash[:]...)
	}
	return s.put(object{plumbing.TreeObject, data}, verbatim)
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
