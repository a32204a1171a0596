package sessions

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/brainmod/brainmod/client/band"
	"github.com/brainmod/brainmod/internal/wire"
)

// ViewQuery asks what a host should draw.
type ViewQuery struct {
	Session string // brainmod's id or the host's
	Columns int
	Pane    bool
	Since   string // wait, until ctx ends, for a view other than this version
	Peek    bool   // leave the notices for the hooks
}

// View returns the band of a session.
func (b *Sessions) View(ctx context.Context, query ViewQuery) (view wire.View, err error) {
	b.await(ctx, redrawEvery, func() bool {
		var state band.State
		var repo string
		if state, repo, view.Notices, err = b.state(query); err != nil {
			return true
		}
		view.Band, view.Pane = band.Band(state, query.Columns), nil
		if query.Pane {
			if b.Notes != nil {
				state.MyNotes, state.TeamNotes = b.Notes.Recent(repo, paneNotes)
			}
			view.Pane = band.Pane(state, query.Columns)
		}
		drawn, _ := json.Marshal([][]wire.Line{view.Band, view.Pane}) // only strings
		view.Version = fmt.Sprintf("%.8x", sha256.Sum256(drawn))
		return view.Version != query.Since || len(view.Notices) > 0
	})
	return view, err
}

// Unlocked.
func (b *Sessions) state(query ViewQuery) (state band.State, repo string, notices []string, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var s *session
	for candidate := range b.live() {
		if candidate.ID == query.Session || candidate.Host == query.Session {
			s = candidate
		}
	}
	if s == nil {
		return state, "", nil, wire.NotFound("there is no such session")
	}
	state = band.State{Mode: s.options.Band, Repo: s.repo.Name, Unread: len(s.Messages), Now: b.Now()}
	state.Link, state.Problem = b.standing(s)
	if b.linked(s) {
		state.Unread += len(b.inbox.waiting)
	}
	for _, p := range b.others(s) {
		state.Others = append(state.Others, b.row(s, p))
	}
	if !query.Peek {
		notices = take(&s.Notices)
		s.unsaved = s.unsaved || len(notices) > 0
	}
	return state, s.repo.Key, notices, nil
}

func (b *Sessions) row(s *session, p *peer) band.Row {
	return band.Row{
		ID: p.ID, Login: p.Login, Machine: p.Machine, Agent: p.Agent,
		Repo: p.Repo.Name, Branch: p.Repo.Branch, Status: p.Status, Path: p.Path,
		Mine: p.Login == "" || p.Login == b.login, Here: p.Repo.Key != "" && p.Repo.Key == s.repo.Key,
		Holds: b.countHolds(p, s.options.Window), Awaits: paths(b.awaitedBy(s, p)), Blocks: paths(b.heldBy(s, p)),
	}
}

// holdCount is a peer's number of holds, kept until the next change so that all the bands here share one count.
type holdCount struct {
	until  chan struct{}
	window time.Duration
	files  int
}

func (b *Sessions) countHolds(p *peer, window time.Duration) int {
	if p.counted.until != b.changed || p.counted.window != window {
		p.counted = holdCount{until: b.changed, window: window}
		now := b.Now()
		for _, t := range p.Touches {
			if t.within(window, now) && !t.Noticed {
				p.counted.files++
			}
		}
	}
	return p.counted.files
}
