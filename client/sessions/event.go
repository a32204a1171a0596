package sessions

import (
	"cmp"
	"context"
	"path/filepath"
	"sync"

	"github.com/brainmod/brainmod/client/process"
	"github.com/brainmod/brainmod/client/repobrain"
	"github.com/brainmod/brainmod/internal/wire"
)

// Handle decides what an agent may do, and what it and its person are told.
func (b *Sessions) Handle(ctx context.Context, e wire.Event) (wire.Verdict, error) {
	if e.Agent == "" || e.Host == "" && !e.Mod || !filepath.IsAbs(e.Dir) && e.Kind != wire.EventEnd {
		return wire.Verdict{}, wire.Invalid("an event needs agent, host and an absolute dir")
	}
	// A caller that gives up must not leave a claim half made.
	ctx = context.WithoutCancel(ctx)
	b.SyncSignIn()
	s := b.attend(e)
	if s == nil {
		return wire.Verdict{}, nil
	}
	b.refresh(ctx, s)

	var verdict wire.Verdict
	switch e.Kind {
	case wire.EventStart:
		b.greet(s)
		b.recall(s, "")
	case wire.EventPrompt:
		b.endTurn(s, wire.StatusThinking)
		b.greet(s)
		var recalling sync.WaitGroup // both may have to wait, and the prompt waits for both
		recalling.Go(func() { b.recall(s, e.Prompt) })
		verdict.Context = b.takeMessages(ctx, s)
		recalling.Wait()
	case wire.EventTurn:
		b.setStatus(s, wire.StatusThinking)
	case wire.EventTool:
		verdict = b.beforeTool(ctx, s, e)
	case wire.EventAnswer:
		verdict = b.answer(ctx, s, e)
	case wire.EventAsking:
		b.asking(s, e)
	case wire.EventRunning:
		b.setStatus(s, label(e.Tool))
	case wire.EventNote:
		verdict = b.saveNote(ctx, s, e)
	case wire.EventDone:
		b.afterTool(ctx, s, e)
	case wire.EventIdle:
		b.endTurn(s, wire.StatusIdle)
	case wire.EventCompact, wire.EventSwitch:
		b.loseContext(s, e)
	case wire.EventEnd:
		b.endTurn(s, wire.StatusIdle)
	default:
		return verdict, wire.Invalid("there is no event of kind %q", e.Kind)
	}
	return b.conclude(s, e, verdict), nil
}

// attend returns the event's session, started if need be, or nil if the event is to be ignored. Unlocked.
func (b *Sessions) attend(e wire.Event) *session {
	agent := process.Agent(e.PID)
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.find(e, agent)
	switch {
	case s == nil && e.Kind == wire.EventEnd, s != nil && s.Mod && !e.Mod:
		return nil
	case s == nil:
		s = b.start(e, agent)
	}
	if s.Host != e.Host || s.Mod != e.Mod {
		s.Host, s.Mod, s.Switching, s.unsaved = e.Host, e.Mod, false, true
	}
	if agent.PID != 0 && !agent.Is(s.Process) { // resumed in a new process
		s.Process, s.unsaved = agent, true
	}
	s.LastEvent, s.Headless, s.HostOptions, s.Server = b.Now(), e.Headless, e.Options, e.Server
	s.NoBand = e.NoBand || e.Headless || !e.Mod
	if e.Tool == "" && e.Kind != wire.EventEnd && e.Kind != wire.EventNote { // a tool may run in a subagent's folder
		s.Dir = e.Dir
	}
	return s
}

// find matches by the host's id, except that a mod is its process, whatever id the host has just changed to.
func (b *Sessions) find(e wire.Event, agent process.ID) *session {
	var byHost, switching *session
	for s := range b.live() {
		same := s.Process.Is(agent)
		switch {
		case s.Agent != e.Agent:
		case same && s.Mod:
			return s
		case s.Host == e.Host && (!s.Mod || agent.PID == 0):
			byHost = s
		case same && s.Switching:
			switching = s
		}
	}
	return cmp.Or(byHost, switching)
}

func (b *Sessions) start(e wire.Event, agent process.ID) *session {
	s := newSession()
	s.ID = wire.NewID()
	s.Public, s.Dir, s.Process, s.unsaved = s.ID, e.Dir, agent, true
	s.Machine, s.Agent, s.Status = b.name, label(e.Agent), wire.StatusIdle
	// Codex and Cursor may run every session in one long-lived process.
	s.Unwatched = agent.PID == 0 || e.Agent == "codex" || e.Agent == "cursor"
	for other := range b.live() {
		if other.Process.Is(agent) {
			s.Unwatched, other.Unwatched = true, true
		}
	}
	b.local[s.ID] = s
	return s
}

// greet gives the summary of the repo's brain, once. Unlocked.
func (b *Sessions) greet(s *session) {
	b.mu.Lock()
	root := s.repo.Root
	key := "summary " + root
	greeted := root == "" || s.Given[key]
	s.Given[key] = true
	b.mu.Unlock()
	if greeted {
		return
	}
	if summary := repobrain.Summary(root, b.Now()); summary != "" {
		b.mu.Lock()
		defer b.mu.Unlock()
		s.notice(summary)
		s.inform(summary)
	}
}

// Unlocked.
func (b *Sessions) setStatus(s *session, status string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s.setStatus(status)
}

// Unlocked.
func (b *Sessions) loseContext(s *session, e wire.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	clear(s.Given)
	s.Switching, s.unsaved = e.Kind == wire.EventSwitch && !e.Mod, true
}

// conclude publishes what the event changed, and adds what the host can pass on now. Unlocked.
func (b *Sessions) conclude(s *session, e wire.Event, verdict wire.Verdict) wire.Verdict {
	b.mu.Lock()
	defer b.mu.Unlock()
	verdict.Session = s.ID
	if e.Kind == wire.EventEnd {
		b.end(s)
		return verdict
	}
	b.publish(s)
	b.notify()
	b.sayTrouble(s)
	b.announce(s)
	passes := verdict.Deny == "" && verdict.Question == nil
	switch e.Kind {
	case wire.EventStart, wire.EventPrompt, wire.EventDone, wire.EventTool, wire.EventAnswer, wire.EventIdle, wire.EventNote:
		verdict.Notices = take(&s.Notices)
	}
	switch {
	case e.Kind == wire.EventStart, e.Kind == wire.EventPrompt, e.Kind == wire.EventDone && !e.Failed, e.Kind == wire.EventTool && e.Early && passes:
		verdict.Context = append(take(&s.Context), verdict.Context...)
	}
	s.unsaved = s.unsaved || len(verdict.Notices)+len(verdict.Context) > 0
	return verdict
}
