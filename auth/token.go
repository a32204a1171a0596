package auth

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// Kinds of token.
const (
	Machine = "machine"
	Browser = "browser"
	API     = "api"
)

const (
	// TokenLife is how long a token lasts after its last use.
	TokenLife = 90 * 24 * time.Hour
	// A use is written down at most this often.
	useEvery    = 10 * time.Minute
	tokenPrefix = "bm_"
)

type token struct {
	actor     Actor
	usedAt    atomic.Int64
	connected atomic.Bool
}

// Issue makes a token with the powers of actor. This is the only time that it is readable.
// The caller has made sure who is asking.
func (a *Accounts) Issue(ctx context.Context, actor Actor, kind, name string) (secret string, err error) {
	err = a.db.Tx(ctx, func(tx *sql.Tx) error {
		secret, err = a.issue(ctx, tx, actor, kind, name)
		return err
	})
	return secret, err
}

func (a *Accounts) issue(ctx context.Context, tx *sql.Tx, actor Actor, kind, name string) (string, error) {
	if err := text.Check("name", name, wire.MaxLabel); err != nil {
		return "", err
	}
	now := a.now().UnixMilli()
	// The row's lock also keeps the token from slipping past a SetDisabled.
	enabled, err := store.Changed(ctx, tx, `UPDATE people SET signed_in_at = $1 WHERE id = $2 AND NOT disabled`, now, actor.Person)
	if err != nil {
		return "", err
	}
	if !enabled {
		return "", disabledAccount()
	}
	secret := tokenPrefix + rand.Text() + rand.Text()
	_, err = tx.ExecContext(ctx, `
		INSERT INTO tokens (id, person_id, kind, name, team_id, read_only, created_at, used_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $7)`,
		Hash(secret), actor.Person, kind, name, actor.Team, actor.ReadOnly, now)
	return secret, err
}

// Authenticate returns the actor behind a token. It answers 401 only when the
// database says so, never because the database is down.
func (a *Accounts) Authenticate(ctx context.Context, secret string) (Actor, error) {
	if !strings.HasPrefix(secret, tokenPrefix) {
		return Actor{}, badToken()
	}
	return a.Recheck(ctx, Hash(secret))
}

// Recheck is Authenticate by Actor.Token, for connections that stay open. It counts as a use.
func (a *Accounts) Recheck(ctx context.Context, id string) (Actor, error) {
	t, err := a.token(ctx, id)
	if err != nil {
		return Actor{}, err
	}
	now := a.now()
	unused := now.Sub(time.UnixMilli(t.usedAt.Load()))
	if unused < useEvery {
		return t.actor, nil
	}
	alive, err := store.Changed(ctx, a.db, `UPDATE tokens SET used_at = $1 WHERE id = $2 AND used_at > $3`,
		now.UnixMilli(), id, now.Add(-TokenLife).UnixMilli())
	switch {
	case err != nil && unused >= TokenLife:
		return Actor{}, err
	case err == nil && !alive:
		return Actor{}, badToken()
	}
	t.usedAt.Store(now.UnixMilli())
	return t.actor, nil
}

// MarkConnected records that a machine of the actor's has reported in. Only the
// first time costs a query, and a failure is left for the next time to mend.
func (a *Accounts) MarkConnected(ctx context.Context, actor Actor) {
	t, err := a.token(ctx, actor.Token)
	if err != nil || actor.ReadOnly || t.connected.Swap(true) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, err = a.db.ExecContext(ctx, `UPDATE people SET connected_at = $1 WHERE id = $2 AND connected_at = 0`, a.now().UnixMilli(), actor.Person)
	t.connected.Store(err == nil)
}

func (a *Accounts) token(ctx context.Context, id string) (*token, error) {
	return a.tokens.Get(id, func() (*token, error) {
		t := &token{actor: Actor{Token: id}}
		var usedAt, connectedAt int64
		err := a.db.QueryRowContext(ctx, `
			SELECT p.id, p.login, t.kind, t.team_id, t.read_only, t.used_at, p.connected_at
			FROM tokens t JOIN people p ON p.id = t.person_id WHERE t.id = $1`, id).
			Scan(&t.actor.Person, &t.actor.Login, &t.actor.Kind, &t.actor.Team, &t.actor.ReadOnly, &usedAt, &connectedAt)
		if errors.Is(err, sql.ErrNoRows) {
			return nil, badToken()
		}
		t.usedAt.Store(usedAt)
		t.connected.Store(connectedAt != 0)
		return t, err
	})
}

func badToken() error {
	return wire.Errorf(http.StatusUnauthorized, wire.CodeUnauthorized, "the token is missing, revoked or expired; run `brainmod login`")
}
