package teams

import (
	"context"
	"slices"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
)

// Circle is whom an actor can see. It is shared with a cache: do not modify it.
type Circle struct {
	Teams  []string // ids
	People []string // ids, sorted, the actor's own included
}

// Circle answers from memory, and is not transitive: it holds those who share a team with the actor.
func (t *Teams) Circle(ctx context.Context, actor auth.Actor) (Circle, error) {
	mine, err := t.Of(ctx, actor)
	if err != nil {
		return Circle{}, err
	}
	circle := Circle{People: []string{actor.Person}}
	for _, team := range mine {
		members, err := t.People(ctx, team.ID)
		if err != nil {
			return Circle{}, err
		}
		circle.Teams = append(circle.Teams, team.ID)
		circle.People = append(circle.People, members...)
	}
	slices.Sort(circle.People)
	circle.People = slices.Compact(circle.People)
	return circle, nil
}

// People returns the ids of a team's members, from memory. The caller checks who is asking.
func (t *Teams) People(ctx context.Context, team string) ([]string, error) {
	return t.members.Get(team, func() ([]string, error) {
		return store.All(ctx, t.db, store.Column[string], `SELECT person_id FROM members WHERE team_id = $1`, team)
	})
}

// Of returns the actor's teams, oldest membership first, from memory.
func (t *Teams) Of(ctx context.Context, actor auth.Actor) ([]wire.Team, error) {
	mine, err := t.byPerson.Get(actor.Person, func() ([]wire.Team, error) { return teamsOf(ctx, t.db, actor.Person) })
	return within(actor, mine), err
}

// Find returns the actor's team with this id or name, or their only team for "", from memory.
// Where that is ambiguous, the error lists the choices.
func (t *Teams) Find(ctx context.Context, actor auth.Actor, name string) (wire.Team, error) {
	mine, err := t.Of(ctx, actor)
	if err != nil {
		return wire.Team{}, err
	}
	return wire.PickTeam(mine, name)
}

// find is Find from the database, which knows of a change on another node before the cache does.
func find(ctx context.Context, q store.Querier, actor auth.Actor, name string) (wire.Team, error) {
	mine, err := teamsOf(ctx, q, actor.Person)
	if err != nil {
		return wire.Team{}, err
	}
	return wire.PickTeam(within(actor, mine), name)
}

func teamsOf(ctx context.Context, q store.Querier, person string) ([]wire.Team, error) {
	return store.All(ctx, q, func(team *wire.Team) []any { return []any{&team.ID, &team.Name, &team.Role} }, `
		SELECT t.id, t.name, m.role FROM members m JOIN teams t ON t.id = m.team_id
		WHERE m.person_id = $1 ORDER BY m.joined_at, t.id`, person)
}

func within(actor auth.Actor, mine []wire.Team) []wire.Team {
	if actor.Team == "" {
		return mine
	}
	return slices.DeleteFunc(slices.Clone(mine), func(team wire.Team) bool { return team.ID != actor.Team })
}
