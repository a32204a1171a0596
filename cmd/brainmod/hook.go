package main

import (
	"context"
	"os"
	"strconv"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/agents"
	"github.com/brainmod/brainmod/client/daemon"
	"github.com/brainmod/brainmod/internal/wire"
)

type hookCmd struct {
	Agent string `arg:"" enum:"claude,codex,gemini,cursor,statusline" help:"claude, codex, gemini or cursor; or statusline, for Claude Code's status line."`
}

// Run must never exit with status 2, which an agent takes for a refusal.
func (c hookCmd) Run(app *app) error {
	machine, err := client.ThisMachine()
	if err != nil {
		return err
	}
	background := daemon.NewClient(machine)
	if c.Agent == "statusline" {
		agents.StatusLine(app.ctx, app.stdin, app.stdout, func(ctx context.Context, host string) (wire.View, error) {
			return background.View(ctx, host, statusColumns())
		})
		return nil
	}
	hook := agents.Hook{Agent: agents.Agent(c.Agent), Send: background.Send, Home: machine.Home}
	hook.Run(app.ctx, app.stdin, app.stdout, app.stderr)
	return nil
}

// statusColumns is the terminal's width less the margins that Claude Code gives its status line.
func statusColumns() int {
	const usual, margins = 80, 4
	columns, err := strconv.Atoi(os.Getenv("COLUMNS"))
	if err != nil || columns <= margins {
		columns = usual
	}
	return columns - margins
}
