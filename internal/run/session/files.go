package session

import (
	"os"
	"path/filepath"
)

// WriteBelow writes a file at a slash-separated path, which cannot lead out of dir.
func WriteBelow(dir, path string, data []byte) error {
	local, err := filepath.Localize(path)
	if err != nil {
		return &os.PathError{Op: "write", Path: path, Err: err}
	}
	file := filepath.Join(dir, local)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o644)
}
