package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"math/big"
	"net/http"
	"strings"
	"time"

	"github.com/brainmod/brainmod/internal/quota"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	pollInterval = 5 * time.Second
	// A poll may come this much early, as every poll does from a machine whose clock runs fast.
	pollMargin = time.Second

	// With no vowels a code spells nothing, and holds no O or I to take for a digit.
	userCodeLetters = "bcdfghjklmnpqrstvwxz"
	userCodeLength  = 8

	pending  = "pending"
	approved = "approved"
	denied   = "denied"
)

// Device is a machine that asks to be signed in.
type Device struct {
	Code    string // as its terminal shows it
	Machine string // as it names itself: not to be trusted
	Address string // where it asked from
	AskedAt time.Time
}

// StartDevice begins the device flow of RFC 8628 for a machine at a remote address.
func (a *Accounts) StartDevice(ctx context.Context, machine, remote string) (wire.DeviceCode, error) {
	machine = cmp.Or(strings.TrimSpace(machine), "unnamed machine")
	if err := text.Check("machine", machine, wire.MaxLabel); err != nil {
		return wire.DeviceCode{}, err
	}
	for {
		deviceCode, userCode := rand.Text()+rand.Text(), newUserCode()
		unique, err := store.Changed(ctx, a.db, `
			INSERT INTO devices (id, user_code, machine, address, state, polled_at, expires_at)
			VALUES ($1, $2, $3, $4, $5, 0, $6) ON CONFLICT DO NOTHING`,
			Hash(deviceCode), Hash(userCode), machine, quota.Network(remote), pending, a.now().Add(codeLife).UnixMilli())
		if err != nil {
			return wire.DeviceCode{}, err
		}
		if unique {
			page := a.config.PublicURL + "/device"
			return wire.DeviceCode{
				DeviceCode: deviceCode, UserCode: showUserCode(userCode),
				URI: page, URIComplete: page + "?code=" + showUserCode(userCode),
				ExpiresIn: int(codeLife.Seconds()), Interval: int(pollInterval.Seconds()),
			}, nil
		}
	}
}

// DecideDevice signs the machine behind a code in as the actor, or turns it away.
func (a *Accounts) DecideDevice(ctx context.Context, actor Actor, code string, approve bool) (Device, error) {
	device, err := a.PeekDevice(ctx, actor, code)
	if err != nil {
		return Device{}, err
	}
	state := denied
	if approve {
		state = approved
	}
	first, err := store.Changed(ctx, a.db, `UPDATE devices SET state = $1, person_id = $2 WHERE user_code = $3 AND state = $4`,
		state, actor.Person, HashCode(code), pending)
	if err == nil && !first {
		return Device{}, noDevice()
	}
	return device, err
}

// PeekDevice returns the machine that waits behind a code as a person typed it. It spends
// a guess before it looks, so that parallel guesses count too, and takes it back if it was right.
func (a *Accounts) PeekDevice(ctx context.Context, actor Actor, typed string) (Device, error) {
	if err := actor.CanManageAccount(); err != nil {
		return Device{}, err
	}
	code, _ := wire.ParseCode(typed)
	if len(code) != userCodeLength || strings.Trim(code, userCodeLetters) != "" {
		return Device{}, wire.Invalid("a code is %d letters with no vowels or digits, such as WDJB-MJHT", userCodeLength)
	}
	device := Device{Code: showUserCode(code)}
	right := errors.New("the guess was right")
	err := a.db.Tx(ctx, func(tx *sql.Tx) error {
		if err := a.config.Quota.Spend(ctx, tx, actor.Person, quota.Guesses); err != nil {
			return err
		}
		var expiresAt time.Time
		err := tx.QueryRowContext(ctx, `SELECT machine, address, expires_at FROM devices WHERE user_code = $1 AND state = $2 AND expires_at > $3`,
			Hash(code), pending, a.now().UnixMilli()).Scan(&device.Machine, &device.Address, store.Time(&expiresAt))
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		device.AskedAt = expiresAt.Add(-codeLife)
		return cmp.Or(err, right)
	})
	if errors.Is(err, right) {
		return device, nil
	}
	return Device{}, cmp.Or(err, noDevice())
}

// PollDevice trades an approved device code for a machine's token, once. Otherwise its error
// has a code of RFC 8628 section 3.5. A probe is a poll that does not start the next interval.
func (a *Accounts) PollDevice(ctx context.Context, deviceCode string, probe bool) (secret string, err error) {
	var refusal error
	err = a.db.Tx(ctx, func(tx *sql.Tx) error {
		var (
			state, machine      string
			actor               Actor
			polledAt, expiresAt time.Time
		)
		id, now := Hash(deviceCode), a.now()
		err := tx.QueryRowContext(ctx, `
			UPDATE devices SET state = state WHERE id = $1
			RETURNING state, machine, COALESCE(person_id, ''), polled_at, expires_at`, id).
			Scan(&state, &machine, &actor.Person, store.Time(&polledAt), store.Time(&expiresAt))
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return pollError("invalid_grant", "this device code is unknown or has been used")
		case err != nil:
			return err
		case !now.Before(expiresAt):
			return pollError("expired_token", "the code expired before it was approved")
		case state == denied:
			return pollError("access_denied", "the sign-in was denied")
		case state == approved:
			if secret, err = a.issue(ctx, tx, actor, Machine, machine); err != nil {
				return err
			}
			_, err = tx.ExecContext(ctx, `DELETE FROM devices WHERE id = $1`, id)
			return err
		case now.Sub(polledAt) < pollInterval-pollMargin:
			return pollError("slow_down", "polls must be 5 seconds apart")
		}
		refusal = pollError("authorization_pending", "nobody has approved the code yet")
		if !probe {
			_, err = tx.ExecContext(ctx, `UPDATE devices SET polled_at = $1 WHERE id = $2`, now.UnixMilli(), id)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return secret, refusal
}

func newUserCode() string {
	code := make([]byte, userCodeLength)
	for i := range code {
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(userCodeLetters)))) // rand.Reader never fails
		code[i] = userCodeLetters[n.Int64()]
	}
	return string(code)
}

func showUserCode(code string) string {
	return strings.ToUpper(code[:userCodeLength/2] + "-" + code[userCodeLength/2:])
}

func pollError(code, detail string) error {
	return wire.Errorf(http.StatusBadRequest, code, "%s", detail)
}

func noDevice() error {
	return wire.NotFound("no machine is waiting with that code; check it, or run `brainmod login` again, since a code lasts 15 minutes and works once")
}
