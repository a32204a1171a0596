package main

import (
	"regexp"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	// noteid VAR sets $VAR to the id of the note that the last command saved or shared.
	scriptCommands["noteid"] = func(ts *testscript.TestScript, _ bool, args []string) {
		found := regexp.MustCompile(`(?:Saved|Shared as) (\w+)`).FindStringSubmatch(ts.ReadFile("stdout"))
		if found == nil {
			ts.Fatalf("the last command saved no note")
		}
		ts.Setenv(args[0], found[1])
	}
}
