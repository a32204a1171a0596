package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

const hookRounds = 200

// hook is the cost of brainmod on a developer's machine.
type hook struct {
	VersionMS float64 `json:"version_ms"`
	HookMS    float64 `json:"hook_ms"`
	// The daemon, signed in, with one idle session.
	IdleCPU float64 `json:"idle_daemon_cpu"`
	IdleMiB float64 `json:"idle_daemon_mib"`
}

// timeHook runs the whole `brainmod hook claude` process before the edit of a new file, turn about with `brainmod version`.
func timeHook(s *scope, b brainmod, p *person, idle time.Duration) (h hook) {
	s.nested(func(s *scope) {
		s.Logf("hook")
		_, addresses := b.start(s, 1)
		server, home, checkout := "http://"+addresses[0], s.TempDir(), s.TempDir()
		env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "BRAINMOD_HOME=" + home, "BRAINMOD_SERVER=" + server, "BRAINMOD_TOKEN=" + p.token}
		command := func(input []byte, program string, args ...string) *exec.Cmd {
			command := exec.Command(program, args...)
			command.Dir, command.Env, command.Stdin = checkout, env, bytes.NewReader(input)
			return command
		}
		timed := func(input []byte, program string, args ...string) time.Duration {
			pause(s, 5*time.Millisecond)
			started := time.Now()
			if output, err := command(input, program, args...).CombinedOutput(); err != nil {
				s.Fatalf("%s %v: %v\n%s", program, args, err, output)
			}
			return time.Since(started)
		}
		send := func(event string, file int) time.Duration {
			input, err := json.Marshal(map[string]any{
				"session_id": "loadgen", "hook_event_name": event, "cwd": checkout, "permission_mode": "default", "tool_use_id": fmt.Sprint("call", file),
				"tool_name": "Write", "tool_input": map[string]string{"file_path": filepath.Join(checkout, fmt.Sprint("file", file, ".go"))},
			})
			s.check(err)
			return timed(input, b.program, "hook", "claude")
		}
		git := testenv.Program(s, "git")
		timed(nil, git, "init", "--quiet")
		timed(nil, git, "remote", "add", "origin", "https://github.com/acme/api")
		s.Cleanup(func() { _ = command(nil, b.program, "daemon", "stop").Run() })
		others := running(b.program)
		timed(nil, b.program, "daemon", "start")
		daemon := slices.DeleteFunc(running(b.program), func(pid int) bool { return slices.Contains(others, pid) })
		if len(daemon) != 1 {
			s.Fatalf("starting the daemon left %d new processes", len(daemon))
		}
		send("SessionStart", 0)
		pause(s, promptly)

		var versions, hooks []time.Duration
		for file := range hookRounds {
			versions = append(versions, timed(nil, b.program, "version"))
			hooks = append(hooks, send("PreToolUse", file))
			send("PostToolUse", file)
		}
		send("Stop", 0)
		sessions, err := client.New(server, p.token).Sessions(s.ctx)
		s.check(err)
		if len(sessions) != 1 || len(sessions[0].Files) != wire.HeartbeatFiles {
			s.Fatalf("the hook's claims did not reach the server, which has %+v", sessions)
		}

		pause(s, promptly)
		before := cpuTime(s, daemon...)
		pause(s, idle)
		h = hook{millis(median(versions)), millis(median(hooks)), 100 * float64(cpuTime(s, daemon...)-before) / float64(idle), residentKiB(s, daemon...) / 1024}
	})
	return h
}

// running lists the processes of a program.
func running(program string) (pids []int) {
	wanted, _ := os.Stat(program)
	paths, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, path := range paths {
		if found, err := os.Stat(path); err == nil && os.SameFile(found, wanted) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}
