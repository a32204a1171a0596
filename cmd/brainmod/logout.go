package main

import (
	"context"
	"time"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/daemon"
	"github.com/brainmod/brainmod/internal/wire"
)

// revokePatience bounds each step of giving up a token, since its server may be gone for good.
const revokePatience = 5 * time.Second

type logoutCmd struct{}

func (logoutCmd) Run(app *app) error {
	machine, err := client.ThisMachine()
	if err != nil {
		return err
	}
	defer warnOfTokenVariable(app, machine)
	var result struct {
		Revoked bool `json:"revoked"`
	}
	signIn, failure := inFile(machine).SignIn()
	if failure == nil && signIn.Token == "" {
		return app.say(result, "This machine is not signed in.")
	}
	if err := machine.SignOut(); err != nil {
		return err
	}
	if failure == nil {
		failure = revoke(app, machine, signIn)
	}
	if result.Revoked = failure == nil; !result.Revoked {
		return app.say(result, "Signed out, but the token was not revoked: %s\nRevoke it on your account page.", failure)
	}
	return app.say(result, "Signed out, and the token is revoked. brainmod now works on this machine only.")
}

// inFile is the machine without BRAINMOD_TOKEN, which belongs to whoever set it.
func inFile(machine client.Machine) client.Machine {
	machine.Token = ""
	return machine
}

// revoke ends a token that the credentials file no longer holds.
func revoke(app *app, machine client.Machine, old client.SignIn) error {
	// The daemon needs the token to withdraw its sessions, which would otherwise hold their files for two more minutes.
	if background := daemon.NewClient(inFile(machine)); background.Running() {
		ctx, cancel := context.WithTimeout(app.ctx, revokePatience)
		defer cancel()
		_, _ = background.Status(ctx)
	}
	ctx, cancel := context.WithTimeout(app.ctx, revokePatience)
	defer cancel()
	if err := client.New(old.Server, old.Token).RevokeToken(ctx, "current"); !wire.HasCode(err, wire.CodeUnauthorized) {
		return err
	}
	return nil
}

// retire revokes the token that a new sign-in replaced, unless it is an API token, which may serve elsewhere too.
func retire(app *app, machine client.Machine, old client.SignIn) {
	ctx, cancel := context.WithTimeout(app.ctx, revokePatience)
	defer cancel()
	_, err := client.New(old.Server, old.Token).Tokens(ctx) // refused to an API token, and to a dead one
	if err == nil {
		err = revoke(app, machine, old)
	} else if wire.HasCode(err, wire.CodeForbidden) || wire.HasCode(err, wire.CodeUnauthorized) {
		return
	}
	if err != nil {
		app.warn("this machine's earlier token was not revoked: %s; revoke it on your account page there", err)
	}
}
