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

	"github.com/go-git/go-git/v5/plumbing"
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
	for _, c := range u.changes {
		if c.after.absent() && !u.hidden[c.path] {
			if err := u.store.durably("work-tree file", func() error { return u.remove(c.path) }); err != nil {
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
		} else if err := u.store.durably("work-tree file", func() error { return u.write(&e) }); err != nil {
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
	return u.store.replace("index", filepath.Join(u.gitDir, "index"), data)
}

func (u *treeUpdate) remove(name string) error {
	if info, err := os.Lstat(u.file(name)); err == nil && !info.IsDir() {
		if err := os.Remove(u.file(name)); err != nil {
			return err
		}
	}
	removeEmptyParents(u.root, name)
	return nil
}

// write checks out an entry, and notes the file's size and time in it. Git fills in the rest when it next looks.
func (u *treeUpdate) write(e *indexEntry) error {
	data, err := u.store.readAs(plumbing.BlobObject, e.Hash)
	if err != nil {
		return err
	}
	perm := fs.FileMode(0o666)
	if e.Mode == filemode.Executable {
		perm = 0o777
	}
	file := u.file(e.path)
	// The work tree may be on another file system than the Git directory. A fixed name lets a retry clear it away.
	temp := filepath.Join(filepath.Dir(file), ".fineprint-tmp")
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), removeOptional(temp)); err != nil {
		return err
	}
	if err := replaceFile(temp, file, data, perm); err != nil {
		return err
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	e.Size, e.Modified = uint32(info.Size()), [2]uint32{uint32(info.ModTime().Unix()), uint32(info.ModTime().Nanosecond())}
	return nil
}
