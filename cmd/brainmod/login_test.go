package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

// More commands for scripts:
//
//	approving LOGIN ARG…  runs brainmod, and approves as LOGIN the device code that it prints
//	unquoted VAR TEXT     sets $VAR to text written with Go's escapes
//	matched VAR REGEXP    sets $VAR to the first match in the last command's output
//	session LOGIN TEXT    starts a session whose every label is the text
//	unserve               stops the server
var _ = func() bool {
	scriptCommands["approving"] = approving
	scriptCommands["unquoted"] = func(ts *testscript.TestScript, _ bool, args []string) {
		value, err := strconv.Unquote(`"` + args[1] + `"`)
		ts.Check(err)
		ts.Setenv(args[0], value)
	}
	scriptCommands["matched"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], regexp.MustCompile(args[1]).FindString(ts.ReadFile("stdout")))
	}
	scriptCommands["session"] = func(ts *testscript.TestScript, _ bool, args []string) {
		w, label := worldOf(ts), args[1]
		beat := wire.Heartbeat{Machine: label, Status: label, Path: label, Repo: wire.Repo{Key: "0123456789abcdef0123456789abcdef", Name: label, Branch: label}}
		ts.Check(w.node.Person(args[0]).Do(w.t.Context(), http.MethodPut, "/v1/sessions/s1", beat, nil))
	}
	scriptCommands["unserve"] = func(ts *testscript.TestScript, _ bool, _ []string) { worldOf(ts).node.Stop() }
	return true
}()

func approving(ts *testscript.TestScript, _ bool, args []string) {
	w := worldOf(ts)
	command := exec.CommandContext(w.t.Context(), testenv.Binary(w.t), args[1:]...)
	for _, name := range []string{"PATH", "HOME", "BRAINMOD_HOME", "BRAINMOD_SERVER"} {
		command.Env = append(command.Env, name+"="+ts.Getenv(name))
	}
	command.Dir, command.Stderr = ts.MkAbs("."), ts.Stderr()
	output, err := command.StdoutPipe()
	ts.Check(err)
	ts.Check(command.Start())
	for lines := bufio.NewScanner(output); lines.Scan(); {
		fmt.Fprintln(ts.Stdout(), lines.Text())
		if link := regexp.MustCompile(`http[^\s"]+code=[^\s"]+`).FindString(lines.Text()); link != "" {
			_, err := w.node.Accounts.DecideDevice(w.t.Context(), w.node.Person(args[0]).Actor, link, true)
			ts.Check(err)
		}
	}
	ts.Check(command.Wait())
}
