package workspace

import (
	"io/fs"
	"syscall"
	"time"
)

// changedAt also moves on a rename or a copy that keeps the modification time.
func changedAt(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}
