package git

import (
	"os"
	"syscall"
	"time"
)

// noteFile fills in all that git compares to tell, without reading it, that a file is as it was checked out.
func (e *indexFields) noteFile(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	split := func(t time.Time) [2]uint32 { return [2]uint32{uint32(t.Unix()), uint32(t.Nanosecond())} }
	created := time.Unix(0, info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())
	e.Changed, e.Modified, e.Size = split(created), split(info.ModTime()), uint32(info.Size())
	return nil
}
