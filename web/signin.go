package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/wire"
)

// askToSignIn stands in for a private page, and remembers it. The way back is
// kept in a cookie, so no link can choose it and GitHub never sees it.
func (v *visit) askToSignIn() error {
	v.refuse(wire.Errorf(http.StatusUnauthorized, wire.CodeUnauthorized, "you are signed out, so nothing was done"))
	if v.r.Method == http.MethodPost {
		v.address = "/signin"
	} else {
		v.problem = ""
		// Where it was a board's update that asked, the way back is its team's page.
		v.setCookie(returnCookie, strings.TrimSuffix(v.r.URL.RequestURI(), "/board"), signInLife)
	}
	return v.render("signin", nil)
}

func (s *Site) signInPage(v *visit) error {
	if v.signedIn() {
		return v.redirect("/", "")
	}
	return v.render("signin", nil)
}

// linkPage uses nothing up: mail scanners and chat previews open links too.
func (s *Site) linkPage(v *visit) error {
	code, _ := wire.ParseCode(v.r.PathValue("code"))
	login, err := s.Accounts.PeekLink(v.ctx, code)
	if err != nil {
		return err
	}
	return v.render("link", struct{ Login, Code string }{login, code})
}

func (s *Site) redeemLink(v *visit) error {
	token, err := s.Accounts.RedeemLink(v.ctx, v.r.PathValue("code"), browserName(v.r.UserAgent()))
	if err != nil {
		return err
	}
	return v.enter(token)
}

func (s *Site) startGitHub(v *visit) error {
	address, verifier, err := s.Accounts.StartGitHub()
	if err != nil {
		return err
	}
	v.setCookie(githubCookie, verifier, signInLife)
	http.Redirect(v.w, v.r, address, http.StatusSeeOther)
	return nil
}

// connectGitHub is a POST, so that no other site can start it. The content
// policy lets no form redirect off this server, so the next step is a refresh.
func (s *Site) connectGitHub(v *visit) error {
	address, verifier, err := s.Accounts.StartGitHub()
	if err != nil {
		return err
	}
	v.setCookie(githubCookie, verifier+" "+v.actor.Person, signInLife)
	v.w.Header().Set("Refresh", "0; url="+address)
	return v.render("message", message{Title: "Connect GitHub", Text: "Taking you to GitHub.", Link: address, LinkText: "Continue to GitHub"})
}

func (s *Site) finishGitHub(v *visit) error {
	verifier, connecting, _ := strings.Cut(v.takeCookie(githubCookie), " ")
	user, err := s.Accounts.FinishGitHub(v.ctx, verifier, v.form)
	switch {
	case err != nil:
	case connecting == "":
		err = s.signInAs(v, user)
	case connecting != v.actor.Person:
		err = wire.Forbidden("the account that began to connect GitHub is no longer signed in here; start again")
	default:
		if err = s.Accounts.ConnectGitHub(v.ctx, v.actor, user); err == nil {
			return v.redirect("/account", "GitHub is connected.")
		}
	}
	if err == nil || v.signedIn() {
		return err
	}
	return v.retry(err, "/signin", s.signInPage)
}

func (s *Site) signInAs(v *visit, user auth.GitHubUser) error {
	actor, err := s.Accounts.SignInGitHub(v.ctx, user, s.invited(v))
	if err != nil {
		return err
	}
	token, err := s.Accounts.Issue(v.ctx, actor, auth.Browser, browserName(v.r.UserAgent()))
	if err != nil {
		return err
	}
	return v.enter(token)
}

// invited reports whether the visitor came by a usable invite: to its own page, or
// to the device page by the link that `brainmod team join` prints.
func (s *Site) invited(v *visit) bool {
	from, err := url.Parse(v.cookie(returnCookie))
	if err != nil {
		return false
	}
	code, ok := strings.CutPrefix(from.Path, "/join/")
	if !ok {
		code = from.Query().Get("invite")
	}
	_, err = s.Teams.PeekInvite(v.ctx, auth.Actor{}, code)
	return err == nil
}

// enter gives the browser a new token in place of any that it had.
func (v *visit) enter(token string) error {
	if v.signedIn() {
		if err := v.site.Accounts.Revoke(v.ctx, v.actor, v.actor.Token); err != nil {
			return err
		}
	}
	v.setCookie(tokenCookie, token, tokenLife)
	return v.redirect(v.takeCookie(returnCookie), "")
}

func (s *Site) signOut(v *visit) error {
	if err := s.Accounts.Revoke(v.ctx, v.actor, v.actor.Token); err != nil {
		return err
	}
	return v.leave("You are signed out.")
}

// leave follows the end of the browser's token.
func (v *visit) leave(notice string) error {
	v.takeCookie(tokenCookie)
	return v.redirect("/", notice)
}

// browserName is all that is kept of a User-Agent: enough to tell one's browsers apart.
// Each list is in order, since Edge also claims to be Chrome, and Chrome to be Safari.
func browserName(userAgent string) string {
	first := func(unknown string, names [][2]string) string {
		for _, name := range names {
			if strings.Contains(userAgent, name[0]) {
				return name[1]
			}
		}
		return unknown
	}
	browser := first("Browser", [][2]string{
		{"Edg", "Edge"}, {"OPR/", "Opera"}, {"Firefox/", "Firefox"}, {"FxiOS/", "Firefox"},
		{"Chrome/", "Chrome"}, {"CriOS/", "Chrome"}, {"Safari/", "Safari"},
	})
	return browser + first("", [][2]string{
		{"iPhone", " on iPhone"}, {"iPad", " on iPad"}, {"Android", " on Android"}, {"Windows", " on Windows"},
		{"CrOS", " on ChromeOS"}, {"Macintosh", " on macOS"}, {"Linux", " on Linux"},
	})
}
