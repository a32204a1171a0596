package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/brainmod/brainmod/client/agents"
	"github.com/brainmod/brainmod/client/setup"
	"github.com/brainmod/brainmod/internal/wire"
)

type setupCommands struct {
	Setup  setupCmd  `cmd:"" help:"Connect the coding agents on this machine to brainmod."`
	Doctor doctorCmd `cmd:"" help:"Check that edits are protected, and say how to fix what is not."`
}

type setupCmd struct {
	Agent  string `arg:"" optional:"" help:"claude, codex, gemini or cursor. Without it, each one that is installed."`
	DryRun bool   `help:"Say what would change, and change nothing."`
	Remove bool   `xor:"way" help:"Take brainmod out again."`
	Hooks  bool   `xor:"way" help:"Give Claude Code hooks and a status line instead of the mod, where mods are not allowed."`

	Capture bool `help:"Set up this repo instead: write the GitHub workflow that captures notes on merge."`
}

// Run goes on past an agent whose settings it cannot change, and then fails.
func (c setupCmd) Run(app *app) error {
	if c.Capture {
		return c.capture(app)
	}
	machine, err := setup.Here()
	if err != nil {
		return err
	}
	chosen, err := c.agents(machine)
	if err != nil {
		return err
	}
	plans := []setup.Plan{}
	var failures []error
	for _, agent := range chosen {
		plan, err := machine.Plan(agent, setup.Options{Remove: c.Remove, Hooks: c.Hooks, Commands: true})
		if err == nil && !c.DryRun {
			err = plan.Apply()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", agent.Title(), err))
			continue
		}
		plans = append(plans, plan)
	}
	err = app.print(map[string]any{"dry_run": c.DryRun, "agents": plans}, func(w io.Writer) { c.describe(w, plans) })
	return errors.Join(append(failures, err)...)
}

func (c setupCmd) agents(machine setup.Machine) ([]agents.Agent, error) {
	named := agents.Agent(strings.ToLower(c.Agent))
	switch {
	case slices.Contains(agents.All(), named):
		return []agents.Agent{named}, nil
	case named != "":
		return nil, wire.Invalid("%q is not claude, codex, gemini or cursor", c.Agent)
	case c.Remove:
		return agents.All(), nil
	}
	if found := machine.Found(); len(found) > 0 {
		return found, nil
	}
	return nil, wire.NotFound("no coding agent was found; install one, or name it, as in `brainmod setup claude`")
}

func (c setupCmd) describe(w io.Writer, plans []setup.Plan) {
	changed := false
	for _, plan := range plans {
		if len(plan.Changes) == 0 {
			fmt.Fprintf(w, "%s\tnothing to change\n", plan.Agent.Title())
		}
		for _, change := range plan.Changes {
			changed = true
			fmt.Fprintf(w, "%s\t%s: %s\n", plan.Agent.Title(), change.Action, change.Path)
		}
		for _, advice := range plan.Advice {
			fmt.Fprintf(w, "\t%s\n", advice)
		}
	}
	switch {
	case changed && c.DryRun:
		fmt.Fprintln(w, "This was a dry run: nothing was changed.")
	case changed && c.Remove:
		fmt.Fprintln(w, "Done. Agents that are running keep brainmod until they restart.")
	case changed:
		fmt.Fprintln(w, "Done. Restart any agent that is running; `brainmod doctor` checks the result.")
	}
}
