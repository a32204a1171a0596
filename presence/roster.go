package presence

import (
	"cmp"
	"context"
	"slices"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/wire"
)

// peoplePerRead keeps a large team's roster from making claims wait for Redis.
const peoplePerRead = 32

// List returns the live sessions that an actor sees.
func (p *Presence) List(ctx context.Context, actor auth.Actor) ([]wire.Session, error) {
	caller, err := p.Caller(ctx, actor)
	if err != nil {
		return nil, err
	}
	return p.Of(ctx, caller.People...)
}

// OfTeam returns the live sessions in one of the actor's teams.
func (p *Presence) OfTeam(ctx context.Context, actor auth.Actor, team string) ([]wire.Session, error) {
	found, err := p.teams.Find(ctx, actor, team)
	if err != nil {
		return nil, err
	}
	actor.Team = found.ID
	return p.List(ctx, actor)
}

// Of returns these people's live sessions by login and id, each with its newest
// touches first. The caller checks who is asking.
func (p *Presence) Of(ctx context.Context, people ...string) ([]wire.Session, error) {
	sessions := []wire.Session{}
	for some := range slices.Chunk(people, peoplePerRead) {
		keys := []string{dueKey}
		for _, person := range some {
			keys = appendKeys(keys, person)
		}
		now := p.now()
		descriptions, err := p.scripts.roster.Run(ctx, p.redis, keys, now.UnixMilli()).Slice()
		if err != nil {
			return nil, err
		}
		for _, description := range descriptions {
			session, err := decodeSession(description.([]any), now)
			if err != nil {
				return nil, err
			}
			sessions = append(sessions, session)
		}
	}
	slices.SortFunc(sessions, func(a, b wire.Session) int { return cmp.Or(cmp.Compare(a.Login, b.Login), cmp.Compare(a.ID, b.ID)) })
	return sessions, nil
}

// IsLive reports whether a person has a live session with this id. The caller checks who is asking.
func (p *Presence) IsLive(ctx context.Context, person, id string) (bool, error) {
	sessions, err := p.Of(ctx, person)
	return slices.ContainsFunc(sessions, func(session wire.Session) bool { return session.ID == id }), err
}
