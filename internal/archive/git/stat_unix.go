//go:build unix

package git

import "golang.org/x/sys/unix"

// noteFile fills in all that git compares to tell, without reading it, that a file is as it was checked out.
func (e *indexFields) noteFile(path string) error {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	e.Changed = [2]uint32{uint32(stat.Ctim.Sec), uint32(stat.Ctim.Nsec)}
	e.Modified = [2]uint32{uint32(stat.Mtim.Sec), uint32(stat.Mtim.Nsec)}
	e.Device, e.Inode, e.User, e.Group, e.Size = uint32(stat.Dev), uint32(stat.Ino), stat.Uid, stat.Gid, uint32(stat.Size)
	return err
}
