// Package auth owns accounts, their tokens and the ways to sign in, and the log
// through which every node learns that someone's access changed.
package auth

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/brainmod/brainmod/internal/quota"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
)

// Actor is who is asking. Every domain method takes one.
type Actor struct {
	Person   string // the person's id
	Login    string
	Token    string // the id of the token that was presented, if any
	Kind     string // that token's kind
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

// CanManageTeams refuses a limited actor, which must not change who is in which team.
func (a Actor) CanManageTeams() error {
	if a.Team != "" {
		return wire.Forbidden("this token is limited to one team, and cannot change teams, members or invites")
	}
	return a.CanWrite()
}

// CanManageAccount refuses every API token: one that could mint another would outlive its own revocation.
func (a Actor) CanManageAccount() error {
	if a.Kind == API || a.Team != "" || a.ReadOnly {
		return wire.Forbidden("an API token cannot do this; use a browser or a machine that is signed in")
	}
	return nil
}

// Config is what accounts need besides their database.
type Config struct {
	SignIn
	PublicURL string
	Quota     *quota.Quota // only the device flow uses it
	Now       func() time.Time
}

// Accounts are the people of one server.
type Accounts struct {
	db      *store.DB
	now     func() time.Time
	config  Config
	github  *gitHub // nil without a GitHub app
	changes *Changes
	tokens  *Cache[*token]
}

// New returns the accounts in db. An error names the setting that is wrong.
func New(db *store.DB, changes *Changes, config Config) (*Accounts, error) {
	github, err := newGitHub(config)
	if err != nil {
		return nil, err
	}
	return &Accounts{
		db: db, now: config.Now, config: config, github: github, changes: changes,
		tokens: NewCache[*token](changes, func(c Change) string { return c.Token }),
	}, nil
}

// Hash is how every secret is stored: tokens, cookies and codes.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// HashCode is Hash for a code that a person pasted.
func HashCode(pasted string) string {
	code, _ := wire.ParseCode(pasted)
	return Hash(code)
}

// Instance returns the random id of this server's database, making it at first start.
func (a *Accounts) Instance(ctx context.Context) (id string, err error) {
	err = a.db.QueryRowContext(ctx, `
		INSERT INTO instance (one, id, public_url) VALUES (1, $1, $2)
		ON CONFLICT (one) DO UPDATE SET public_url = excluded.public_url RETURNING id`,
		wire.NewID(), a.config.PublicURL).Scan(&id)
	return id, err
}
