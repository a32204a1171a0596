// Package process finds the agent behind a hook or a command, and tells when it is gone.
package process

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/shirou/gopsutil/v4/process"
)

const (
	maxDepth = 32
	// Start times derive from the boot time, which two daemons may read a little differently.
	startSlackMillis = 5000
)

// ID names a process even after its pid is used again. The zero ID is an unknown process.
type ID struct {
	PID     int32
	Started int64
}

// Is reports whether both are known, and the same.
func (id ID) Is(other ID) bool {
	return id.PID != 0 && id.PID == other.PID && max(id.Started-other.Started, other.Started-id.Started) < startSlackMillis
}

// Gone reports whether a known process has exited.
func (id ID) Gone() bool {
	if id.PID == 0 {
		return false
	}
	p := &process.Process{Pid: id.PID}
	now, ok := identify(p)
	if !ok {
		exists, err := process.PidExists(id.PID)
		return err == nil && !exists
	}
	states, _ := p.Status()
	return !now.Is(id) || slices.Contains(states, process.Zombie)
}

// Agent returns pid or its nearest ancestor that is not a shell or a wrapper, which live for one hook.
func Agent(pid int) ID {
	wrappers := []string{"sh", "bash", "dash", "zsh", "ksh", "ash", "fish", "nu", "csh", "tcsh", "busybox", "cmd", "powershell", "pwsh", "env", "timeout"}
	for p := range ancestry(pid) {
		program, _ := p.Exe()
		if !slices.Contains(wrappers, strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")) {
			id, _ := identify(p)
			return id
		}
	}
	return ID{}
}

// Ancestors returns pid and those above it, nearest first.
func Ancestors(pid int) (found []ID) {
	for p := range ancestry(pid) {
		id, _ := identify(p)
		found = append(found, id)
	}
	return found
}

// ancestry stops below the first process, which adopts orphans and is nobody's agent.
func ancestry(pid int) iter.Seq[*process.Process] {
	return func(yield func(*process.Process) bool) {
		for next, depth := int32(pid), 0; next > 1 && depth < maxDepth; depth++ {
			p := &process.Process{Pid: next}
			if !yield(p) {
				return
			}
			next, _ = p.Ppid()
		}
	}
}

var fixBootTime = sync.OnceFunc(func() { process.EnableBootTimeCache(true) })

func identify(p *process.Process) (ID, bool) {
	fixBootTime() // or a change of the clock would make every process look new
	started, err := p.CreateTime()
	if err != nil {
		return ID{}, false
	}
	return ID{PID: p.Pid, Started: started}, true
}

// Self is this process.
func Self() ID {
	id, _ := identify(&process.Process{Pid: int32(os.Getpid())})
	return id
}

// Kill ends a known process, unless its pid has passed to another.
func (id ID) Kill() error {
	if id.PID == 0 || id.Gone() {
		return nil
	}
	return (&process.Process{Pid: id.PID}).Kill()
}
