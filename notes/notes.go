// Package notes owns notes on the server: who may read and change them, their
// life cycle, search, and the feed from which machines keep their replicas.
package notes

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/bus"
	"github.com/brainmod/brainmod/internal/noterule"
	"github.com/brainmod/brainmod/internal/quota"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/notes/meaning"
	"github.com/brainmod/brainmod/teams"
)

// Notes are the notes of one server. Wherever a method takes a note's id, an
// unambiguous prefix of it will do.
type Notes struct {
	db        *store.DB
	teams     *teams.Teams
	quota     *quota.Quota
	bus       *bus.Bus
	now       func() time.Time
	indexes   *indexes
	model     *meaning.Model // nil unless search is by meaning too
	embedding sync.Mutex
}

// New returns the notes in db.
func New(db *store.DB, teams *teams.Teams, quota *quota.Quota, bus *bus.Bus, now func() time.Time) *Notes {
	return &Notes{db: db, teams: teams, quota: quota, bus: bus, now: now, indexes: newIndexes()}
}

// Kinds lists the kinds of note, the default first.
func Kinds() []string { return noterule.Kinds() }

// A brain is one person's or one team's notes, as an actor sees it.
type brain struct {
	id    string
	team  wire.Team // zero for the actor's own
	owner bool
}

func teamBrain(team wire.Team) brain {
	return brain{id: team.ID, team: team, owner: team.Role == wire.RoleOwner}
}

// brains lists what the actor may read, their own brain first.
func (n *Notes) brains(ctx context.Context, actor auth.Actor) ([]brain, error) {
	mine, err := n.teams.Of(ctx, actor)
	var brains []brain
	if actor.Team == "" {
		brains = append(brains, brain{id: actor.Person, owner: true})
	}
	for _, team := range mine {
		brains = append(brains, teamBrain(team))
	}
	return brains, err
}

// brainNamed takes a team's id or name, or "" for where the actor's notes go by default.
func (n *Notes) brainNamed(ctx context.Context, actor auth.Actor, name string) (brain, error) {
	if name == "" && actor.Team == "" {
		return brain{id: actor.Person, owner: true}, nil
	}
	team, err := n.teams.Find(ctx, actor, name)
	return teamBrain(team), err
}

// narrow cleans a filter, and lists the brains whose notes can pass it.
func (n *Notes) narrow(ctx context.Context, actor auth.Actor, filter wire.NoteFilter) (wire.NoteFilter, []brain, error) {
	filter, err := noterule.CleanFilter(filter)
	if err != nil {
		return filter, nil, err
	}
	if filter.Team != "" {
		team, err := n.teams.Find(ctx, actor, filter.Team)
		if err != nil {
			return filter, nil, err
		}
		filter.Team = team.ID
	}
	brains, err := n.brains(ctx, actor)
	return filter, slices.DeleteFunc(brains, func(b brain) bool {
		return filter.Personal && b.team.ID != "" || filter.Team != "" && b.team.ID != filter.Team
	}), err
}

// MayChange reports whether the actor may edit and forget a note that they can
// see. Verifying, flagging and deprecating are open to everyone who can write.
func (n *Notes) MayChange(ctx context.Context, actor auth.Actor, note wire.Note) bool {
	b, err := n.brainNamed(ctx, actor, note.Team)
	return err == nil && !actor.ReadOnly && b.mayChange(actor, note)
}

func (b brain) mayChange(actor auth.Actor, note wire.Note) bool {
	return b.owner || note.Author == actor.Login
}
