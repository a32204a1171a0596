package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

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
	Server       string `placeholder:"URL" help:"The server to sign in to (default: the one that status shows)."`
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
	replaced, _ := inFile(machine).SignIn() // one that cannot be read cannot be revoked either
	if err := machine.SaveSignIn(client.SignIn{Server: server, Token: token, Login: me.Login, Insecure: insecure}); err != nil {
		return nil, me, err
	}
	if replaced.Token != "" && replaced.Token != token {
		retire(app, machine, replaced)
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
	typed, err := readSecret(app, "Paste the token (it stays hidden): ")
	if err != nil {
		return "", err
	}
	token, err := text.Decode([]byte(typed))
	if token = strings.Trim(token, " \t\r\n\"'"); err != nil || !strings.HasPrefix(token, "bm_") || len(strings.Fields(token)) != 1 {
		return "", wire.Invalid("standard input must hold one token, which starts with bm_")
	}
	return token, nil
}

// readSecret reads standard input, which a terminal does not echo.
func readSecret(app *app, prompt string) (string, error) {
	input, ok := app.stdin.(*os.File)
	if !ok || !term.IsTerminal(int(input.Fd())) {
		piped, err := io.ReadAll(io.LimitReader(app.stdin, 4096))
		return string(piped), err
	}
	terminal := int(input.Fd())
	echoing, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	defer term.Restore(terminal, echoing) //nolint:errcheck // needed only after Ctrl-C
	fmt.Fprint(app.stderr, prompt)
	return app.await(func() (string, error) {
		typed, err := term.ReadPassword(terminal)
		fmt.Fprintln(app.stderr)
		return string(typed), err
	})
}

func warnOfTokenVariable(app *app, machine client.Machine) {
	if machine.Token != "" {
		app.warn("BRAINMOD_TOKEN is set, and signs you in wherever it is; unset it")
	}
}
