package daemon

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

func sharedTemp() string { return os.TempDir() }

// privateFolder relies on a user's profile being closed to other users.
func privateFolder(path string) error { return os.MkdirAll(path, 0o700) }

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
}
