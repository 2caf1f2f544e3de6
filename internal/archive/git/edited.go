package git

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// Edited returns the paths of the files under dir whose content in the work tree is not that of the commit which is
// checked out. A file that is only on one side, as in a sparse checkout, is not among them.
func (c *Checkout) Edited(dir string) ([]string, error) {
	head, err := c.Head()
	if err != nil || head == "" {
		return nil, err
	}
	commit, err := c.Store.Commit(head)
	if err != nil {
		return nil, err
	}
	if !exists(filepath.Join(c.Root, dir)) { // a partial clone may lack its tree too
		return nil, nil
	}
	top, found, err := c.Store.Lookup(commit.Tree, dir)
	if !found || !top.Dir {
		return nil, err
	}
	var edited []string
	err = c.Store.Walk(top.ID, func(name string, e Entry) error {
		if e.Special {
			return nil
		}
		name = dir + "/" + name
		same, err := fileHolds(filepath.Join(c.Root, filepath.FromSlash(name)), hashOf(e.ID))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if !same {
			edited = append(edited, name)
		}
		return err
	})
	return edited, err
}

// fileHolds reports whether a file of the work tree is a plain one with the content of one of the blobs.
func fileHolds(file string, blobs ...hash) (bool, error) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return false, err
	}
	among := func(data []byte) bool { return slices.Contains(blobs, plumbing.ComputeHash(plumbing.BlobObject, data)) }
	// Git may have checked the file out with CRLF.
	return among(data) || among(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))), nil
}
