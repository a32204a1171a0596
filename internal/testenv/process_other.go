//go:build !linux

package testenv

import "os/exec"

func dieWithTests(*exec.Cmd) {}

// Unprivileged runs a command in dir. Only on Linux does it also give up root.
func Unprivileged(cmd *exec.Cmd, dir string) *exec.Cmd {
	cmd.Dir = dir
	return cmd
}
