package sessions

import (
	"context"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/link"
	"github.com/brainmod/brainmod/client/options"
	"github.com/brainmod/brainmod/internal/wire"
)

// SyncSignIn follows the credentials file, so that login and logout need not tell the daemon.
func (b *Sessions) SyncSignIn() {
	b.signingIn.Lock()
	defer b.signingIn.Unlock()
	signIn, problem := b.Machine.SignIn()

	b.mu.Lock()
	b.signInProblem = problem
	if signIn == b.signIn || b.life.Err() != nil {
		b.mu.Unlock()
		return
	}
	old := b.link
	for s := range b.live() {
		b.unpublish(s)
	}
	b.signIn, b.link, b.login, b.inbox = signIn, nil, signIn.Login, inbox{}
	b.welcomed = false
	clear(b.remote)
	if old != nil {
		b.hangingUp++
		go b.hangUp(old)
	}
	var api *client.Client
	if signIn.Token != "" {
		api = client.New(signIn.Server, signIn.Token)
		b.connect(api)
	}
	b.notify()
	b.mu.Unlock()

	if b.Notes != nil {
		b.Notes.Use(api)
	}
}

// hangUp may have to wait for a server that is gone. Unlocked.
func (b *Sessions) hangUp(old *link.Link) {
	old.Close()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.hangingUp--
	b.notify()
}

func (b *Sessions) connect(api *client.Client) {
	var opened *link.Link
	// A link that is being replaced may still speak.
	ifCurrent := func(act func()) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.link == opened {
			act()
			b.notify()
		}
	}
	opened = link.Open(api, link.Handler{
		Restore: func(login string) {
			ifCurrent(func() {
				b.login, b.inbox.outdated = login, true
				b.restore()
				b.pokeNotes()
			})
		},
		Receive: func(items []wire.Down) { ifCurrent(func() { b.receive(items) }) },
		Changed: func() { ifCurrent(func() { b.unreviewed = true }) },
	}, b.Now)
	b.link = opened
}

// standing is how far a session is protected. With no session, it is the machine's.
func (b *Sessions) standing(s *session) (wire.LinkState, string) {
	switch {
	case b.signInProblem != nil:
		return wire.LinkRefused, b.signInProblem.Error()
	case b.link == nil:
		return wire.LinkLocal, ""
	case s != nil && !b.linked(s):
		_, mismatch := b.signIn.For(s.options.Server)
		return wire.LinkRefused, mismatch.Error()
	case s != nil && s.refusal != "":
		return wire.LinkRefused, s.refusal
	}
	status := b.link.Status()
	return status.State, status.Problem
}

// sayTrouble tells a person who has no band, once each time, that teammates are out of sight.
func (b *Sessions) sayTrouble(s *session) {
	if !s.NoBand && s.options.Band != options.Off {
		return
	}
	state, problem := b.standing(s)
	switch {
	case problem != "" && s.warned != state:
		s.warned = state
		s.notice(map[wire.LinkState]string{wire.LinkOffline: "Offline", wire.LinkRefused: "Unprotected"}[state] +
			": " + problem + ". Edits go on, but teammates' new changes cannot hold them.")
	case problem == "" && s.warned != "" && state != wire.LinkConnecting:
		s.warned = ""
		if state == wire.LinkOnline {
			s.notice("Back online: teammates' changes hold edits again.")
		}
	}
}

// Standing is how the machine stands with the server. Unless ctx ends, it waits until
// the first try is over, and until an earlier sign-in's sessions have been withdrawn.
func (b *Sessions) Standing(ctx context.Context) (state wire.LinkState, problem string) {
	b.SyncSignIn()
	b.await(ctx, settle, func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		state, problem = b.standing(nil)
		return state != wire.LinkConnecting && b.hangingUp == 0
	})
	return state, problem
}
