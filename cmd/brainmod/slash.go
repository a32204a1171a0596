package main

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/brainmod/brainmod/internal/wire"
)

// slashCmd runs `/brain …` and `/team …` for the Claude Code mod.
type slashCmd struct {
	Session string
	Option  map[string]string `mapsep:"none"`
	Name    string            `arg:"" enum:"brain,team"`
	Line    string            `arg:"" optional:""`
}

func (c slashCmd) Run(app *app) error {
	line := strings.TrimSpace(c.Line)
	if c.Name == "team" {
		line = "team " + line
	}
	// Splitting at single spaces loses nothing: typed joins the words again.
	args := strings.Split(line, " ")
	command, _ := descend(newParser(app, &cli{}).Model.Node, args)
	if !takesTyped(command) {
		args = slashWords(line)
	}
	if len(args) > 0 && slices.Contains([]string{"serve", "hook", "slash"}, args[0]) {
		return wire.Invalid("run `brainmod %s` in a terminal of its own", args[0])
	}
	app.session, app.hostOptions = c.Session, c.Option
	return app.run(args)
}

// slashWords honours quotes, for paths with spaces. A line that is not plain
// quoting, such as one with an apostrophe or a Windows path, is split at spaces.
func slashWords(line string) []string {
	if strings.ContainsAny(line, `"'`) && !strings.ContainsAny(line, "\\$`#") {
		if words, err := shell.Fields(line, func(string) string { return "" }); err == nil {
			return words
		}
	}
	return strings.Fields(line)
}
