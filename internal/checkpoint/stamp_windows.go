package checkpoint

import (
	"os"
	"syscall"
)

func stampOf(path string) stamp {
	f, err := os.Open(path)
	if err != nil {
		return stamp{}
	}
	defer f.Close()
	var s syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(f.Fd()), &s) != nil {
		return stamp{}
	}
	index, size := uint64(s.FileIndexHigh)<<32|uint64(s.FileIndexLow), int64(s.FileSizeHigh)<<32|int64(s.FileSizeLow)
	return stamp{uint64(s.VolumeSerialNumber), index, size, s.LastWriteTime.Nanoseconds(), s.LastWriteTime.Nanoseconds()}
}
