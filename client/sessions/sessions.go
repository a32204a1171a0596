// Package sessions owns the agents on this machine. It turns each Event into a
// Verdict, keeps the server told, and decides by itself when the server cannot.
//
// One mutex guards all state. Nothing that can block runs under it: not git, not
// the network. Methods whose comment says "Unlocked" take it themselves, as all
// exported ones do; the rest expect it held.
package sessions

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/link"
	"github.com/brainmod/brainmod/client/replica"
	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	serverPatience = 700 * time.Millisecond
	tickEvery      = 2 * time.Second
	// Bursts of change are gathered for this long before anything is redrawn or reviewed.
	settle = 50 * time.Millisecond
	// In a large team something always changes, so a band is laid out no more often than this.
	redrawEvery = 250 * time.Millisecond
)

// Config is what Sessions work with.
type Config struct {
	Machine   client.Machine
	Dir       string // where sessions are kept across a restart
	Workspace *workspace.Workspace
	// Notes is nil when NotesProblem kept them from opening. Holds work all the same.
	Notes        *replica.Replica
	NotesProblem error
	Now          func() time.Time // wall time, since laptops sleep
	Log          *slog.Logger
	// Patience is how long an edit waits for the server: 700 ms by default.
	Patience time.Duration
}

// Sessions are the agents on this machine, and what it knows of those elsewhere.
type Sessions struct {
	Config
	name    string // the machine's
	life    context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	signingIn sync.Mutex // held across a change of link

	mu      sync.Mutex
	local   map[string]*session // by ID, ended ones included
	remote  map[peerID]*peer
	changed chan struct{} // closed and replaced at each change
	// unreviewed says that touches or waiters changed since review last ran.
	unreviewed bool

	signIn        client.SignIn
	signInProblem error
	link          *link.Link // nil when signed out
	login         string
	hangingUp     int // replaced links that have yet to send their last frames
	restores      int
	welcomed      bool      // this link has been open before
	regrouping    time.Time // until then, teammates may still be on their way back to the server
	inbox         inbox
}

// Open restores the sessions of an earlier daemon and signs in.
func Open(config Config) (*Sessions, error) {
	config.Patience = cmp.Or(config.Patience, serverPatience)
	b := &Sessions{
		Config: config, name: label(config.Machine.Name()),
		local: map[string]*session{}, remote: map[peerID]*peer{}, changed: make(chan struct{}),
	}
	if err := b.load(); err != nil {
		return nil, err
	}
	b.life, b.stop = context.WithCancel(context.Background())
	b.Tick(b.life)
	b.workers.Go(func() {
		for tick := time.Tick(tickEvery); ; {
			select {
			case <-tick:
				b.Tick(b.life)
			case <-b.life.Done():
				return
			}
		}
	})
	for _, follower := range []func(){b.review, b.save, b.fetchInbox} {
		b.workers.Go(func() { b.follow(follower) })
	}
	return b, nil
}

// Close keeps the sessions for the next daemon. The server keeps them too, for a while.
func (b *Sessions) Close() {
	b.mu.Lock()
	b.stop() // under the lock, so that no scan starts once the wait has
	b.mu.Unlock()
	b.workers.Wait()
	b.mu.Lock()
	open := b.link
	for _, s := range b.local {
		s.unsaved = true
	}
	b.mu.Unlock()
	if open != nil {
		open.Close()
	}
	b.save()
}

// Live returns the sessions on this machine that have not ended.
func (b *Sessions) Live() []wire.Session {
	b.mu.Lock()
	defer b.mu.Unlock()
	live := []wire.Session{}
	for s := range b.live() {
		live = append(live, s.Session)
	}
	return live
}

// notify wakes all who wait for a change.
func (b *Sessions) notify() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// await runs done now and after each change, with at least pause between two
// runs, until it returns true or ctx ends. Unlocked, and so is done.
func (b *Sessions) await(ctx context.Context, pause time.Duration, done func() bool) bool {
	for {
		next := time.Now().Add(pause)
		b.mu.Lock()
		changed := b.changed
		b.mu.Unlock()
		if done() {
			return true
		}
		select {
		case <-changed:
			time.Sleep(max(settle, time.Until(next)))
		case <-ctx.Done():
			return false
		}
	}
}

// follow runs work after each change until Close. Unlocked.
func (b *Sessions) follow(work func()) {
	b.await(b.life, settle, func() bool {
		work()
		return false
	})
}
