package testserver

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

// Socket is a client of /v1/live that records what it is sent.
type Socket struct {
	Conn *websocket.Conn

	t    testing.TB
	done chan struct{}

	mu      sync.Mutex
	seq     uint64
	waiting map[uint64]chan wire.Reply
	items   []wire.Down
	failure error
}

// Upgrade opens a bare connection, which nothing reads. A refusal is a *wire.Error.
func (p Person) Upgrade(t testing.TB) (*websocket.Conn, error) {
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + p.Token}}}
	conn, response, err := websocket.Dial(t.Context(), p.Server+"/v1/live", options) //nolint:bodyclose // the library does
	if err != nil && response != nil {
		return nil, p.Refusal(response)
	} else if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return conn, nil
}

// Dial opens a socket and says nothing.
func (p Person) Dial(t testing.TB) *Socket {
	t.Helper()
	conn, err := p.Upgrade(t)
	require.NoError(t, err)
	s := &Socket{Conn: conn, t: t, done: make(chan struct{}), waiting: map[uint64]chan wire.Reply{}}
	go s.read()
	return s
}

// Connect opens a socket, says hello and has its roster.
func (p Person) Connect(t testing.TB) *Socket {
	t.Helper()
	s := p.Dial(t)
	s.Must(wire.Up{Hello: &wire.Hello{Protocol: wire.Protocol}})
	return s
}

func (s *Socket) read() {
	defer close(s.done)
	for {
		var items []wire.Down
		err := wsjson.Read(context.Background(), s.Conn, &items)
		s.mu.Lock()
		s.failure = err
		s.items = append(s.items, items...)
		for _, item := range items {
			if item.Reply != nil && s.waiting[item.Reply.Seq] != nil {
				s.waiting[item.Reply.Seq] <- *item.Reply
				delete(s.waiting, item.Reply.Seq)
			}
		}
		s.mu.Unlock()
		if err != nil {
			return
		}
	}
}

// Send sends a frame and waits for nothing.
func (s *Socket) Send(up wire.Up) {
	s.t.Helper()
	frame, err := json.Marshal(up)
	require.NoError(s.t, err)
	require.NoError(s.t, s.Conn.Write(s.t.Context(), websocket.MessageText, frame))
}

// Ask sends a frame and waits for its reply. Any goroutine may call it.
func (s *Socket) Ask(up wire.Up) (wire.Reply, error) {
	replied := make(chan wire.Reply, 1)
	s.mu.Lock()
	s.seq++
	up.Seq = s.seq
	s.waiting[up.Seq] = replied
	s.mu.Unlock()

	ctx, cancel := context.WithTimeout(s.t.Context(), testenv.Patience)
	defer cancel()
	if err := wsjson.Write(ctx, s.Conn, up); err != nil {
		return wire.Reply{}, err
	}
	select {
	case reply := <-replied:
		replied <- reply
	case <-s.done:
	case <-ctx.Done():
	}
	if len(replied) == 0 {
		return wire.Reply{}, fmt.Errorf("no reply to frame %d", up.Seq)
	}
	reply := <-replied
	if reply.Error != nil {
		return reply, reply.Error
	}
	return reply, nil
}

// Must is Ask for a frame that should succeed.
func (s *Socket) Must(up wire.Up) wire.Reply {
	s.t.Helper()
	reply, err := s.Ask(up)
	require.NoError(s.t, err)
	return reply
}

// Items returns those received so far that match.
func (s *Socket) Items(match func(wire.Down) bool) []wire.Down {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.items), func(item wire.Down) bool { return !match(item) })
}

// Await waits for an item that matches, and returns the first.
func (s *Socket) Await(match func(wire.Down) bool) wire.Down {
	s.t.Helper()
	testenv.Eventually(s.t, func(t require.TestingT) { require.NotEmpty(t, s.Items(match)) })
	return s.Items(match)[0]
}

// Seen is a session as a client has been told of it.
type Seen struct {
	Status string
	Files  []string // hashes, sorted
}

// Roster replays what was received, and returns the sessions by "login/id".
func (s *Socket) Roster() map[string]Seen {
	statuses, files := map[string]string{}, map[string]map[string]bool{}
	touch := func(name string, touches []wire.Touch) {
		if files[name] == nil {
			files[name] = map[string]bool{}
		}
		for _, touch := range touches {
			if files[name][touch.Hash] = true; touch.Released {
				delete(files[name], touch.Hash)
			}
		}
	}
	for _, item := range s.Items(func(wire.Down) bool { return true }) {
		var sessions []wire.Session
		switch {
		case item.Roster != nil:
			clear(statuses)
			clear(files)
			sessions = item.Roster.Sessions
		case item.Session != nil:
			sessions = []wire.Session{*item.Session}
		case item.Touches != nil:
			touch(item.Touches.Login+"/"+item.Touches.Session, item.Touches.Files)
		case item.Gone != nil:
			delete(statuses, item.Gone.Login+"/"+item.Gone.Session)
			delete(files, item.Gone.Login+"/"+item.Gone.Session)
		}
		for _, session := range sessions {
			statuses[session.Login+"/"+session.ID] = session.Status
			touch(session.Login+"/"+session.ID, session.Files)
		}
	}
	roster := map[string]Seen{}
	for name, status := range statuses {
		roster[name] = Seen{Status: status, Files: slices.Sorted(maps.Keys(files[name]))}
	}
	return roster
}

// Sees waits until the roster is exactly this, leaving aside the named sessions.
func (s *Socket) Sees(want map[string]Seen, aside ...string) {
	s.t.Helper()
	testenv.Eventually(s.t, func(t require.TestingT) {
		roster := s.Roster()
		maps.DeleteFunc(roster, func(name string, _ Seen) bool { return slices.Contains(aside, name) })
		require.Equal(t, want, roster)
	})
}

// Closed waits for the server to close the socket, and returns its code, or -1 if it gave none.
func (s *Socket) Closed() websocket.StatusCode {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), testenv.Patience)
	defer cancel()
	select {
	case <-s.done:
	case <-ctx.Done():
		s.t.Fatal("the socket is still open")
	}
	return websocket.CloseStatus(s.failure)
}
