package git

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// refTable is the refs of a repository at one moment.
type refTable struct {
	packed   map[string]ID
	loose    map[string]ID // these hide packed refs of the same name
	symbolic map[string]string
	locked   map[string]bool
}

// Refs returns the refs by their full names, read afresh. Symbolic refs are left out.
func (s *Store) Refs() (map[string]ID, error) {
	refs, err := s.allRefs()
	maps.DeleteFunc(refs, func(name string, _ ID) bool { return strings.HasPrefix(name, seenPrefix) })
	return refs, err
}

func (s *Store) allRefs() (map[string]ID, error) {
	t, err := s.readRefs()
	if err != nil {
		return nil, err
	}
	return t.all(), nil
}

func (t *refTable) all() map[string]ID {
	refs := maps.Clone(t.packed)
	maps.Copy(refs, t.loose)
	return refs
}

// readRefs reads the loose refs first: whoever packs a ref removes the loose one last, so none is missed.
func (s *Store) readRefs() (*refTable, error) {
	t := &refTable{loose: map[string]ID{}, symbolic: map[string]string{}, locked: map[string]bool{}}
	if err := s.readLooseRefs(t, "refs"); err != nil {
		return nil, err
	}
	data, err := readOptional(s.path("packed-refs"))
	if err != nil {
		return nil, err
	}
	const typicalLine = 80
	t.packed = make(map[string]ID, len(data)/typicalLine)
	for line := range strings.Lines(string(data)) {
		if line[0] == '#' || line[0] == '^' { // what a tag points at is only a cache
			continue
		}
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if len(id) != 2*hashBytes || name == "" {
			return nil, fmt.Errorf("%s: %w", s.path("packed-refs"), errCorrupt)
		}
		t.packed[name] = ID(id)
	}
	return t, nil
}

func (s *Store) readLooseRefs(t *refTable, dir string) error {
	entries, err := os.ReadDir(s.path(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		name := dir + "/" + entry.Name()
		if entry.IsDir() {
			if err := s.readLooseRefs(t, name); err != nil {
				return err
			}
			continue
		}
		if ref, ok := strings.CutSuffix(name, ".lock"); ok {
			t.locked[ref] = true
		}
		if checkRefName(name) != nil {
			continue
		}
		data, err := os.ReadFile(s.path(name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		value := strings.TrimSpace(string(data))
		if target, ok := strings.CutPrefix(value, "ref: "); ok {
			t.symbolic[name] = target
		} else if h, err := parseID(ID(value)); err != nil || h.IsZero() {
			// Passing over it would show an older value, or no ref at all.
			return fmt.Errorf("%s: %w", s.path(name), errCorrupt)
		} else {
			t.loose[name] = idOf(h)
		}
	}
	return nil
}

func (t *refTable) value(name string) ID {
	if id, ok := t.loose[name]; ok {
		return id
	}
	return t.packed[name]
}

func (t *refTable) setPacked(name string, id ID) {
	if t.packed[name] = id; id == "" {
		delete(t.packed, name)
	}
}

// encode returns the packed-refs file. It does not claim that tags are peeled, so git peels them itself.
func (t *refTable) encode() []byte {
	out := []byte("# pack-refs with: sorted \n")
	for _, name := range slices.Sorted(maps.Keys(t.packed)) {
		out = append(append(append(out, t.packed[name]...), ' '), name...)
		out = append(out, '\n')
	}
	return out
}

// checkNesting refuses updates after which one ref would be a folder of another.
func (t *refTable) checkNesting(updates []RefUpdate) error {
	after := make(map[string]ID, len(updates))
	for _, u := range updates {
		after[u.Name] = u.New
	}
	stands := func(name string) bool {
		if id, ok := after[name]; ok {
			return id != ""
		}
		return t.value(name) != ""
	}
	checked := map[string]bool{}
	for _, names := range []map[string]ID{after, t.loose, t.packed} {
		for name := range names {
			dir := name[:max(strings.LastIndexByte(name, '/'), 0)]
			if checked[dir] || !stands(name) {
				continue
			}
			checked[dir] = true
			for ; strings.Contains(dir, "/"); dir = path.Dir(dir) {
				if stands(dir) && (after[dir] != "" || after[name] != "") {
					return fmt.Errorf("%s and %s cannot both exist; rename or delete one", dir, name)
				}
			}
		}
	}
	return nil
}

// checkRefName applies the rules of git check-ref-format to a full name.
func checkRefName(name string) error {
	if !strings.HasPrefix(name, "refs/") || plumbing.ReferenceName(name).Validate() != nil {
		return fmt.Errorf("%q cannot be the name of a ref", name)
	}
	return nil
}
