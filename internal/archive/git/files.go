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

	"github.com/gofrs/flock"
)

// Our own files in a Git directory. They lie outside objects/, where git gc would sweep them away.
const (
	tempDir     = "git/tmp"
	ownPacks    = "git/packs" // a file for each pack that we wrote
	guardFile   = "git/guard"
	tokenFile   = "git/token"
	advanceFile = "git/advance"
)

// Disk is the two calls by which a Store changes what others see in a repository. Everything else is written aside.
type Disk interface {
	Rename(from, to string) error
	Remove(path string) error
}

type systemDisk struct{}

func (systemDisk) Rename(from, to string) error { return os.Rename(from, to) }
func (systemDisk) Remove(path string) error     { return os.Remove(path) }

// sharing is core.sharedRepository: the permissions that each new file gets, besides or in place of the umask's.
type sharing struct {
	perm  fs.FileMode
	exact bool
}

// share gives a file or folder that we have just made the repository's permissions.
func (h sharing) share(path string) error {
	if h.perm == 0 {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	perm := h.perm
	if !h.exact {
		perm |= info.Mode().Perm()
	}
	if info.IsDir() { // whoever may read it may enter it, and what is made in it belongs to its group
		perm |= perm&0o444>>2 | fs.ModeSetgid
	}
	return os.Chmod(path, perm)
}

func (h sharing) makeDir(dir string) error {
	if exists(dir) {
		return nil
	}
	err := h.makeDir(filepath.Dir(dir))
	if err == nil {
		err = os.Mkdir(dir, 0o777)
	}
	if err == nil {
		err = h.share(dir)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// create makes a file that does not exist yet.
func (h sharing) create(path string, perm fs.FileMode) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil, err
	}
	if err := h.share(path); err != nil {
		return nil, errors.Join(err, f.Close(), os.Remove(path))
	}
	return f, nil
}

// writeNew is create for a small file that a power cut may leave empty.
func (h sharing) writeNew(path, text string) error {
	f, err := h.create(path, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Close()); err != nil {
		os.Remove(path)
	}
	return err
}

func (s *Store) tempFile() (*os.File, error) {
	if err := s.sharing.makeDir(s.path(tempDir)); err != nil {
		return nil, err
	}
	return s.sharing.create(s.path(tempDir+"/"+rand.Text()), 0o666)
}

// ReadFile returns the trimmed content of a small file of the caller's own in the Git directory, or "".
func (s *Store) ReadFile(name string) string { return readText(s.path(name)) }

// WriteFile durably gives such a file a line as its content.
func (s *Store) WriteFile(name, line string) error {
	if err := s.sharing.makeDir(filepath.Dir(s.path(name))); err != nil {
		return err
	}
	return s.replace(s.path(name), []byte(line+"\n"))
}

// LockFile returns a lock of the operating system, not yet taken, on such a file.
func (s *Store) LockFile(name string) (*flock.Flock, error) {
	path := s.path(name)
	err := s.sharing.makeDir(filepath.Dir(path))
	if err == nil && !exists(path) {
		err = s.sharing.writeNew(path, "")
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return flock.New(path), nil
}

// replace durably gives a file in the Git directory new content, all at once.
func (s *Store) replace(path string, data []byte) error {
	temp, err := s.tempFile()
	if err != nil {
		return err
	}
	if err := putInPlace(s.disk, temp, data, path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

// putInPlace writes data to a new file, syncs it and renames it to path.
func putInPlace(disk Disk, temp *os.File, data []byte, path string) error {
	_, err := temp.Write(data)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = disk.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = disk.Remove(temp.Name())
	}
	return err
}

// remove removes a file if it is there.
func (s *Store) remove(path string) error {
	if err := s.disk.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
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
