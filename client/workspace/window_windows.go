package workspace

import (
	"os/exec"
	"syscall"
)

// hideWindow stops the child of a daemon that has no console from opening one on screen.
func hideWindow(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{HideWindow: true}
}
