// Package auth owns accounts and their tokens, and the log through which every
// node learns that someone's access changed.
package auth

import (
	"context"
	"strings"
	"time"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
)

// Actor is who is asking. Every domain method takes one.
type Actor struct {
	Person   string // the person's id
	Login    string
	Token    string // the id of the token that was presented, if any
	Team     string // when set, the actor sees and does nothing outside this team
	ReadOnly bool
}

// CanWrite refuses an actor that is limited to reading.
func (a Actor) CanWrite() error {
	if a.ReadOnly {
		return wire.Forbidden("this token can only read")
	}
	return nil
}

// Accounts are the people of one server.
type Accounts struct {
	db      *store.DB
	now     func() time.Time
	changes *Changes
	tokens  *Cache[*token]
}

// New returns the accounts in db.
func New(db *store.DB, changes *Changes, now func() time.Time) *Accounts {
	return &Accounts{db: db, now: now, changes: changes, tokens: NewCache[*token](changes, func(c Change) string { return c.Token })}
}

// Local returns the local account with this login, creating it if need be.
func (a *Accounts) Local(ctx context.Context, login string) (Actor, error) {
	actor := Actor{Login: strings.ToLower(login)}
	err := a.db.QueryRowContext(ctx, `
		INSERT INTO people (id, login, created_at) VALUES ($1, $2, $3)
		ON CONFLICT (login) DO UPDATE SET login = excluded.login RETURNING id`,
		wire.NewID(), actor.Login, a.now().UnixMilli()).Scan(&actor.Person)
	return actor, err
}
