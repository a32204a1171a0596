package daemon_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/daemon"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

type home struct {
	t   *testing.T
	dir string
}

func newHome(t *testing.T, name string) home {
	h := home{t, filepath.Join(t.TempDir(), name)}
	t.Cleanup(func() { h.run(testenv.Binary(t), "daemon", "stop") })
	return h
}

func (h home) run(binary string, args ...string) string {
	command := exec.Command(binary, args...)
	command.Env = append(os.Environ(), "BRAINMOD_HOME="+h.dir, "BRAINMOD_TOKEN=", "BRAINMOD_CREDENTIALS=", "GIT_DIR=/nowhere")
	command.Dir = h.t.TempDir()
	output, err := command.CombinedOutput()
	assert.NoError(h.t, err, "%s", output)
	return string(output)
}

func (h home) starts() int {
	log, _ := os.ReadFile(daemon.LogPath(client.MachineAt(h.dir)))
	return strings.Count(string(log), "msg=started")
}

func TestManyCallersStartOneDaemon(t *testing.T) {
	t.Parallel()
	h, binary := newHome(t, "home"), testenv.Binary(t)
	var callers sync.WaitGroup
	for range 6 {
		callers.Go(func() { h.run(binary, "daemon", "start") })
	}
	callers.Wait()
	assert.Equal(t, 1, h.starts())

	info, err := os.Stat(daemon.Folder(client.MachineAt(h.dir)))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())
}

func TestALongHomeGetsAShortSocket(t *testing.T) {
	t.Parallel()
	h := newHome(t, strings.Repeat("long", 40))
	assert.NotContains(t, h.run(testenv.Binary(t), "daemon", "start", "--json"), "longlong")
}

// rebuilt is a copy of the binary that seems to have been built later.
func rebuilt(t *testing.T, later time.Duration) string {
	program, err := os.ReadFile(testenv.Binary(t))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), filepath.Base(testenv.Binary(t)))
	require.NoError(t, os.WriteFile(path, program, 0o700))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(later)))
	// A file that another test's fork briefly holds open for writing cannot be run.
	testenv.Eventually(t, func(t require.TestingT) { require.NoError(t, exec.Command(path, "version").Run()) })
	return path
}

func TestADaemonFollowsItsReplacedExecutableUnasked(t *testing.T) {
	t.Parallel()
	installed := rebuilt(t, time.Hour)
	h := newHome(t, "home")
	h.run(installed, "daemon", "start")
	require.NoError(t, os.Rename(rebuilt(t, 2*time.Hour), installed))
	testenv.Eventually(t, func(t require.TestingT) { require.Equal(t, 2, h.starts()) })
}

func TestStopKillsAHungDaemon(t *testing.T) {
	t.Parallel()
	h := newHome(t, "home")
	h.run(testenv.Binary(t), "daemon", "start")
	background := daemon.NewClient(client.MachineAt(h.dir))
	var status struct{ Daemon wire.DaemonStatus }
	require.NoError(t, json.Unmarshal([]byte(h.run(testenv.Binary(t), "status", "--json")), &status))
	require.NoError(t, (&process.Process{Pid: int32(status.Daemon.PID)}).Suspend())
	h.run(testenv.Binary(t), "daemon", "stop")
	testenv.Eventually(t, func(t require.TestingT) { require.False(t, background.Running()) })
}

func TestADaemonGivesWayOnlyToANewerBuild(t *testing.T) {
	t.Parallel()
	h, older := newHome(t, "home"), testenv.Binary(t)
	newer := rebuilt(t, time.Hour)

	h.run(older, "daemon", "start")
	h.run(newer, "daemon", "start")
	assert.Equal(t, 2, h.starts())
	h.run(older, "daemon", "start")
	h.run(newer, "daemon", "start")
	assert.Equal(t, 2, h.starts())
}

func TestBrokenNotesDoNotStopTheHold(t *testing.T) {
	t.Parallel()
	machine := client.MachineAt(t.TempDir())
	require.NoError(t, os.MkdirAll(daemon.Folder(machine), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(daemon.Folder(machine), "notes.db"), []byte(strings.Repeat("not a database", 100)), 0o600))
	stopped := make(chan error)
	go func() { stopped <- daemon.Run(t.Context(), machine, testenv.Log(t)) }()
	background := daemon.NewClient(machine)
	testenv.Eventually(t, func(t require.TestingT) { require.True(t, background.Running()) })

	event := wire.Event{Kind: wire.EventStart, Agent: "claude", Host: "first", Dir: t.TempDir(), Tool: "Edit", Paths: []string{"a"}}
	verdict, err := background.Send(t.Context(), event)
	require.NoError(t, err)
	assert.Contains(t, strings.Join(verdict.Notices, ""), "notes are unavailable")
	event.Kind = wire.EventTool
	_, err = background.Send(t.Context(), event)
	require.NoError(t, err)
	event.Host = "second"
	verdict, err = background.Send(t.Context(), event)
	require.NoError(t, err)
	assert.Contains(t, verdict.Deny, "file busy")

	require.NoError(t, background.Stop(t.Context()))
	require.NoError(t, <-stopped)
}
