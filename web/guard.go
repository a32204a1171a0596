package web

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/brainmod/brainmod/internal/wire"
)

const (
	maxForm = 256 << 10
	// A page that waits on a dead store fails after this long.
	pageTimeout = 10 * time.Second

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// A handler answers a visit. An error that it returns becomes a page of its own.
type handler func(*visit) error

// public serves anyone, within the limit of their account or else of their address.
func (s *Site) public(handle handler) http.Handler {
	return s.metered(func(v *visit) error { return s.Quota.Request(v.ctx, v.actor.Person) }, handle)
}

// private serves a person who is signed in, and asks anyone else to sign in.
func (s *Site) private(handle handler) http.Handler { return s.public(needsSignIn(handle)) }

// reserved is private on the browser's own budget. So an open board takes no requests from
// a person's agents, and a token that uses them all up cannot keep itself from being revoked.
func (s *Site) reserved(handle handler) http.Handler {
	return s.metered(func(v *visit) error { return s.budget.spend(v.actor.Token) }, needsSignIn(handle))
}

func needsSignIn(handle handler) handler {
	return func(v *visit) error {
		if !v.signedIn() {
			return v.askToSignIn()
		}
		return handle(v)
	}
}

// metered charges a person who is signed in through charge, and anyone else by address.
func (s *Site) metered(charge, handle handler) http.Handler {
	return s.unmetered(func(v *visit) error {
		err := v.identify()
		switch {
		case err != nil:
		case v.signedIn():
			err = charge(v)
		default:
			err = s.Quota.Address(v.ctx, v.r.RemoteAddr)
		}
		if err != nil {
			return err
		}
		return handle(v)
	})
}

// unmetered applies only the protections that every route has.
func (s *Site) unmetered(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), pageTimeout)
		defer cancel()
		s.protect(w.Header())
		v := &visit{site: s, ctx: ctx, w: w, r: r.WithContext(ctx), status: http.StatusOK}
		err := s.readForm(v)
		if err == nil {
			err = handle(v)
		}
		if err != nil {
			v.fail(err)
		}
	})
}

func (s *Site) protect(header http.Header) {
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	// Paths hold codes, so no Referer may carry one. no-referrer would also blank the
	// Origin of our own forms, which is all that the origin check has over plain HTTP.
	header.Set("Referrer-Policy", "strict-origin")
	header.Set("Cache-Control", "no-store")
	if s.secure {
		header.Set("Strict-Transport-Security", "max-age=31536000")
	}
}

func (s *Site) readForm(v *visit) error {
	if v.r.Method != http.MethodPost {
		v.form = v.r.URL.Query()
		return nil
	}
	if s.origins.Check(v.r) != nil {
		return wire.Forbidden("this form was sent from another site, so nothing was done")
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxForm)
	err := v.r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return wire.Errorf(http.StatusRequestEntityTooLarge, wire.CodeTooLarge, "the form is larger than %d KiB", maxForm>>10)
	}
	if err != nil {
		return wire.Invalid("the form is not URL-encoded")
	}
	v.form = v.r.PostForm
	return nil
}
