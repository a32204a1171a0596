package web

import (
	"net/http"
	"net/url"
	"time"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	tokenCookie  = "brainmod"        // the browser's token
	noticeCookie = "brainmod_notice" // a line for the next page
	returnCookie = "brainmod_return" // the page to come back to after signing in
	githubCookie = "brainmod_github" // a sign-in with GitHub that is under way

	// The longest that browsers allow. The server ends a token sooner if it goes unused.
	tokenLife  = 400 * 24 * time.Hour
	noticeLife = time.Minute
	signInLife = 15 * time.Minute
)

// Under https, the prefix stops a sibling subdomain from planting a cookie of ours.
func (s *Site) cookieName(name string) string {
	if s.secure {
		return "__Host-" + name
	}
	return name
}

// Lax and not Strict, since people arrive by links from GitHub, chat and their terminal.
func (v *visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.site.cookieName(name), Value: url.QueryEscape(value), Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: v.site.secure, SameSite: http.SameSiteLaxMode,
	})
}

func (v *visit) cookie(name string) string {
	cookie, err := v.r.Cookie(v.site.cookieName(name))
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(cookie.Value) // empty if we did not write it
	return value
}

// takeCookie reads a cookie and deletes it.
func (v *visit) takeCookie(name string) string {
	value := v.cookie(name)
	if value != "" {
		v.setCookie(name, "", -time.Second)
	}
	return value
}

// identify finds who is visiting. A store that is down signs nobody out.
func (v *visit) identify() error {
	token := v.cookie(tokenCookie)
	if token == "" {
		return nil
	}
	actor, err := v.site.Accounts.Authenticate(v.ctx, token)
	if wire.HasCode(err, wire.CodeUnauthorized) || (err == nil && actor.Kind != auth.Browser) {
		v.takeCookie(tokenCookie)
		return nil
	}
	v.actor = actor
	return err
}
