package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
)

// Kinds of token.
const (
	Machine = "machine"
	Browser = "browser"
	API     = "api"
)

const (
	tokenLife = 90 * 24 * time.Hour // since its last use
	// A use is written down at most this often.
	useEvery = 10 * time.Minute
)

type token struct {
	actor  Actor
	usedAt atomic.Int64
}

// Hash is how every secret is stored: tokens, cookies and codes.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Issue makes a token with the powers of actor. This is the only time that it is readable.
func (a *Accounts) Issue(ctx context.Context, actor Actor, kind, name string) (string, error) {
	secret := "bm_" + rand.Text() + rand.Text()
	_, err := a.db.ExecContext(ctx, `
		INSERT INTO tokens (id, person_id, kind, name, team_id, read_only, created_at, used_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $7)`,
		Hash(secret), actor.Person, kind, name, actor.Team, actor.ReadOnly, a.now().UnixMilli())
	return secret, err
}

// Authenticate returns the actor behind a token. It answers 401 only when the
// database says so, never because the database is down.
func (a *Accounts) Authenticate(ctx context.Context, secret string) (Actor, error) {
	return a.Recheck(ctx, Hash(secret))
}

// Recheck is Authenticate by Actor.Token, for connections that stay open. It counts as a use.
func (a *Accounts) Recheck(ctx context.Context, id string) (Actor, error) {
	t, err := a.tokens.Get(id, func() (*token, error) { return a.loadToken(ctx, id) })
	if err != nil {
		return Actor{}, err
	}
	now := a.now()
	unused := now.Sub(time.UnixMilli(t.usedAt.Load()))
	if unused < useEvery {
		return t.actor, nil
	}
	alive, err := store.Changed(ctx, a.db, `UPDATE tokens SET used_at = $1 WHERE id = $2 AND used_at > $3`,
		now.UnixMilli(), id, now.Add(-tokenLife).UnixMilli())
	switch {
	case err != nil && unused >= tokenLife:
		return Actor{}, err
	case err == nil && !alive:
		return Actor{}, badToken()
	}
	t.usedAt.Store(now.UnixMilli())
	return t.actor, nil
}

func (a *Accounts) loadToken(ctx context.Context, id string) (*token, error) {
	t := &token{actor: Actor{Token: id}}
	var usedAt int64
	err := a.db.QueryRowContext(ctx, `
		SELECT p.id, p.login, t.team_id, t.read_only, t.used_at
		FROM tokens t JOIN people p ON p.id = t.person_id WHERE t.id = $1`, id).
		Scan(&t.actor.Person, &t.actor.Login, &t.actor.Team, &t.actor.ReadOnly, &usedAt)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, badToken()
	}
	t.usedAt.Store(usedAt)
	return t, err
}

// Revoke ends one of the actor's tokens on every node.
func (a *Accounts) Revoke(ctx context.Context, actor Actor, id string) error {
	return a.changes.Commit(ctx, func(tx *sql.Tx) ([]Change, error) {
		found, err := store.Changed(ctx, tx, `DELETE FROM tokens WHERE id = $1 AND person_id = $2`, id, actor.Person)
		if err == nil && !found {
			err = wire.NotFound("you have no such token")
		}
		return []Change{{Person: actor.Person, Token: id}}, err
	})
}

func badToken() error {
	return wire.Errorf(http.StatusUnauthorized, wire.CodeUnauthorized, "the token is missing, revoked or expired; run `brainmod login`")
}
