package live

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/presence"
)

// maxSockets is the most that one person may open on one node: one for each session they may have.
const maxSockets = wire.MaxSessions

// closeGrace is how long a client has to acknowledge a close.
const closeGrace = time.Second

// socket is one client's connection. It has one goroutine, which reads.
type socket struct {
	hub       *Hub
	name      string
	person    *person
	token     string
	limited   bool // to one team, so it gets nothing addressed to its person
	feed      *presence.Feed
	conn      *websocket.Conn
	transport transport

	// Times on the machine's clock, in Unix seconds. writingSince is 0 between writes.
	heardAt, writingSince atomic.Int64
	greeted, closed       atomic.Bool
	// What the patrol should make up for.
	needsRoster, needsResend atomic.Bool

	writing sync.Mutex

	checking   sync.Mutex
	generation atomic.Uint64
	checkAt    atomic.Int64 // on the injected clock
	unchecked  atomic.Bool  // the last check failed

	// Under the hub's mu.
	teams   []string
	queue   []*item
	queued  int // bytes
	dirty   bool
	goodbye websocket.CloseError
}

// Accept upgrades an admitted request and returns at once, which frees the
// request's buffers and stack. After an error nothing has been written.
func (h *Hub) Accept(w http.ResponseWriter, r *http.Request, actor auth.Actor) error {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return wire.Errorf(http.StatusBadRequest, wire.CodeInvalid, "this route is a WebSocket; if you sent one, a proxy dropped the Upgrade header")
	}
	caller, err := h.config.Presence.Caller(r.Context(), actor)
	if err != nil {
		return err
	}
	if err := h.hasRoom(actor.Person); err != nil {
		return err
	}
	s := &socket{hub: h, name: wire.NewID(), token: actor.Token, limited: actor.Team != ""}
	s.feed = h.config.Presence.Feed(s.name, s.tell)
	s.feed.SetCaller(caller)
	s.heardAt.Store(time.Now().Unix())
	if s.conn, err = s.transport.accept(w, r); err != nil {
		return nil //nolint:nilerr // the library has answered
	}
	s.conn.SetReadLimit(wire.MaxFrame)
	if !h.add(actor.Person, s) {
		s.conn.CloseNow() //nolint:errcheck // the client will try again
	}
	return nil
}

func (h *Hub) hasRoom(id string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.refusal(id)
}

func (h *Hub) refusal(id string) error {
	if h.stopped {
		return wire.Errorf(http.StatusServiceUnavailable, wire.CodeUnavailable, "the server is restarting")
	}
	if p := h.people[id]; p != nil && len(p.sockets) >= maxSockets {
		full := wire.Errorf(http.StatusTooManyRequests, wire.CodeRateLimited, "the limit is %d open sockets for one person", maxSockets)
		full.RetryAfter = int(wire.HeartbeatEvery.Seconds())
		return full
	}
	return nil
}

// add starts reading a socket, unless the room for it went during the upgrade.
func (h *Hub) add(id string, s *socket) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.refusal(id) != nil {
		return false
	}
	if h.people[id] == nil {
		h.people[id] = &person{budget: rate.NewLimiter(budgetPerSecond, budgetBurst)}
	}
	s.person = h.people[id]
	s.person.sockets = append(s.person.sockets, s)
	h.sockets++
	h.running.Add(1)
	go s.read()
	return true
}

// close takes the socket out of service at once, and says goodbye in the background.
func (s *socket) close(code websocket.StatusCode, reason string) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.closeLocked(code, reason)
}

// noGoodbye is the close code for a client that would not read one.
const noGoodbye = websocket.StatusAbnormalClosure

func (s *socket) closeLocked(code websocket.StatusCode, reason string) {
	if s.closed.Swap(true) {
		return
	}
	h := s.hub
	h.subscribe(s, nil)
	s.person.sockets = without(s.person.sockets, s)
	h.sockets--
	s.queue = nil
	s.goodbye = websocket.CloseError{Code: code, Reason: reason}
	// The deadline wakes the reader, which does the rest.
	now := time.Now()
	_ = s.transport.conn.SetReadDeadline(now)
	_ = s.transport.conn.SetWriteDeadline(now.Add(closeGrace))
}

// hangUp is the reader's last act.
func (s *socket) hangUp() {
	s.hub.mu.Lock()
	s.closeLocked(noGoodbye, "")
	goodbye := s.goodbye
	s.hub.mu.Unlock()
	if goodbye.Code != noGoodbye {
		s.writing.Lock()
		defer s.writing.Unlock()
		_ = s.transport.conn.SetDeadline(time.Now().Add(closeGrace))
		_ = s.conn.Close(goodbye.Code, goodbye.Reason)
	}
	_ = s.conn.CloseNow()
}

// dropLocked gives up on a client that does not read.
func (s *socket) dropLocked() {
	if !s.closed.Load() {
		s.hub.dropped.Add(1)
		s.closeLocked(noGoodbye, "")
	}
}
