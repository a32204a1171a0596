// Package teams owns teams, their members, invites and messages. It is the only
// judge of who may see whom.
package teams

import (
	"cmp"
	"context"
	"database/sql"
	"net/http"
	"strings"
	"time"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/bus"
	"github.com/brainmod/brainmod/internal/quota"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	maxName  = 60
	maxTeams = 100 // for one person
	maxID    = 128 // characters in an id that a client made
)

// Config is what teams need besides their database.
type Config struct {
	PublicURL string
	Quota     *quota.Quota
	Bus       *bus.Bus
	Now       func() time.Time
}

// Teams are the teams of one server. Where a method takes a team, that is its id or name, as for Find.
type Teams struct {
	db       *store.DB
	now      func() time.Time
	config   Config
	changes  *auth.Changes
	byPerson *auth.Cache[[]wire.Team]
	members  *auth.Cache[[]string]
}

// New returns the teams in db.
func New(db *store.DB, changes *auth.Changes, config Config) *Teams {
	return &Teams{
		db: db, now: config.Now, config: config, changes: changes,
		byPerson: auth.NewCache[[]wire.Team](changes, func(c auth.Change) string { return c.Person }),
		members:  auth.NewCache[[]string](changes, func(c auth.Change) string { return c.Team }),
	}
}

// Create makes a team with the actor as its owner.
func (t *Teams) Create(ctx context.Context, actor auth.Actor, name string) (wire.Team, error) {
	return t.CreateOnce(ctx, actor, wire.NewTeam{Name: name})
}

// CreateOnce is Create for a request that may be a retry.
func (t *Teams) CreateOnce(ctx context.Context, actor auth.Actor, request wire.NewTeam) (wire.Team, error) {
	// A name is one line, wherever it is quoted.
	name := strings.Join(strings.Fields(request.Name), " ")
	team := wire.Team{ID: idFor(actor, request.ID), Name: name, Role: wire.RoleOwner}
	if err := cmp.Or(actor.CanManageTeams(), text.Require("name", team.Name, maxName), text.Check("id", request.ID, maxID)); err != nil {
		return wire.Team{}, err
	}
	err := t.changes.Commit(ctx, func(tx *sql.Tx) ([]auth.Change, error) {
		fresh, err := store.Changed(ctx, tx, `INSERT INTO teams (id, name, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			team.ID, team.Name, t.now().UnixMilli())
		if err != nil {
			return nil, err
		}
		if fresh {
			return t.add(ctx, tx, team.ID, actor.Person, wire.RoleOwner)
		}
		first, err := find(ctx, tx, actor, team.ID)
		if err == nil && first.Name != team.Name {
			return nil, reusedID()
		}
		team = first
		return nil, err
	})
	return team, err
}

// Delete is for an owner. The team's notes, invites and messages go with it.
func (t *Teams) Delete(ctx context.Context, actor auth.Actor, team string) error {
	var id string
	err := t.manage(ctx, actor, team, func(tx *sql.Tx, team wire.Team) ([]auth.Change, error) {
		if err := requireOwner(team, "delete the team"); err != nil {
			return nil, err
		}
		id = team.ID
		return disband(ctx, tx, id)
	})
	if err != nil {
		return err
	}
	// Outside the Commit, which every other change of access waits for. If this fails, Sweep does it.
	return purge(ctx, t.db, id)
}

// disband ends every membership. The team's row is left, with its notes and messages.
func disband(ctx context.Context, tx *sql.Tx, team string) ([]auth.Change, error) {
	// A message to a person or to all belongs to no one team. It goes where this team was all that linked the two.
	_, err := tx.ExecContext(ctx, `
		DELETE FROM deliveries WHERE (message_id, person_id) IN (
			SELECT d.message_id, d.person_id FROM members sender
			JOIN messages m ON m.person_id = sender.person_id AND m.team_id IS NULL
			JOIN deliveries d ON d.message_id = m.id AND d.person_id <> m.person_id
			JOIN members recipient ON recipient.team_id = $1 AND recipient.person_id = d.person_id
			WHERE sender.team_id = $1 AND NOT EXISTS (
				SELECT 1 FROM members a JOIN members b ON b.team_id = a.team_id
				WHERE a.person_id = m.person_id AND b.person_id = d.person_id AND a.team_id <> $1))`, team)
	if err != nil {
		return nil, err
	}
	_, err = tx.ExecContext(ctx, `
		DELETE FROM messages WHERE person_id IN (SELECT person_id FROM members WHERE team_id = $1)
		AND team_id IS NULL AND NOT EXISTS (SELECT 1 FROM deliveries WHERE message_id = messages.id)`, team)
	if err != nil {
		return nil, err
	}
	return store.All(ctx, tx, func(c *auth.Change) []any { return []any{&c.Person, &c.Team} },
		`DELETE FROM members WHERE team_id = $1 RETURNING person_id, team_id`, team)
}

// purge deletes a disbanded team, and through foreign keys all that was in it.
func purge(ctx context.Context, q store.Querier, team string) error {
	_, err := q.ExecContext(ctx, `DELETE FROM teams WHERE id = $1`, team)
	return err
}

// manage runs work on one of the actor's teams, with their role as it is while no other change can happen.
func (t *Teams) manage(ctx context.Context, actor auth.Actor, name string, work func(*sql.Tx, wire.Team) ([]auth.Change, error)) error {
	return t.changes.Commit(ctx, func(tx *sql.Tx) ([]auth.Change, error) {
		team, err := find(ctx, tx, actor, name)
		if err != nil {
			return nil, err
		}
		if err := actor.CanManageTeams(); err != nil {
			return nil, err
		}
		return work(tx, team)
	})
}

// Sweep deletes expired invites and messages, each hidden on time without it, and finishes a Delete that was cut short.
func (t *Teams) Sweep(ctx context.Context) error {
	if _, err := t.db.ExecContext(ctx, `DELETE FROM teams WHERE NOT EXISTS (SELECT 1 FROM members WHERE team_id = teams.id)`); err != nil {
		return err
	}
	if _, err := t.db.ExecContext(ctx, `DELETE FROM invites WHERE expires_at <= $1`, t.now().UnixMilli()); err != nil {
		return err
	}
	// In batches, since one message may have a delivery for each of hundreds of people.
	for {
		more, err := store.Changed(ctx, t.db, `DELETE FROM messages WHERE id IN (SELECT id FROM messages WHERE sent_at <= $1 LIMIT 100)`, t.keptSince())
		if err != nil || !more {
			return err
		}
	}
}

// idFor turns a client's id into one that no other person can claim or guess.
func idFor(actor auth.Actor, made string) string {
	if made == "" {
		return wire.NewID()
	}
	return auth.Hash(actor.Person + " " + made)[:20]
}

func reusedID() error {
	return wire.Errorf(http.StatusConflict, "id_reused", "id was used for something else; make a new one for each write")
}

func requireOwner(team wire.Team, action string) error {
	if team.Role != wire.RoleOwner {
		return wire.Forbidden("only an owner can %s", action)
	}
	return nil
}
