package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/options"
	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/wire"
)

type optionCommands struct {
	Config     configCmd     `cmd:"" help:"Show the options, or set one for every agent."`
	ShareFiles shareFilesCmd `cmd:"" help:"Show teammates the paths that agents edit in this repo, or stop."`
	Private    privateCmd    `cmd:"" help:"Keep this repo off the server altogether, or stop."`
}

type configCmd struct {
	Name  string   `arg:"" optional:"" help:"server, holdMode, holdModeHeadless, holdWindowMinutes, sharedFiles, band or notesPerTurn."`
	Value []string `arg:"" optional:"" help:"The new value."`
	Unset bool     `help:"Go back to the default."`
}

func (c configCmd) Run(app *app) error {
	machine, err := client.ThisMachine()
	if err != nil {
		return err
	}
	name, value, joined := strings.Cut(c.Name, "=")
	if joined {
		c.Value = append([]string{value}, c.Value...)
	}
	if c.Unset && name == "" {
		return wire.Invalid("name the option to unset, as in `brainmod config holdMode --unset`")
	}
	if c.Unset {
		c.Value = []string{""}
	}
	if len(c.Value) > 0 {
		if err := machine.SetOption(name, strings.Join(c.Value, ",")); err != nil {
			return err
		}
	}
	resolved := machine.Options(app.hostOptions)
	settings := resolved.Settings
	if name != "" {
		if name, _, err = options.Parse(name, ""); err != nil {
			return err
		}
		settings = []wire.Setting{*resolved.Setting(name)}
	}
	for _, problem := range resolved.Problems {
		app.warn("%s", problem)
	}
	return app.print(map[string]any{"options": settings}, func(w io.Writer) { printSettings(w, "", settings) })
}

func printSettings(w io.Writer, indent string, settings []wire.Setting) {
	for _, setting := range settings {
		fmt.Fprintf(w, "%s%s\t%s\t(%s)\n", indent, setting.Name, cmp.Or(setting.Value, "none"), setting.Source)
	}
}

type shareFilesCmd struct {
	State string `arg:"" enum:"on,off" help:"on or off."`
}

func (c shareFilesCmd) Run(app *app) error {
	repo, err := app.repo()
	if err != nil {
		return err
	}
	on := c.State == "on"
	switch {
	case repo.Local:
		return wire.Invalid("this repo has no remote, so nothing about its files is ever sent")
	case repo.Private && on:
		return wire.Invalid("this repo is private; run `brainmod private off` first")
	}
	machine, err := client.ThisMachine()
	if err != nil {
		return err
	}
	saved, err := machine.SavedOptions()
	if err != nil {
		return err
	}
	// By URL, so that a repo of the same name on another host is not shared along with it.
	if err := machine.SetOption(options.SharedFiles, options.SetShared(saved[options.SharedFiles], repo.URL, on)); err != nil {
		return err
	}
	result := map[string]any{"repo": repo.Name, "shares_files": on}
	if on {
		return app.say(result, "Teammates now see which files your agents edit in %s.", repo.Name)
	}
	return app.say(result, "Teammates no longer see file paths from %s. Holds still work.", repo.Name)
}

type privateCmd struct {
	State string `arg:"" enum:"on,off" help:"on or off."`
}

func (c privateCmd) Run(app *app) error {
	repo, err := app.repo()
	if err != nil {
		return err
	}
	disk := workspace.New()
	defer disk.Close()
	on := c.State == "on"
	if err := disk.SetPrivate(app.ctx, repo.Root, on); err != nil {
		return err
	}
	result := map[string]any{"repo": repo.Name, "private": on}
	if on {
		return app.say(result, "%s is private: nothing about it leaves this machine, and only your own agents hold one another.", repo.Name)
	}
	return app.say(result, "%s is no longer private: teammates see your agents in it.", repo.Name)
}
