package git

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// Our own files in a Git directory. They lie outside objects/, where git gc would sweep them away.
const (
	tempDir   = "git/tmp"
	ownPacks  = "git/packs" // an empty file for each pack that we wrote
	guardFile = "git/guard"
	tokenFile = "git/token"
)

// aborted is the error of a Checkpoint.
type aborted struct{ error }

func (a aborted) Unwrap() error { return a.error }

// durably runs a write between its two checkpoints.
func (s *Store) durably(step string, write func() error) error {
	if disk, ok := s.options.Disk.(interface{ At(string) error }); ok && s.options.Checkpoint == nil {
		s.options.Checkpoint = disk.At
	}
	if s.options.Checkpoint == nil {
		return write()
	}
	if err := s.options.Checkpoint("before " + step); err != nil {
		return aborted{err}
	}
	if err := write(); err != nil {
		return err
	}
	if err := s.options.Checkpoint("after " + step); err != nil {
		return aborted{err}
	}
	return nil
}

func (s *Store) tempName() (string, error) {
	dir := s.path(tempDir)
	return filepath.Join(dir, rand.Text()), os.MkdirAll(dir, 0o777)
}

func (s *Store) tempFile() (*os.File, error) {
	name, err := s.tempName()
	if err != nil {
		return nil, err
	}
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
}

func discardFile(f *os.File) {
	f.Close()
	os.Remove(f.Name())
}

// replace durably gives a file in the Git directory new content, all at once.
func (s *Store) replace(step, path string, data []byte) error {
	return s.durably(step, func() error {
		temp, err := s.tempName()
		if err != nil {
			return err
		}
		if err := replaceFile(temp, path, data, 0o666); err != nil {
			return err
		}
		return syncDir(filepath.Dir(path))
	})
}

// replaceFile writes data to temp, syncs it and renames it to path.
func replaceFile(temp, path string, data []byte, perm fs.FileMode) error {
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		os.Remove(temp)
	}
	return err
}

// syncDir makes the names in a folder durable. Windows has no such call, and some file systems refuse it.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

// removeEmptyParents removes the folders of a slash-separated name under root, from the inside out, while they are empty.
func removeEmptyParents(root, name string) {
	for dir := filepath.Dir(filepath.FromSlash(name)); dir != "."; dir = filepath.Dir(dir) {
		if syscall.Rmdir(filepath.Join(root, dir)) != nil {
			return
		}
	}
}

// readOptional reads a file whose absence means the same as its being empty.
func readOptional(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// removeOptional removes a file if it is there.
func removeOptional(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// readText returns a small file's trimmed content, or "" if it cannot be read.
func readText(path string) string {
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(string(data))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// resolve interprets a path that Git wrote, relative to dir.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
