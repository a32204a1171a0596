//go:build !windows

package daemon

import (
	"fmt"
	"os"
	"syscall"
)

// sharedTemp ignores TMPDIR, on which the processes of one user may disagree.
func sharedTemp() string { return "/tmp" }

func privateFolder(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(owner.Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder of yours; remove it, or set BRAINMOD_HOME", path)
	}
	if info.Mode().Perm() != 0o700 {
		return os.Chmod(path, 0o700)
	}
	return nil
}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
