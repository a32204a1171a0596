package main

import (
	"log/slog"
	"os"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/daemon"
)

type daemonCmd struct {
	Foreground daemonRunCmd   `cmd:"" name:"run" default:"1" help:"Run it in the foreground. Agents start it by themselves."`
	Start      daemonStartCmd `cmd:"" help:"Start it in the background, if it is not running."`
	Stop       daemonStopCmd  `cmd:"" help:"Stop it. The next agent that needs it starts it again."`
}

type daemonRunCmd struct{}

func (daemonRunCmd) Run(app *app) error {
	machine, err := client.ThisMachine()
	if err != nil {
		return err
	}
	return daemon.Run(app.ctx, machine, slog.New(slog.NewTextHandler(app.stderr, nil)))
}

type daemonStartCmd struct{}

func (daemonStartCmd) Run(app *app) error {
	machine, err := client.ThisMachine()
	if err != nil {
		return err
	}
	socket, err := daemon.NewClient(machine).Start(app.ctx)
	if err != nil {
		return err
	}
	// The mod cannot see its own process id or environment as the daemon needs them.
	return app.say(map[string]any{"socket": socket, "pid": os.Getppid(), "server": os.Getenv("BRAINMOD_SERVER")}, "The daemon is running.")
}

type daemonStopCmd struct{}

func (daemonStopCmd) Run(app *app) error {
	machine, err := client.ThisMachine()
	if err != nil {
		return err
	}
	if err := daemon.NewClient(machine).Stop(app.ctx); err != nil {
		return err
	}
	return app.say(map[string]bool{"stopped": true}, "The daemon is stopped.")
}
