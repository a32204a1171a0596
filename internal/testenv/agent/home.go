// Package agent runs the real Claude Code and Codex in tests. Each is a private
// copy: an empty environment, a home of its own, a dummy key, and a scripted
// model on loopback.
package agent

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
)

const dummyKey = "dummy-key-0123456789"

// Home is one person's home folder, and the whole environment of what runs in it.
type Home struct {
	Dir string
	// Bin is first on the PATH, before the system's folders.
	Bin string
	// Env may be appended to; a later entry wins.
	Env []string

	t testing.TB
}

// NewHome returns an empty home. Its proxy refuses every request for a host beyond loopback.
func NewHome(t testing.TB) *Home {
	t.Helper()
	dir, err := os.MkdirTemp("", "home") // t.TempDir is too long for a socket's path
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	dir, err = filepath.EvalSymlinks(dir)
	require.NoError(t, err)

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "tests stay on loopback", http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)

	h := &Home{Dir: dir, Bin: filepath.Join(dir, "bin"), t: t}
	require.NoError(t, os.Mkdir(h.Bin, 0o700))
	h.Env = []string{
		"HOME=" + dir, "PATH=" + h.Bin + ":/usr/bin:/bin", "TERM=xterm-256color", "LANG=C.UTF-8", "SHELL=/bin/bash",
		"HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL, "NO_PROXY=127.0.0.1,localhost",
		"CLAUDE_CONFIG_DIR=" + h.ClaudeDir(), "CLAUDE_CODE_TMPDIR=" + dir, "CODEX_HOME=" + h.CodexDir(),
		"ANTHROPIC_API_KEY=" + dummyKey, "ANTHROPIC_BASE_URL=" + proxy.URL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		"CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false", // a suggestion would use up a step of the script
	}
	h.Link(testenv.Program(t, "git"))
	return h
}

// ClaudeDir holds Claude Code's settings.
func (h *Home) ClaudeDir() string { return filepath.Join(h.Dir, ".claude") }

// CodexDir holds Codex's settings.
func (h *Home) CodexDir() string { return filepath.Join(h.Dir, ".codex") }

// Link puts a program on the home's PATH, and returns its path there.
func (h *Home) Link(program string) string {
	h.t.Helper()
	link := filepath.Join(h.Bin, filepath.Base(program))
	if err := os.Symlink(program, link); !errors.Is(err, os.ErrExist) {
		require.NoError(h.t, err)
	}
	return link
}

// Command prepares a program to run in dir with the home's environment.
func (h *Home) Command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, slices.Clone(h.Env)
	return cmd
}

// Run runs a program that must succeed, and returns its standard output, trimmed.
func (h *Home) Run(dir, program string, args ...string) string {
	h.t.Helper()
	cmd := h.Command(dir, program, args...)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	require.NoError(h.t, err, "%s %q: %s%s", program, args, output, &complaints)
	return strings.TrimSpace(string(output))
}

// Process is a running agent. It is killed when the test ends.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output transcript
	exited chan struct{}
}

func start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.output
	}
	cmd.Stderr, cmd.WaitDelay = &p.output, time.Second
	require.NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Wait reports the exit code
		close(p.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have exited
		<-p.exited
	})
	return p
}

// Output is all that the agent has printed so far.
func (p *Process) Output() string { return p.output.String() }

// Wait waits for the agent to exit, and returns its exit code.
func (p *Process) Wait() int {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), testenv.Patience)
	defer cancel()
	select {
	case <-p.exited:
	case <-ctx.Done():
		require.FailNow(p.t, "the agent did not exit", p.Output())
	}
	return p.cmd.ProcessState.ExitCode()
}

// Finish waits for the agent to succeed, and returns what it printed.
func (p *Process) Finish() string {
	p.t.Helper()
	require.Zero(p.t, p.Wait(), p.Output())
	return p.Output()
}

// transcript is a buffer that one goroutine may read while another writes.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
