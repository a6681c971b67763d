//go:build unix

package checkpoint

import "golang.org/x/sys/unix"

// stampOf includes the inode's change time, which cp -p and touch cannot set back.
func stampOf(path string) stamp {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil {
		return stamp{}
	}
	return stamp{uint64(s.Dev), s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano()}
}
