package testenv

import (
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// kill ends a process that a test started, and its children. Postgres's children
// lead process groups of their own, so no group would reach them.
func kill(pid int) {
	parent, err := process.NewProcess(int32(pid))
	if err != nil {
		return
	}
	_ = parent.Suspend() // so that it starts no more
	children, _ := parent.Children()
	for _, p := range append(children, parent) {
		_ = p.Kill() // it may have exited
	}
	// Postgres refuses to start while a child of the last one holds its shared memory.
	for _, child := range children {
		for {
			status, err := child.Status()
			if err != nil || slices.Contains(status, process.Zombie) {
				break
			}
			time.Sleep(time.Millisecond)
		}
	}
}
