package testenv

import (
	"os"
	"os/exec"
	"syscall"
)

func attributes(cmd *exec.Cmd) *syscall.SysProcAttr {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	return cmd.SysProcAttr
}

// dieWithTests keeps a crashed test run from leaving servers behind.
func dieWithTests(cmd *exec.Cmd) { attributes(cmd).Pdeathsig = syscall.SIGKILL }

// Unprivileged makes a command that refuses root run as nobody, and gives it dir.
func Unprivileged(cmd *exec.Cmd, dir string) *exec.Cmd {
	const nobody = 65534
	cmd.Dir = dir
	if os.Geteuid() == 0 {
		cmd.Err = os.Chown(dir, nobody, nobody)
		attributes(cmd).Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}
