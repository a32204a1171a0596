package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

type loginCommands struct {
	Login   loginCmd   `cmd:"" help:"Sign this machine in."`
	Logout  logoutCmd  `cmd:"" help:"Revoke this machine's token and return to local mode."`
	Token   tokenCmd   `cmd:"" help:"List what is signed in as you; create and revoke API tokens."`
	Account accountCmd `cmd:"" help:"Export your data, or delete your account."`
}

type loginCmd struct {
	Server       string `placeholder:"URL" help:"The server to sign in to (default: the one in force)."`
	WithToken    bool   `help:"Read a token from standard input instead of using a browser."`
	InsecureHTTP bool   `name:"insecure-http" help:"Allow an unencrypted server that is not on this machine."`
}

func (c loginCmd) Run(app *app) error {
	api, me, err := c.signIn(app, "")
	if err != nil {
		return err
	}
	result := struct {
		Server string `json:"server"`
		wire.Me
	}{api.Server, me}
	err = app.print(result, func(w io.Writer) {
		fmt.Fprintf(w, "Signed in to %s as @%s.\n", api.Server, text.Line(me.Login))
		if len(me.Teams) == 0 {
			fmt.Fprintln(w, noTeamYet)
		}
	})
	afterSignIn(app)
	return err
}

// signIn gets a token, has the server confirm it, and only then saves it.
func (c loginCmd) signIn(app *app, invite string) (api *client.Client, me wire.Me, err error) {
	machine, err := client.ThisMachine()
	if err != nil {
		return nil, me, err
	}
	insecure := c.InsecureHTTP || machine.Insecure
	server, err := client.CheckServer(cmp.Or(c.Server, machine.Server, machine.Options(app.hostOptions).Server), insecure)
	if err != nil {
		return nil, me, err
	}
	var token string
	if c.WithToken {
		token, err = readToken(app)
	} else {
		token, err = approveInBrowser(app, client.New(server, ""), machine.Name(), invite)
	}
	if err != nil {
		return nil, me, err
	}
	api = client.New(server, token)
	if me, err = api.Me(app.ctx); wire.HasCode(err, wire.CodeUnauthorized) {
		return nil, me, wire.Invalid("%s does not accept that token: it is revoked, expired or from another server", server)
	} else if err != nil {
		return nil, me, err
	}
	if err := machine.SaveSignIn(client.SignIn{Server: server, Token: token, Login: me.Login, Insecure: insecure}); err != nil {
		return nil, me, err
	}
	if inForce := machine.Options(app.hostOptions).Server; inForce != server {
		app.warn("BRAINMOD_SERVER or the server option still names %s; change it, or this sign-in will not be used", inForce)
	}
	warnOfTokenVariable(app, machine)
	return api, me, nil
}

// afterSignIn cannot fail the command: the machine is signed in by now.
func afterSignIn(app *app) {
	if err := offerUpload(app); err != nil {
		app.warn("could not look for notes to upload: %s", err)
	}
}

func approveInBrowser(app *app, api *client.Client, machine, invite string) (string, error) {
	login, err := api.StartLogin(app.ctx, machine, invite)
	if err != nil {
		return "", err
	}
	err = app.say(login, "Your code is %s. Open this link, check that the code matches, and approve:\n\n  %s\n\nWaiting for up to 15 minutes…",
		text.Line(login.Code), text.Line(login.URL))
	if err != nil {
		return "", err
	}
	return login.Wait(app.ctx)
}

func readToken(app *app) (string, error) {
	var typed []byte
	var err error
	if input, ok := app.stdin.(*os.File); ok && term.IsTerminal(int(input.Fd())) {
		fmt.Fprint(app.stderr, "Paste the token: ")
		typed, err = term.ReadPassword(int(input.Fd()))
		fmt.Fprintln(app.stderr)
	} else {
		typed, err = io.ReadAll(io.LimitReader(app.stdin, 4096))
	}
	if err != nil {
		return "", err
	}
	token, err := text.Decode(typed)
	if token = strings.Trim(token, " \t\r\n\"'"); err != nil || !strings.HasPrefix(token, "bm_") || len(strings.Fields(token)) != 1 {
		return "", wire.Invalid("standard input must hold one token, which starts with bm_")
	}
	return token, nil
}

type logoutCmd struct{}

func (logoutCmd) Run(app *app) error {
	machine, err := client.ThisMachine()
	if err != nil {
		return err
	}
	defer warnOfTokenVariable(app, machine)
	machine.Token = "" // that one belongs to whoever set it
	var result struct {
		Revoked bool `json:"revoked"`
	}
	signIn, failure := machine.SignIn()
	if failure == nil && signIn.Token == "" {
		return app.say(result, "This machine is not signed in.")
	}
	if err := machine.SignOut(); err != nil {
		return err
	}
	if failure == nil {
		ctx, cancel := context.WithTimeout(app.ctx, 5*time.Second)
		defer cancel()
		failure = client.New(signIn.Server, signIn.Token).RevokeToken(ctx, "current")
	}
	if result.Revoked = failure == nil || wire.HasCode(failure, wire.CodeUnauthorized); !result.Revoked {
		return app.say(result, "Signed out, but the token was not revoked: %s\nRevoke it on your account page.", failure)
	}
	return app.say(result, "Signed out, and the token is revoked. brainmod now works on this machine only.")
}

func warnOfTokenVariable(app *app, machine client.Machine) {
	if machine.Token != "" {
		app.warn("BRAINMOD_TOKEN is set, and signs you in wherever it is; unset it")
	}
}
