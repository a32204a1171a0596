package faults

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

func dial(t *testing.T, n *node) net.Conn {
	conn, err := net.Dial("tcp", n.address)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(testenv.Patience)))
	return conn
}

func status(t *testing.T, conn net.Conn) int {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func (p person) sockets(n *node) testserver.Person { return testserver.Person{Client: p.at(n)} }

func TestAClientThatStopsReadingIsDroppedAndSlowsNoOne(t *testing.T) {
	t.Parallel()
	stores := testenv.Production(t)
	people := signUp(t, stores, 6)
	n := startNode(t, stores)
	makeTeam(t, n, people)
	reader := people[0].sockets(n).Connect(t)
	stalled, err := people[1].sockets(n).Upgrade(t)
	require.NoError(t, err)
	require.NoError(t, wsjson.Write(t.Context(), stalled, wire.Up{Hello: &wire.Hello{Protocol: wire.Protocol}}))

	touches := wire.Touches{Session: "busy"}
	for i := range 500 {
		touches.Files = append(touches.Files, wire.Touch{Repo: repoKey, Hash: fileHash(i), Path: strings.Repeat("a", wire.MaxPath)})
	}
	// Each round reaches the reader while the stalled client's backlog grows.
	var slowest time.Duration
	for round := 0; n.metric(t, "brainmod_sockets_dropped_total") == 0; round++ {
		require.Less(t, round, 200, "100 MB are waiting for one client")
		writer, marker := people[2+round%4].sockets(n).Connect(t), fmt.Sprint("round", round)
		began := time.Now()
		writer.Must(wire.Up{Touches: &touches})
		writer.Must(wire.Up{Session: &wire.Session{ID: marker}})
		reader.Await(func(item wire.Down) bool { return item.Session != nil && item.Session.ID == marker })
		slowest = max(slowest, time.Since(began))
		require.NoError(t, writer.Conn.CloseNow())
	}
	reader.Must(wire.Up{})
	assert.EqualValues(t, 1, n.metric(t, "brainmod_sockets_dropped_total"))
	t.Logf("the slowest half megabyte reached the other reader in %s", slowest)
}

func TestSlowAndOversizedRequestsAreRefused(t *testing.T) {
	t.Parallel()
	stores := testenv.Embedded(t)
	owner := signUp(t, stores, 1)[0]
	n := startNode(t, stores)
	post := "POST /v1/teams HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer " + owner.token + "\r\n"
	began := time.Now()
	slow := []net.Conn{dial(t, n), dial(t, n)} // the first says nothing at all
	fmt.Fprint(slow[1], post+"X-Slow: ")
	if *long {
		slow = append(slow, dial(t, n))
		fmt.Fprint(slow[2], "POST /oauth/device HTTP/1.1\r\nHost: x\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 8000\r\n\r\n")
	}
	for _, conn := range slow[1:] {
		go func() {
			for err := error(nil); err == nil; time.Sleep(200 * time.Millisecond) {
				_, err = conn.Write([]byte("a"))
			}
		}()
	}

	for want, head := range map[int]string{
		http.StatusRequestHeaderFieldsTooLarge: post + "X-Endless: ",
		http.StatusRequestEntityTooLarge:       post + "Content-Length: 1000000000000\r\n\r\n",
	} {
		conn := dial(t, n)
		go func() {
			filler := []byte(strings.Repeat("a", 1<<14))
			for _, err := conn.Write([]byte(head)); err == nil; {
				_, err = conn.Write(filler)
			}
		}()
		assert.Equal(t, want, status(t, conn))
	}

	socket := owner.sockets(n).Connect(t)
	socket.Conn.Write(t.Context(), websocket.MessageText, make([]byte, wire.MaxFrame+100)) //nolint:errcheck // the server may hang up first
	assert.Equal(t, websocket.StatusMessageTooBig, socket.Closed())

	for _, conn := range slow {
		_, err := io.Copy(io.Discard, conn)
		require.NotErrorIs(t, err, os.ErrDeadlineExceeded, "the server is still waiting")
		t.Logf("a slow client was cut off after %s", time.Since(began).Round(time.Second))
	}
	require.NoError(t, n.ready())
}

func TestAFloodOfConnectionsIsBoundedAndLocksNoOneOut(t *testing.T) {
	t.Parallel()
	limit := size(100, 4096)
	stores := testenv.Embedded(t)
	owner := signUp(t, stores, 1)[0]
	n := startNode(t, stores, fmt.Sprint("BRAINMOD_MAX_CONNECTIONS=", limit))
	socket := owner.sockets(n).Connect(t)

	unfinished := "GET /healthz HTTP/1.1\r\nX-Filler: " + strings.Repeat("a", 15_000)
	for range 3 * limit {
		fmt.Fprint(dial(t, n), unfinished)
	}
	_, err := owner.at(n).Me(t.Context())
	require.NoError(t, err)
	socket.Must(wire.Up{})
	owner.sockets(n).Connect(t)

	assert.NotZero(t, n.metric(t, "brainmod_connections_displaced_total"))
	assert.LessOrEqual(t, n.metric(t, "brainmod_connections"), float64(limit))
	assert.Less(t, n.metric(t, "process_open_fds"), float64(limit+50))
	t.Logf("after %d connections the node holds %.0f MB", 3*limit, n.metric(t, "process_resident_memory_bytes")/1e6)
}
