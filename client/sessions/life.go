package sessions

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/wire"
)

// A session whose process cannot be watched ends after this long without an event.
const idleLimit = 30 * time.Minute

// Tick does what time alone brings about. It runs by itself every two seconds.
func (b *Sessions) Tick(ctx context.Context) {
	b.SyncSignIn()
	b.mu.Lock()
	live := slices.Collect(b.live())
	b.mu.Unlock()
	for _, s := range live {
		b.mu.Lock()
		agent, idle := s.Process, s.Unwatched && b.Now().Sub(s.LastEvent) >= idleLimit
		b.mu.Unlock()
		if !idle && !agent.Gone() {
			b.refresh(ctx, s)
			continue
		}
		b.endTurn(s, wire.StatusIdle)
		b.mu.Lock()
		b.end(s)
		b.mu.Unlock()
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	now := b.Now()
	for _, p := range b.remote {
		p.forget(now)
	}
	for _, s := range b.local {
		s.age(now)
		b.keepFresh(s)
		b.publish(s)
	}
	b.notify()
}

func (s *session) age(now time.Time) {
	old := func(at time.Time) bool { return now.Sub(at) >= wire.MaxWindow }
	s.forget(now)
	maps.DeleteFunc(s.Told, func(_ string, at time.Time) bool { return old(at) })
	maps.DeleteFunc(s.Allowed, func(_ string, until time.Time) bool { return !until.IsZero() && now.After(until) })
	maps.DeleteFunc(s.Refused, func(_ string, r refusal) bool { return old(r.At) })
	maps.DeleteFunc(s.Waits, func(_ fileKey, w *wait) bool { return old(w.Since) })
}

// end keeps the session's touches, which warn others until they age.
func (b *Sessions) end(s *session) {
	if !s.Ended.IsZero() {
		return
	}
	clear(s.Waits)
	b.publish(s)
	if s.sent != nil {
		b.link.Send(wire.Up{End: s.Public})
	}
	s.Ended, s.unsaved, b.unreviewed = b.Now(), true, true
	b.notify()
}

// refresh reads again the options and repos that a session depends on, so that a
// new branch, `share-files off` or `private on` needs no event to take effect. Unlocked.
func (b *Sessions) refresh(ctx context.Context, s *session) {
	b.mu.Lock()
	machine, dir, lastRoot, hostOptions := b.Machine, s.Dir, s.LastRoot, s.HostOptions
	machine.Server = s.Server
	worktrees := map[string]workspace.Repo{}
	for _, t := range s.Touches {
		if t.File.Shared {
			worktrees[t.File.Repo.Root] = t.File.Repo
		}
	}
	b.mu.Unlock()

	found := surroundings{options: machine.Options(hostOptions)}
	var ok bool
	if found.repo, ok = b.Workspace.Repo(ctx, dir); !ok && lastRoot != "" {
		found.repo, _ = b.Workspace.Repo(ctx, lastRoot)
	}
	for root := range worktrees {
		if repo, ok := b.Workspace.Repo(ctx, root); ok {
			worktrees[root] = repo
		}
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	s.surroundings = found
	for key, t := range s.Touches {
		if repo, ok := worktrees[t.File.Repo.Root]; ok && repo.Private {
			t.File.Shared = false
		}
		if !t.Released && t.Exposure != s.exposure(t.File) {
			s.unsent[key] = true
		}
	}
	for _, problem := range found.options.Problems {
		if s.first(b.Now(), problem) {
			s.notice(problem)
		}
	}
}
