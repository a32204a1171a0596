package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Process is a server that a test can kill and start again.
type Process struct {
	// Command makes the command for each start.
	Command func() *exec.Cmd
	// Ready reports whether the server answers.
	Ready func() error
	// Dir receives the server's output, in a file named "log".
	Dir string

	running *exec.Cmd
}

// Start runs the server and waits until it answers.
func (p *Process) Start(t testing.TB) {
	t.Helper()
	log, err := os.OpenFile(filepath.Join(p.Dir, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	require.NoError(t, err)
	defer log.Close()
	p.running = p.Command()
	p.running.Stdout, p.running.Stderr = log, log
	dieWithTests(p.running)
	require.NoError(t, p.running.Start())
	Eventually(t, func(t require.TestingT) { require.NoError(t, p.Ready(), p.Log()) })
}

// Log returns all that the server has printed.
func (p *Process) Log() string {
	log, _ := os.ReadFile(filepath.Join(p.Dir, "log"))
	return string(log)
}

// PID is the running server's process id.
func (p *Process) PID() int { return p.running.Process.Pid }

// Signal signals the running server.
func (p *Process) Signal(signal os.Signal) error { return p.running.Process.Signal(signal) }

// Wait waits for the server to exit.
func (p *Process) Wait() error {
	defer func() { p.running = nil }()
	return p.running.Wait()
}

// Kill ends the server and its children with no warning, as kill -9 does.
func (p *Process) Kill() {
	if p.running != nil && p.running.Process != nil {
		kill(p.running.Process.Pid)
		_ = p.Wait() // it reports the kill
	}
}
