package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/setup"
	"github.com/brainmod/brainmod/internal/text"
)

type doctorCmd struct{}

func (doctorCmd) Run(app *app) error {
	machine, err := setup.Here()
	if err != nil {
		return err
	}
	state, err := client.ThisMachine()
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	checks := slices.Concat(
		[]setup.Check{machine.CheckBinary()},
		setup.CheckService(app.ctx, state, state.Options(app.hostOptions)),
		[]setup.Check{setup.CheckRepo(app.ctx, dir)},
		machine.CheckAgents(app.ctx),
	)
	protected := !slices.ContainsFunc(checks, func(check setup.Check) bool { return check.State == setup.Fail })
	err = app.print(map[string]any{"protected": protected, "checks": checks}, func(w io.Writer) {
		for _, check := range checks {
			fmt.Fprintf(w, "%s\t%s\t%s\n", check.State, check.Name, text.Line(check.Detail))
			if check.Fix != "" {
				fmt.Fprintf(w, "\t\tfix: %s\n", check.Fix)
			}
		}
	})
	if err == nil && !protected {
		return exit(1)
	}
	return err
}
