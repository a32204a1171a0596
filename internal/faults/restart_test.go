package faults

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestARollingRestartDropsNoSessionFromAnyBand(t *testing.T) {
	t.Parallel()
	stores := testenv.Production(t)
	people := signUp(t, stores, 12)
	nodes := []*node{startNode(t, stores)}
	makeTeam(t, nodes[0], people)
	nodes = append(nodes, startNode(t, stores), startNode(t, stores))
	url := balance(t, nodes)
	machines := []*machine{startMachine(t, url, people[0]), startMachine(t, url, people[1])}
	var watchers []*watcher
	for i := range size(18, 100) {
		watchers = append(watchers, watch(t, client.New(url, people[2+i%10].token)))
	}
	others := len(watchers) + len(machines) - 1
	// Each row of a pane names its person.
	rows := func(t require.TestingT, m *machine) int {
		_, online, _ := strings.Cut(m.pane(t), "\nOnline\n")
		return strings.Count(online, "person")
	}
	settled := func(t require.TestingT) {
		allSee(watchers, others)(t)
		for _, m := range machines {
			m.online(t)
			require.Equal(t, others, rows(t, m), m.pane(t))
		}
	}
	testenv.Eventually(t, settled)

	var edits atomic.Int64
	stopLoad := background(t, len(watchers), func(ctx context.Context, i int) {
		edit := int(edits.Add(1))
		watchers[i].say(fmt.Sprint("tool", edit))
		watchers[i].link.Claim(ctx, wire.Claim{Session: watchers[i].id, Repo: repoKey, Files: []string{fileHash(edit % 50)}}) //nolint:errcheck // it is only load
		time.Sleep(size(100*time.Millisecond, time.Second))
	})
	stopLooking := background(t, len(machines), func(ctx context.Context, i int) {
		if seen := rows(t, machines[i]); ctx.Err() == nil {
			assert.Equal(t, others, seen, "a daemon's band")
		}
		time.Sleep(20 * time.Millisecond)
	})
	for range size(1, 3) {
		for i, n := range nodes {
			require.NoError(t, n.Signal([]os.Signal{syscall.SIGTERM, os.Interrupt}[i%2]))
			require.NoError(t, n.Wait())
			n.Start(t)
			timed(t, "all back", settled)
		}
	}
	stopLooking()
	stopLoad()

	for _, w := range watchers {
		connects, dropped := w.history()
		assert.Empty(t, dropped)
		assert.Greater(t, connects, 1, "the restart never reached this client")
	}
	t.Logf("%d sessions, %d claims", others+1, edits.Load())
}

func TestEveryClientGetsBackInAfterAllReconnectAtOnce(t *testing.T) {
	t.Parallel()
	const teamSize, socketsEach = 5, 4
	stores := testenv.Production(t)
	people := signUp(t, stores, size(200, 5000)/socketsEach)
	n := startNode(t, stores, "BRAINMOD_LIMIT_REQUESTS=240", "BRAINMOD_LIMIT_ADDRESS=1000")
	for team := range slices.Chunk(people, teamSize) {
		makeTeam(t, n, team)
	}
	var watchers []*watcher
	for _, p := range people {
		for range socketsEach {
			watchers = append(watchers, watch(t, p.at(n)))
		}
	}
	whole := func(t require.TestingT) {
		require.EqualValues(t, len(watchers), n.metric(t, "brainmod_sockets"))
		allSee(watchers, teamSize*socketsEach-1)(t)
	}
	timed(t, fmt.Sprint(len(watchers), " clients in"), whole)

	n.Kill()
	n.Start(t)
	timed(t, fmt.Sprint(len(watchers), " clients back in"), whole)
	t.Logf("that took the node %.1f s of CPU, and it holds %.0f MB", n.metric(t, "process_cpu_seconds_total"), n.metric(t, "process_resident_memory_bytes")/1e6)
}

func TestADrainingNodeSaysSoAndFinishesItsRequests(t *testing.T) {
	t.Parallel()
	stores := testenv.Embedded(t)
	owner := signUp(t, stores, 1)[0]
	n := startNode(t, stores, "BRAINMOD_DRAIN=3s")
	const body = `{"name": "late"}`
	conn := dial(t, n)
	fmt.Fprintf(conn, "POST /v1/teams HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", owner.token, len(body))
	require.NoError(t, n.ready()) // by now the connection before it has been accepted

	require.NoError(t, n.Signal(syscall.SIGTERM))
	testenv.Eventually(t, func(t require.TestingT) { require.ErrorContains(t, n.ready(), "shutting down") })
	testenv.Eventually(t, func(t require.TestingT) { require.Error(t, testenv.Listening(n.address)()) })
	fmt.Fprint(conn, body)
	assert.Equal(t, http.StatusOK, status(t, conn))
	require.NoError(t, n.Wait())
}
