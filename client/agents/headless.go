package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// headless reports that nobody watches this run. Only Claude Code tells its
// hooks so; for the others it is read from the agent's command line.
func (a Agent) headless() bool {
	if a == Claude {
		if attended, err := strconv.ParseBool(os.Getenv("CLAUDE_CODE_SESSION_ATTENDED")); err == nil {
			return !attended
		}
		return strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk-")
	}
	if ci, _ := strconv.ParseBool(os.Getenv("CI")); ci {
		return true
	}
	signs := []string{"-p", "--prompt", "--print"}
	if a == Codex {
		signs = []string{"exec", "e", "review"}
	}
	return slices.ContainsFunc(a.commandLine(), func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(signs, name)
	})
}

// commandLine gives the arguments of the agent, which is the hook's parent or, past a shell, its grandparent.
func (a Agent) commandLine() []string {
	ancestor := &process.Process{Pid: int32(os.Getppid())}
	for range 2 {
		args, _ := ancestor.CmdlineSlice()
		isAgent := slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(strings.ToLower(filepath.Base(arg)), string(a))
		})
		if isAgent {
			return args
		}
		parent, err := ancestor.Ppid()
		if err != nil {
			break
		}
		ancestor = &process.Process{Pid: parent}
	}
	return nil
}
