package teams

import (
	"context"
	"slices"
	"strings"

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
	mine, err := t.byPerson.Get(actor.Person, func() ([]wire.Team, error) {
		return store.All(ctx, t.db, func(team *wire.Team) []any { return []any{&team.ID, &team.Name, &team.Role} }, `
			SELECT t.id, t.name, m.role FROM members m JOIN teams t ON t.id = m.team_id
			WHERE m.person_id = $1 ORDER BY m.joined_at, t.id`, actor.Person)
	})
	if actor.Team != "" {
		mine = slices.DeleteFunc(slices.Clone(mine), func(team wire.Team) bool { return team.ID != actor.Team })
	}
	return mine, err
}

// Find returns the actor's team with this id or name, or their only team for "".
// Where that is ambiguous, the error lists the choices.
func (t *Teams) Find(ctx context.Context, actor auth.Actor, name string) (wire.Team, error) {
	mine, err := t.Of(ctx, actor)
	if err != nil {
		return wire.Team{}, err
	}
	name = strings.TrimSpace(name)
	var matches []wire.Team
	for _, team := range mine {
		if team.ID == name {
			return team, nil
		}
		if name == "" || strings.EqualFold(team.Name, name) || strings.EqualFold("#"+team.Name, name) {
			matches = append(matches, team)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(mine) == 0:
		return wire.Team{}, wire.NotFound("you are in no team; create or join one first")
	case len(matches) == 0:
		return wire.Team{}, wire.NotFound("you are in no such team; yours are %s", choices(mine))
	}
	return wire.Team{}, wire.Invalid("say which team, by name or id: %s", choices(matches))
}

func choices(teams []wire.Team) string {
	names := make([]string, len(teams))
	for i, team := range teams {
		names[i] = team.Name + " (" + team.ID + ")"
	}
	return strings.Join(names, ", ")
}
