package teams

import (
	"context"
	"database/sql"
	"errors"
	"net/http"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
)

// CodeLastOwner refuses a change that would leave members with no owner.
const CodeLastOwner = "last_owner"

// Members lists a team's members, owners first.
func (t *Teams) Members(ctx context.Context, actor auth.Actor, team string) ([]wire.Member, error) {
	found, err := find(ctx, t.db, actor, team)
	if err != nil {
		return nil, err
	}
	return store.All(ctx, t.db, func(m *wire.Member) []any {
		return []any{&m.ID, &m.Login, &m.Name, &m.Role, store.Time(&m.JoinedAt), &m.Connected}
	}, `SELECT p.id, p.login, p.name, m.role, m.joined_at, p.connected_at <> 0
		FROM members m JOIN people p ON p.id = m.person_id WHERE m.team_id = $1 ORDER BY m.role DESC, p.login`, found.ID)
}

// Admit adds a person to a team with no invite. It is for operators and tests, and no route leads to it.
func (t *Teams) Admit(ctx context.Context, team, person string) error {
	return t.changes.Commit(ctx, func(tx *sql.Tx) ([]auth.Change, error) {
		return t.add(ctx, tx, team, person, wire.RoleMember)
	})
}

func (t *Teams) add(ctx context.Context, tx *sql.Tx, team, person, role string) ([]auth.Change, error) {
	var count int
	if err := tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM members WHERE person_id = $1`, person).Scan(&count); err != nil {
		return nil, err
	}
	if count >= maxTeams {
		return nil, wire.Invalid("you are in %d teams, which is the limit; leave one first", maxTeams)
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO members (team_id, person_id, role, joined_at) VALUES ($1, $2, $3, $4)`,
		team, person, role, t.now().UnixMilli())
	return []auth.Change{{Person: person, Team: team}}, err
}

// Leave takes the actor out of a team. Its last member may leave only if it has no notes, and it is then deleted.
func (t *Teams) Leave(ctx context.Context, actor auth.Actor, team string) error {
	return t.manage(ctx, actor, team, func(tx *sql.Tx, team wire.Team) ([]auth.Change, error) {
		return leave(ctx, tx, team, actor.Person)
	})
}

// LeaveAll takes a person out of every team, within a Commit. The teams that they
// are alone in are deleted with their notes, which the caller has had confirmed.
func LeaveAll(ctx context.Context, tx *sql.Tx, person string) (changes []auth.Change, err error) {
	mine, err := teamsOf(ctx, tx, person)
	if err != nil {
		return nil, err
	}
	for _, team := range mine {
		left, err := depart(ctx, tx, team, person)
		if err != nil {
			return nil, err
		}
		changes = append(changes, left...)
	}
	return changes, nil
}

// Remove is for an owner, or is Leave if login is the actor's own. No invite that exists now lets the member back in.
func (t *Teams) Remove(ctx context.Context, actor auth.Actor, team, login string) error {
	return t.manage(ctx, actor, team, func(tx *sql.Tx, team wire.Team) ([]auth.Change, error) {
		person, err := member(ctx, tx, team, login)
		if err != nil {
			return nil, err
		}
		if person == actor.Person {
			return leave(ctx, tx, team, person)
		}
		if err := requireOwner(team, "remove a member"); err != nil {
			return nil, err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO barred (invite_id, person_id) SELECT id, $1 FROM invites WHERE team_id = $2 ON CONFLICT DO NOTHING`, person, team.ID)
		if err != nil {
			return nil, err
		}
		return drop(ctx, tx, team.ID, person)
	})
}

// SetRole is for an owner. It makes a member an owner, or an owner a member.
func (t *Teams) SetRole(ctx context.Context, actor auth.Actor, team, login, role string) error {
	if role != wire.RoleOwner && role != wire.RoleMember {
		return wire.Invalid("role must be owner or member")
	}
	return t.manage(ctx, actor, team, func(tx *sql.Tx, team wire.Team) ([]auth.Change, error) {
		if err := requireOwner(team, "change a role"); err != nil {
			return nil, err
		}
		person, err := member(ctx, tx, team, login)
		if err != nil {
			return nil, err
		}
		_, owners, err := others(ctx, tx, team.ID, person)
		if err != nil {
			return nil, err
		}
		if role == wire.RoleMember && owners == 0 {
			return nil, lastOwner(team)
		}
		_, err = tx.ExecContext(ctx, `UPDATE members SET role = $1 WHERE team_id = $2 AND person_id = $3`, role, team.ID, person)
		return []auth.Change{{Person: person, Team: team.ID}}, err
	})
}

// leave is depart, unless that would delete notes: Delete is the way to mean that.
func leave(ctx context.Context, tx *sql.Tx, team wire.Team, person string) ([]auth.Change, error) {
	var losesNotes bool
	err := tx.QueryRowContext(ctx, `
		SELECT EXISTS (SELECT 1 FROM notes WHERE brain_id = $1)
		AND NOT EXISTS (SELECT 1 FROM members WHERE team_id = $1 AND person_id <> $2)`, team.ID, person).Scan(&losesNotes)
	if err != nil {
		return nil, err
	}
	if losesNotes {
		return nil, wire.Errorf(http.StatusConflict, "last_member",
			"you are the last member of %s, and its notes would be lost; to give them up, delete the team", team.Name)
	}
	return depart(ctx, tx, team, person)
}

func depart(ctx context.Context, tx *sql.Tx, team wire.Team, person string) ([]auth.Change, error) {
	members, owners, err := others(ctx, tx, team.ID, person)
	switch {
	case err != nil:
		return nil, err
	case members == 0:
		changes, err := disband(ctx, tx, team.ID)
		if err != nil {
			return nil, err
		}
		return changes, purge(ctx, tx, team.ID)
	case owners == 0:
		return nil, lastOwner(team)
	}
	return drop(ctx, tx, team.ID, person)
}

// drop ends a membership, and with it the person's invites and their copies of the team's messages.
func drop(ctx context.Context, tx *sql.Tx, team, person string) ([]auth.Change, error) {
	_, err := tx.ExecContext(ctx, `DELETE FROM deliveries WHERE person_id = $1 AND message_id IN (SELECT id FROM messages WHERE team_id = $2)`, person, team)
	if err != nil {
		return nil, err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM members WHERE team_id = $1 AND person_id = $2`, team, person)
	return []auth.Change{{Person: person, Team: team}}, err
}

// others counts a team's members besides one person, and the owners among them.
func others(ctx context.Context, tx *sql.Tx, team, person string) (members, owners int, err error) {
	err = tx.QueryRowContext(ctx, `SELECT COUNT(*), COUNT(*) FILTER (WHERE role = $1) FROM members WHERE team_id = $2 AND person_id <> $3`,
		wire.RoleOwner, team, person).Scan(&members, &owners)
	return members, owners, err
}

func member(ctx context.Context, tx *sql.Tx, team wire.Team, login string) (person string, err error) {
	if login, err = auth.ParseLogin(login); err != nil {
		return "", err
	}
	err = tx.QueryRowContext(ctx, `SELECT p.id FROM members m JOIN people p ON p.id = m.person_id WHERE m.team_id = $1 AND p.login = $2`,
		team.ID, login).Scan(&person)
	if errors.Is(err, sql.ErrNoRows) {
		return "", wire.NotFound("@%s is not in %s", login, team.Name)
	}
	return person, err
}

func lastOwner(team wire.Team) error {
	return wire.Errorf(http.StatusConflict, CodeLastOwner, "you are the last owner of %s; make another member an owner first, or delete the team", team.Name)
}
