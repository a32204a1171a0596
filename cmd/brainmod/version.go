package main

import "github.com/brainmod/brainmod/internal/build"

type versionCmd struct{}

func (versionCmd) Run(app *app) error {
	return app.say(map[string]string{"version": build.Version()}, "brainmod %s", build.Version())
}
