package home

import (
	"fmt"
	"io/fs"
	"os"
	"slices"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/source"
)

// SourceFiles returns the archive's configuration: from origin's default branch, or at a local home from the work
// tree. What a sparse checkout leaves out of that is not removed, and comes from the default branch.
func (h *Home) SourceFiles(view View) ([]source.File, error) {
	if h.IsRemote() {
		return h.committedFiles(view, func(string) bool { return true })
	}
	files, err := source.ReadDir(h.Checkout.Root)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 { // another branch is checked out, such as the ledger
		return h.committedFiles(view, func(string) bool { return true })
	}
	hidden, err := h.Checkout.Sparse()
	if err != nil || hidden == nil {
		return files, err
	}
	present := map[string]bool{}
	for _, file := range files {
		present[file.Path] = true
	}
	more, err := h.committedFiles(view, func(path string) bool { return hidden(path) && !present[path] })
	return slices.Concat(files, more), err
}

func (h *Home) committedFiles(view View, wanted func(path string) bool) ([]source.File, error) {
	var files []source.File
	add := func(path string, e git.Entry) (err error) {
		if !source.IsFile(path) || !wanted(path) {
			return nil
		}
		file := source.File{Path: path}
		if e.Special {
			file.Err = source.ErrNotRegular
		} else {
			file.Data, err = h.Store.Blob(e.ID)
		}
		files = append(files, file)
		return err
	}
	top, err := h.Store.Tree(view.Main.Tree)
	for _, e := range top {
		switch {
		case err != nil:
		case e.Dir && e.Name == source.Dir:
			err = h.Store.Walk(e.ID, func(path string, e git.Entry) error { return add(source.Dir+"/"+path, e) })
		case !e.Dir:
			err = add(e.Name, e)
		}
	}
	return files, err
}

// File returns a file that the configuration names, from where the configuration comes.
func (h *Home) File(view View, path string) ([]byte, error) {
	if !h.IsRemote() {
		root, err := os.OpenRoot(h.Checkout.Root)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		return root.ReadFile(path)
	}
	entry, found, err := h.Store.Lookup(view.Main.Tree, path)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return h.Store.Blob(entry.ID)
}
