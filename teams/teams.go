// Package teams owns teams, their members, invites and messages. It is the only
// judge of who may see whom.
package teams

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

const maxName = 60

// Teams are the teams of one server.
type Teams struct {
	db       *store.DB
	now      func() time.Time
	changes  *auth.Changes
	byPerson *auth.Cache[[]wire.Team]
	members  *auth.Cache[[]string]
}

// New returns the teams in db.
func New(db *store.DB, changes *auth.Changes, now func() time.Time) *Teams {
	return &Teams{
		db: db, now: now, changes: changes,
		byPerson: auth.NewCache[[]wire.Team](changes, func(c auth.Change) string { return c.Person }),
		members:  auth.NewCache[[]string](changes, func(c auth.Change) string { return c.Team }),
	}
}

// Create makes a team with the actor as its owner.
func (t *Teams) Create(ctx context.Context, actor auth.Actor, name string) (wire.Team, error) {
	team := wire.Team{ID: wire.NewID(), Name: strings.TrimSpace(name), Role: wire.RoleOwner}
	if err := text.Require("name", team.Name, maxName); err != nil {
		return wire.Team{}, err
	}
	return team, t.changes.Commit(ctx, func(tx *sql.Tx) ([]auth.Change, error) {
		_, err := tx.ExecContext(ctx, `INSERT INTO teams (id, name, created_at) VALUES ($1, $2, $3)`, team.ID, team.Name, t.now().UnixMilli())
		if err != nil {
			return nil, err
		}
		return t.add(ctx, tx, team.ID, actor.Person, wire.RoleOwner)
	})
}

// Admit adds a person to a team with no invite. It is for operators and tests, and no route leads to it.
func (t *Teams) Admit(ctx context.Context, team, person string) error {
	return t.changes.Commit(ctx, func(tx *sql.Tx) ([]auth.Change, error) {
		return t.add(ctx, tx, team, person, wire.RoleMember)
	})
}

func (t *Teams) add(ctx context.Context, tx *sql.Tx, team, person, role string) ([]auth.Change, error) {
	_, err := tx.ExecContext(ctx, `INSERT INTO members (team_id, person_id, role, joined_at) VALUES ($1, $2, $3, $4)`,
		team, person, role, t.now().UnixMilli())
	return []auth.Change{{Person: person, Team: team}}, err
}
