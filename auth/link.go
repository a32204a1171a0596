package auth

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
)

// A link or a device code lasts this long, and works once.
const codeLife = 15 * time.Minute

// firstLogin is the account that the link at first start signs in to.
const firstLogin = "admin"

// Link makes a one-time sign-in link to a local account, creating that if need be. It is for the
// operator. With no public URL configured, it uses that of the server which started last.
func (a *Accounts) Link(ctx context.Context, login string) (string, error) {
	base := a.config.PublicURL
	if base == "" {
		err := a.db.QueryRowContext(ctx, `SELECT public_url FROM instance`).Scan(&base)
		if errors.Is(err, sql.ErrNoRows) {
			base = "http://127.0.0.1:7420"
		} else if err != nil {
			return "", err
		}
	}
	actor, err := a.Local(ctx, login)
	if err != nil {
		return "", err
	}
	code := strings.ToLower(rand.Text())
	enabled, err := store.Changed(ctx, a.db, `
		INSERT INTO links (id, person_id, expires_at) SELECT $1, id, $2 FROM people WHERE id = $3 AND NOT disabled`,
		Hash(code), a.now().Add(codeLife).UnixMilli(), actor.Person)
	if err != nil {
		return "", err
	}
	if !enabled {
		return "", disabledAccount()
	}
	return base + "/signin/" + code, nil
}

// FirstLink returns a sign-in link while there is no other way in: no GitHub app, and
// nobody has ever signed in. Otherwise it returns "".
func (a *Accounts) FirstLink(ctx context.Context) (string, error) {
	var closed bool
	err := a.db.QueryRowContext(ctx, `
		SELECT EXISTS (SELECT 1 FROM people WHERE signed_in_at <> 0 OR (login = $1 AND (disabled OR NOT local)))`, firstLogin).Scan(&closed)
	if err != nil || closed || a.HasGitHub() {
		return "", err
	}
	return a.Link(ctx, firstLogin)
}

// PeekLink returns the login that a link would sign in to, and leaves the link unused.
func (a *Accounts) PeekLink(ctx context.Context, code string) (login string, err error) {
	err = a.db.QueryRowContext(ctx, `
		SELECT p.login FROM links l JOIN people p ON p.id = l.person_id WHERE l.id = $1 AND l.expires_at > $2`,
		HashCode(code), a.now().UnixMilli()).Scan(&login)
	return login, orDeadLink(err)
}

// RedeemLink uses a link up, and returns a browser token called name.
func (a *Accounts) RedeemLink(ctx context.Context, code, name string) (secret string, err error) {
	err = a.db.Tx(ctx, func(tx *sql.Tx) error {
		var actor Actor
		err := tx.QueryRowContext(ctx, `DELETE FROM links WHERE id = $1 AND expires_at > $2 RETURNING person_id`,
			HashCode(code), a.now().UnixMilli()).Scan(&actor.Person)
		if err != nil {
			return orDeadLink(err)
		}
		secret, err = a.issue(ctx, tx, actor, Browser, name)
		return err
	})
	return secret, err
}

func orDeadLink(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return wire.NotFound("this sign-in link is mistyped, used or over 15 minutes old; the server's operator can make another with `brainmod admin link <login>`")
	}
	return err
}
