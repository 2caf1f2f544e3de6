package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// treeUpdate brings one work tree and its index from one commit to the next.
type treeUpdate struct {
	workTree
	store   *Store
	index   *index
	changes []fileChange
	changed map[string]bool
	hidden  map[string]bool // the changed paths that a sparse checkout leaves out
}

// planUpdate checks that the changes overwrite nobody's work. Each file may be as before or already as after.
func (s *Store) planUpdate(w workTree, changes []fileChange) (*treeUpdate, error) {
	x, err := readIndex(filepath.Join(w.gitDir, "index"))
	if err != nil {
		return nil, err
	}
	u := &treeUpdate{workTree: w, store: s, index: x, changes: changes, changed: map[string]bool{}, hidden: map[string]bool{}}
	folders, written := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		if temp := tempBeside(u.file(c.path)); filepath.IsLocal(c.path) && exists(temp) { // a kill left it
			if err := s.remove(temp); err != nil {
				return nil, err
			}
		}
		u.changed[c.path], written[c.path] = true, written[c.path] || !c.after.absent()
		for dir := path.Dir(c.path); dir != "."; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	if err := u.expandSparseFolders(folders); err != nil {
		return nil, err
	}
	staged := map[string]indexEntry{}
	for _, e := range x.entries {
		if u.changed[e.path] {
			staged[e.path] = e
			continue
		}
		inTheWay := folders[e.path]
		for dir := path.Dir(e.path); dir != "." && dir != "/"; dir = path.Dir(dir) {
			inTheWay = inTheWay || written[dir]
		}
		if inTheWay {
			return nil, u.dirty(e.path)
		}
	}
	inCone, err := u.sparsePatterns()
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		if err := checkPath(c.path); err != nil {
			return nil, err
		}
		if c.before.special() || c.after.special() || !filepath.IsLocal(c.path) {
			return nil, fmt.Errorf("%q is not a plain file on this system; update the branch with git", c.path)
		}
		e, tracked := staged[c.path]
		if e.conflicted() || e.Hash != c.before.hash && e.Hash != c.after.hash {
			return nil, u.dirty(c.path)
		}
		u.hidden[c.path] = (e.skipped() || !tracked && !inCone(c.path)) && !exists(u.file(c.path))
		if u.hidden[c.path] {
			continue
		}
		if err := u.checkFile(c, folders[c.path]); err != nil {
			return nil, err
		}
		if !c.after.absent() && !s.Has(idOf(c.after.hash)) {
			return nil, fmt.Errorf("%s: %w", c.path, ErrMissing)
		}
	}
	return u, nil
}

func (u *treeUpdate) file(name string) string { return filepath.Join(u.root, filepath.FromSlash(name)) }

func (u *treeUpdate) dirty(name string) error {
	return fmt.Errorf("%s has local changes that would be overwritten; commit or undo them first", u.file(name))
}

// expandSparseFolders replaces those of the folders that a sparse index holds as one entry by their files.
func (u *treeUpdate) expandSparseFolders(folders map[string]bool) error {
	var entries []indexEntry
	for _, e := range u.index.entries {
		if e.Mode != filemode.Dir || !folders[strings.TrimSuffix(e.path, "/")] {
			entries = append(entries, e)
			continue
		}
		err := u.store.diff(e.path, hash{}, e.Hash, func(name string, _, n node) error {
			entries = append(entries, indexEntry{indexFields{Mode: n.mode, Hash: n.hash}, flagSkipWorkTree, name})
			return nil
		})
		if err != nil {
			return err
		}
	}
	u.index.entries = entries
	return nil
}

// sparsePatterns returns the test for whether a new file belongs in the work tree.
func (u *treeUpdate) sparsePatterns() (func(string) bool, error) {
	settings, err := loadConfig(u.store.dir, u.gitDir)
	if err != nil || !truthy(settings.get("core", "sparsecheckout")) {
		return func(string) bool { return true }, err
	}
	var patterns []gitignore.Pattern
	for line := range strings.Lines(readText(filepath.Join(u.gitDir, "info", "sparse-checkout"))) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, nil))
		}
	}
	matcher := gitignore.NewMatcher(patterns)
	return func(name string) bool { return matcher.Match(strings.Split(name, "/"), false) }, nil
}

