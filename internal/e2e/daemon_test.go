package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/daemon"
	"github.com/brainmod/brainmod/internal/testenv"
)

func (m *machine) state() string { return filepath.Join(m.Dir, "brainmod") }

// daemon waits until the machine has one daemon, which is the process that works in its folder.
func (m *machine) daemon() *process.Process {
	m.t.Helper()
	folder := daemon.Folder(client.MachineAt(m.state()))
	var found []*process.Process
	testenv.Eventually(m.t, func(t require.TestingT) {
		all, err := process.Processes()
		require.NoError(t, err)
		found = slices.DeleteFunc(all, func(p *process.Process) bool {
			dir, _ := p.Cwd()
			return dir != folder
		})
		require.Len(t, found, 1)
	})
	return found[0]
}

func networkSockets(t *testing.T, p *process.Process) []net.ConnectionStat {
	sockets, err := net.ConnectionsPid("inet", p.Pid)
	require.NoError(t, err)
	return sockets
}
