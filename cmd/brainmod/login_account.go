package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

type tokenCmd struct {
	List   tokenListCmd   `cmd:"" default:"1" help:"List your machines, browsers and API tokens."`
	Create tokenCreateCmd `cmd:"" help:"Create an API token and print it, once."`
	Revoke tokenRevokeCmd `cmd:"" help:"Sign a machine, browser or API token out."`
}

type tokenListCmd struct{}

func (tokenListCmd) Run(app *app) error {
	api, me, err := app.me()
	if err != nil {
		return err
	}
	tokens, err := api.Tokens(app.ctx)
	if err != nil {
		return err
	}
	return app.print(wire.Tokens{Tokens: tokens}, func(w io.Writer) {
		for _, token := range tokens {
			kind := token.Kind
			if token.ReadOnly {
				kind += ", reads only"
			}
			if i := slices.IndexFunc(me.Teams, func(team wire.Team) bool { return team.ID == token.Team }); i >= 0 {
				kind += ", only " + me.Teams[i].Name
			} else if token.Team != "" {
				kind += ", only a team that you are no longer in"
			}
			used := "used " + text.Ago(time.Since(token.UsedAt))
			if token.Current {
				used = "this machine"
			}
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", token.ID, text.Line(token.Name), text.Line(kind), used)
		}
	})
}

type tokenCreateCmd struct {
	Team     string `placeholder:"NAME" help:"Limit it to one team."`
	ReadOnly bool   `help:"Limit it to reading."`
	Name     typed  `arg:"" help:"What it is for."`
}

func (c tokenCreateCmd) Run(app *app) error {
	api, err := app.api()
	if err != nil {
		return err
	}
	token, err := api.CreateToken(app.ctx, wire.NewToken{Name: c.Name.name(), Team: c.Team, ReadOnly: c.ReadOnly})
	if err != nil {
		return err
	}
	return app.say(token, "%s", token.Secret)
}

type tokenRevokeCmd struct {
	ID string `arg:"" help:"Its id, from the list."`
}

func (c tokenRevokeCmd) Run(app *app) error {
	api, err := app.api()
	if err != nil {
		return err
	}
	if err := api.RevokeToken(app.ctx, c.ID); err != nil {
		return err
	}
	return app.say(map[string]string{"revoked": c.ID}, "Revoked.")
}

type accountCmd struct {
	Export accountExportCmd `cmd:"" help:"Print all that the server keeps about you, as JSON."`
	Delete accountDeleteCmd `cmd:"" help:"Delete your account, with your personal notes and messages."`
}

type accountExportCmd struct{}

func (accountExportCmd) Run(app *app) error {
	api, err := app.api()
	if err != nil {
		return err
	}
	export, err := api.Export(app.ctx)
	if err != nil {
		return err
	}
	return printJSON(app.stdout, export, "  ")
}

type accountDeleteCmd struct {
	Yes bool `help:"Do not ask."`
}

func (c accountDeleteCmd) Run(app *app) error {
	api, me, err := app.me()
	if err != nil {
		return err
	}
	question := fmt.Sprintf("Delete @%s on %s for good, with its personal notes and messages, and the teams that you are alone in with their notes?", me.Login, api.Server)
	if err := app.agree(c.Yes, question); err != nil {
		return err
	}
	if err := api.DeleteAccount(app.ctx, me.Login); err != nil {
		return err
	}
	machine, err := client.ThisMachine()
	if err == nil && machine.Token == "" {
		err = machine.SignOut()
	}
	if err != nil {
		return err
	}
	return app.say(map[string]string{"deleted": me.Login}, "Deleted @%s. brainmod now works on this machine only.", me.Login)
}
