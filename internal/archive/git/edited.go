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
	head, err := c.head()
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
		same, err := fileHolds(filepath.Join(c.Root, filepath.FromSlash(name)), plumbing.NewHash(string(e.ID)))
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

// head returns the commit that is checked out, or "" on a branch that has none yet.
func (c *Checkout) head() (ID, error) {
	branch := headBranch(c.ownDir)
	if branch == "" {
		return ID(readText(filepath.Join(c.ownDir, "HEAD"))), nil
	}
	refs, err := c.Store.Refs()
	return refs[branchPrefix+branch], err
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
	among := func(content []byte) bool { return slices.Contains(blobs, object{plumbing.BlobObject, content}.hash()) }
	// Git may have checked the file out with CRLF.
	return among(data) || among(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))), nil
}
