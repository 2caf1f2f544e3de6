package git

import (
	"path"
	"path/filepath"
)

// Sparse returns what tells whether a sparse checkout leaves a slash-separated path out of the work tree. It is nil
// for a full checkout.
func (c *Checkout) Sparse() (func(file string) bool, error) {
	if !exists(filepath.Join(c.ownDir, "info", "sparse-checkout")) {
		return nil, nil
	}
	x, err := readIndex(filepath.Join(c.ownDir, "index"))
	if err != nil {
		return nil, err
	}
	skipped := map[string]bool{}
	for _, e := range x.entries {
		if e.skipped() {
			skipped[path.Clean(e.path)] = true // a sparse index has entries for whole folders
		}
	}
	return func(file string) bool {
		for file != "." && !skipped[file] {
			file = path.Dir(file)
		}
		return file != "."
	}, nil
}
