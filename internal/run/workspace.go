package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/source"
)

// Workspace is the configuration in a work tree, as it is before it is committed. Editing it needs no ledger.
type Workspace struct {
	Root   string
	Config *source.Config
}

// OpenWorkspace reads the configuration of the archive around dir.
func OpenWorkspace(env session.Env, dir string) (*Workspace, error) {
	checkout, err := git.Discover(dir, env.Store)
	if err != nil {
		return nil, session.ExplainNoArchive(err, dir)
	}
	files, err := source.ReadDir(checkout.Root)
	return &Workspace{checkout.Root, source.Load(files)}, errors.Join(err, checkout.Store.Close())
}

// Save writes a new source's file.
func (w *Workspace) Save(added *Added) error {
	created, err := create(w.Root, added.File, []byte(added.TOML))
	if err == nil && !created {
		return fmt.Errorf("%s exists already; choose another name with --id", added.File)
	}
	return err
}

// create writes a file unless it exists.
func create(root, path string, data []byte) (bool, error) {
	if _, err := os.Lstat(filepath.Join(root, path)); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	return true, session.WriteBelow(root, path, data)
}
