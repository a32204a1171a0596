package auth

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	maxAPITokens = 100
	// People are shown this much of a token's id.
	shownID = 16
)

// Tokens lists the actor's machines, browsers and API tokens.
func (a *Accounts) Tokens(ctx context.Context, actor Actor) ([]wire.Token, error) {
	if err := actor.CanManageAccount(); err != nil {
		return nil, err
	}
	tokens, err := store.All(ctx, a.db, func(t *wire.Token) []any {
		return []any{&t.ID, &t.Kind, &t.Name, &t.Team, &t.ReadOnly, store.Time(&t.CreatedAt), store.Time(&t.UsedAt)}
	}, `SELECT id, kind, name, team_id, read_only, created_at, used_at FROM tokens
		WHERE person_id = $1 AND used_at > $2 ORDER BY used_at DESC, id`, actor.Person, a.now().Add(-TokenLife).UnixMilli())
	for i, t := range tokens {
		tokens[i].ID, tokens[i].Current = t.ID[:shownID], t.ID == actor.Token
	}
	return tokens, err
}

// CreateToken makes an API token. request.Team is an id here; account.CreateToken takes a name too.
// A limit to a team grants nothing, since every use checks the membership.
func (a *Accounts) CreateToken(ctx context.Context, actor Actor, request wire.NewToken) (wire.Token, error) {
	if err := actor.CanManageAccount(); err != nil {
		return wire.Token{}, err
	}
	now := a.now().UTC()
	t := wire.Token{Kind: API, Name: strings.TrimSpace(request.Name), Team: request.Team, ReadOnly: request.ReadOnly, CreatedAt: now, UsedAt: now}
	if err := text.Require("name", t.Name, wire.MaxLabel); err != nil {
		return wire.Token{}, err
	}
	err := a.db.Tx(ctx, func(tx *sql.Tx) (err error) {
		if t.Secret, err = a.issue(ctx, tx, Actor{Person: actor.Person, Team: t.Team, ReadOnly: t.ReadOnly}, API, t.Name); err != nil {
			return err
		}
		var count int
		err = tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM tokens WHERE person_id = $1 AND kind = $2`, actor.Person, API).Scan(&count)
		if count > maxAPITokens {
			return wire.Invalid("you have %d API tokens, which is the limit; revoke one first", maxAPITokens)
		}
		return err
	})
	if err != nil {
		return wire.Token{}, err
	}
	t.ID = Hash(t.Secret)[:shownID]
	return t, nil
}

// Revoke ends one of the actor's tokens on every node. id is a wire.Token's, or
// Actor.Token. Any token may revoke itself.
func (a *Accounts) Revoke(ctx context.Context, actor Actor, id string) error {
	missing := wire.NotFound("you have no such token")
	if id = strings.ToLower(strings.TrimSpace(id)); len(id) < shownID || text.Check("id", id, len(Hash(""))) != nil {
		return missing
	}
	if err := actor.CanManageAccount(); err != nil && !strings.HasPrefix(actor.Token, id) {
		return err
	}
	return a.changes.Commit(ctx, func(tx *sql.Tx) ([]Change, error) {
		changes, err := deleteTokens(ctx, tx, `person_id = $1 AND substr(id, 1, $2) = $3`, actor.Person, len(id), id)
		if err == nil && len(changes) == 0 {
			return nil, missing
		}
		return changes, err
	})
}

// Sweep deletes expired tokens, links and device codes. Each is refused on time without it.
func (a *Accounts) Sweep(ctx context.Context) error {
	now := a.now()
	_, tokens := a.db.ExecContext(ctx, `DELETE FROM tokens WHERE used_at <= $1`, now.Add(-TokenLife).UnixMilli())
	_, links := a.db.ExecContext(ctx, `DELETE FROM links WHERE expires_at <= $1`, now.UnixMilli())
	// A device that is still polling should hear that its code expired, not that it is unknown.
	_, devices := a.db.ExecContext(ctx, `DELETE FROM devices WHERE expires_at <= $1`, now.Add(-codeLife).UnixMilli())
	return errors.Join(tokens, links, devices)
}

func deleteTokens(ctx context.Context, tx *sql.Tx, where string, args ...any) ([]Change, error) {
	return store.All(ctx, tx, func(c *Change) []any { return []any{&c.Person, &c.Token} },
		`DELETE FROM tokens WHERE `+where+` RETURNING person_id, id`, args...)
}
