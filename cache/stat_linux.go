package cache

import (
	"io/fs"
	"os"
	"syscall"
	"time"
)

// changeTime is the one timestamp that no program can set.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}

func signatureOf(info fs.FileInfo) signature {
	st := info.Sys().(*syscall.Stat_t)
	return signature{size: uint64(st.Size), modified: uint64(st.Mtim.Nano()), changed: uint64(st.Ctim.Nano()), inode: st.Ino}
}

// ownedByUs counts root as one of us: it can change any file anyway, and it builds container images.
func ownedByUs(info fs.FileInfo) bool {
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return owner == os.Geteuid() || owner == 0
}

func othersCanWrite(info fs.FileInfo) bool { return info.Mode()&0o022 != 0 }
