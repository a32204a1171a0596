package presence

import (
	"context"
	"slices"

	"github.com/brainmod/brainmod/internal/wire"
)

// Feed is the sessions that one socket reports. A session's first report is
// stored at once; later ones and heartbeats wait for the node's next batch.
type Feed struct {
	presence *Presence
	socket   string
	tell     func(wire.Down)

	caller Caller
	leases []*lease
}

// lease is a feed's right to change one session in batches. Each direct write
// names a new writer, so an older batch, from any node, can never undo it.
type lease struct {
	feed       *Feed
	id, writer string
	deadline   int64
	document   []byte // not stored yet
	queued     bool
	void       bool
	doubted    bool // Redis may have lost it, so its next report is stored at once
}

// Feed starts a feed for the named socket. tell must not block or use the feed.
func (p *Presence) Feed(socket string, tell func(wire.Down)) *Feed {
	return &Feed{presence: p, socket: socket, tell: tell}
}

// SetCaller says who is on the socket, at first and whenever their teams may have changed.
func (f *Feed) SetCaller(caller Caller) {
	f.presence.mu.Lock()
	defer f.presence.mu.Unlock()
	caller.feed = f
	f.caller = caller
}

// Caller is who is on the socket.
func (f *Feed) Caller() Caller {
	f.presence.mu.Lock()
	defer f.presence.mu.Unlock()
	return f.caller
}

// Session takes what a session says about itself. With wait, it is stored when this returns.
func (f *Feed) Session(ctx context.Context, session *wire.Session, wait bool) error {
	if err := checkHeartbeat(&session.Heartbeat); err != nil {
		return err
	}
	if _, err := listedTouches(&session.Heartbeat); err != nil {
		return err
	}
	p, caller := f.presence, f.Caller()
	document := encodeDocument(caller, *session)
	if !wait && len(session.Files) == 0 && f.queue(session.ID, document) {
		return nil
	}
	f.drop(session.ID)
	next := &lease{feed: f, id: session.ID, writer: wire.NewID(), deadline: p.deadline()}
	announced, err := p.put(ctx, caller, *session, next.writer)
	if err != nil {
		return err
	}
	if !announced {
		// Redis had it already, but perhaps from a voided batch or a node that then died.
		p.bus.Publish(caller.event(sessionItem(document)))
	}
	f.add(next)
	return nil
}

// Beat is a sign of life from every session. With wait, it is stored when this returns.
func (f *Feed) Beat(ctx context.Context, wait bool) error {
	p := f.presence
	var writes []write
	p.mu.Lock()
	for _, l := range f.leases {
		if wait {
			l.deadline = p.deadline()
			writes = append(writes, write{lease: l, person: f.caller.Person, deadline: l.deadline})
		} else {
			p.enqueue(l)
		}
	}
	p.mu.Unlock()
	return p.store(ctx, writes)
}

// End ends a session. It is no error if Redis has forgotten it already.
func (f *Feed) End(ctx context.Context, id string) error {
	f.drop(id)
	err := f.presence.end(ctx, f.Caller(), id)
	if wire.HasCode(err, wire.CodeNotFound) {
		return nil
	}
	return err
}

// AskAgain has the client send all its sessions and touches again.
func (f *Feed) AskAgain() {
	f.presence.mu.Lock()
	defer f.presence.mu.Unlock()
	f.askAgain()
}

func (f *Feed) askAgain() {
	for _, l := range f.leases {
		l.doubted = true
	}
	f.tell(wire.Down{Resend: true})
}

// Has reports whether the feed keeps this session alive.
func (f *Feed) Has(id string) bool {
	f.presence.mu.Lock()
	defer f.presence.mu.Unlock()
	return f.find(id) != nil
}

func (f *Feed) queue(id string, document []byte) bool {
	f.presence.mu.Lock()
	defer f.presence.mu.Unlock()
	l := f.find(id)
	if l == nil || l.doubted {
		return false
	}
	l.document = document
	f.presence.enqueue(l)
	return true
}

func (f *Feed) add(l *lease) {
	f.presence.mu.Lock()
	defer f.presence.mu.Unlock()
	// Redis allows no more, so some have expired, and a client that never beats would not find out.
	if len(f.leases) >= wire.MaxSessions {
		f.remove(slices.MinFunc(f.leases, func(a, b *lease) int { return int(a.deadline - b.deadline) }))
		f.askAgain()
	}
	f.leases = append(f.leases, l)
}

// drop voids a session's lease, and reports whether there was one.
func (f *Feed) drop(id string) bool {
	f.presence.mu.Lock()
	defer f.presence.mu.Unlock()
	l := f.find(id)
	if l != nil {
		f.remove(l)
	}
	return l != nil
}

// restarted learns that a script had to start a session. If the feed had reported it, Redis lost it.
func (f *Feed) restarted(id string) {
	if f.drop(id) {
		f.AskAgain()
	}
}

func (f *Feed) find(id string) *lease {
	for _, l := range f.leases {
		if l.id == id {
			return l
		}
	}
	return nil
}

func (f *Feed) remove(l *lease) {
	l.void = true
	f.leases = slices.DeleteFunc(f.leases, func(other *lease) bool { return other == l })
}