// checkFile refuses unless what is at the path can be replaced with no loss. A folder may be there if it is one in
// either commit.
func (u *treeUpdate) checkFile(c fileChange, isFolder bool) error {
	for dir := path.Dir(c.path); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(u.file(dir)); err == nil && !info.IsDir() {
			if u.changed[dir] {
				return nil
			}
			return u.dirty(dir)
		}
	}
	info, err := os.Lstat(u.file(c.path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir() && isFolder:
		return filepath.WalkDir(u.file(c.path), func(file string, entry fs.DirEntry, err error) error {
			name, _ := filepath.Rel(u.root, file)
			if err == nil && !entry.IsDir() && !c.after.absent() && !u.changed[filepath.ToSlash(name)] {
				return u.dirty(name)
			}
			return err
		})
	}
	if same, err := fileHolds(u.file(c.path), c.before.hash, c.after.hash); same || err != nil {
		return err
	}
	return u.dirty(c.path)
}

// apply writes the files, then the index. Removals go first, since a folder may take the place of a file.
func (u *treeUpdate) apply() error {
	u.index.entries = slices.DeleteFunc(u.index.entries, func(e indexEntry) bool { return u.changed[e.path] })
	u.keepEditsVisible()
	for _, c := range u.changes {
		if c.after.absent() && !u.hidden[c.path] {
			if err := u.remove(c.path); err != nil {
				return err
			}
		}
	}
	folders := map[string]bool{}
	for _, c := range u.changes {
		if c.after.absent() {
			continue
		}
		e := indexEntry{indexFields: indexFields{Mode: c.after.mode, Hash: c.after.hash}, path: c.path}
		if u.hidden[c.path] {
			e.extended = flagSkipWorkTree
		} else if err := u.write(&e); err != nil {
			return err
		} else {
			folders[filepath.Dir(u.file(c.path))] = true
		}
		u.index.entries = append(u.index.entries, e)
	}
	for dir := range folders {
		if err := syncDir(dir); err != nil {
			return err
		}
	}
	data, err := u.index.encode()
	if err != nil {
		return err
	}
	return u.store.replace(filepath.Join(u.gitDir, "index"), data)
}

// keepEditsVisible is for the files that are no older than the index, whose times git distrusts. A newer index would
// make it trust them, and so hide an edit; a size of zero makes it compare their content.
func (u *treeUpdate) keepEditsVisible() {
	for i := range u.index.entries {
		if e := &u.index.entries[i]; int64(e.Modified[0]) >= u.index.written {
			if same, _ := fileHolds(u.file(e.path), e.Hash); !same {
				e.Size = 0
			}
		}
	}
}

func (u *treeUpdate) remove(name string) error {
	if info, err := os.Lstat(u.file(name)); err == nil && !info.IsDir() {
		if err := u.store.remove(u.file(name)); err != nil {
			return err
		}
	}
	removeEmptyParents(u.root, name)
	return nil
}

// tempBeside returns where a file of the work tree is written first: the work tree may be on another file system than
// the Git directory. A fixed name lets a later process clear it away.
func tempBeside(file string) string { return filepath.Join(filepath.Dir(file), ".fineprint-tmp") }

// write checks out an entry, and notes in it how git can recognise the file.
func (u *treeUpdate) write(e *indexEntry) error {
	data, err := u.store.Blob(idOf(e.Hash))
	if err != nil {
		return err
	}
	perm := fs.FileMode(0o666)
	if e.Mode == filemode.Executable {
		perm = 0o777
	}
	file := u.file(e.path)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	temp, err := sharing{}.create(tempBeside(file), perm) // git leaves a work tree to the umask too
	if err == nil {
		err = putInPlace(u.store.disk, temp, data, file)
	}
	if err != nil {
		return err
	}
	return e.noteFile(file)
}
