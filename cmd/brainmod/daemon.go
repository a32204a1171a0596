package main

import (
	"os"
)

type daemonCmd struct {
	Start daemonStartCmd `cmd:"" help:"Start it in the background, if it is not running."`
	Stop  daemonStopCmd  `cmd:"" help:"Stop it. The next agent that needs it starts it again."`
}

type daemonStartCmd struct{}

func (daemonStartCmd) Run(app *app) error {
	background, err := app.daemon()
	if err != nil {
		return err
	}
	socket, err := background.Start(app.ctx)
	if err != nil {
		return err
	}
	// The mod cannot see its own process id or environment as the daemon needs them.
	return app.say(map[string]any{"socket": socket, "pid": os.Getppid(), "server": os.Getenv("BRAINMOD_SERVER")}, "The daemon is running.")
}

type daemonStopCmd struct{}

func (daemonStopCmd) Run(app *app) error {
	background, err := app.daemon()
	if err != nil {
		return err
	}
	if err := background.Stop(app.ctx); err != nil {
		return err
	}
	return app.say(map[string]bool{"stopped": true}, "The daemon is stopped.")
}
