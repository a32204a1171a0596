package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/daemon"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/server"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// TestScripts runs testdata/*.txtar against the real binary. Beside testscript's own commands:
//
//	server            starts a server; sets $BRAINMOD_SERVER, and $BRAINMOD_DATA for `admin`
//	machine NAME      switches to a machine of that name, which is signed out at first
//	person LOGIN      switches to the machine of that name and signs it in
//	team NAME LOGIN…  makes a team, owned by the first
//	clone DIR [URL]   makes a git repo with one commit and that origin
//	capture VAR       sets $VAR to the last command's output
//	expand FILE       replaces $VARIABLES in a file
//	eventually REGEXP COMMAND…  runs a command until its output matches
func TestScripts(t *testing.T) {
	t.Parallel()
	bin := filepath.Dir(testenv.Binary(t))
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("BRAINMOD_HOME", filepath.Join(env.WorkDir, "machines", "default"))
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			env.Values["world"] = &world{t: env.T().(testing.TB)}
			env.Defer(func() { stopDaemons(t, env.WorkDir) })
			return os.MkdirAll(env.Getenv("HOME"), 0o700)
		},
		Cmds: scriptCommands,
	})
}

type world struct {
	t    testing.TB
	node *testserver.Node
}

func worldOf(ts *testscript.TestScript) *world { return ts.Value("world").(*world) }

func stopDaemons(t *testing.T, work string) {
	homes, _ := filepath.Glob(filepath.Join(work, "machines", "*"))
	for _, home := range homes {
		if err := daemon.NewClient(client.MachineAt(home)).Stop(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

func useMachine(ts *testscript.TestScript, name string) client.Machine {
	home := filepath.Join(ts.Getenv("WORK"), "machines", name)
	ts.Setenv("BRAINMOD_HOME", home)
	return client.MachineAt(home)
}

// scriptCommands may be added to by other test files.
var scriptCommands = map[string]func(ts *testscript.TestScript, negate bool, args []string){
	"server": func(ts *testscript.TestScript, _ bool, _ []string) {
		w := worldOf(ts)
		stores := testenv.Embedded(w.t)
		w.node = testserver.Start(w.t, stores, func(c *server.Config) { c.Now = time.Now })
		ts.Setenv("BRAINMOD_SERVER", w.node.URL)
		ts.Setenv("BRAINMOD_DATA", stores.Data)
	},
	"machine": func(ts *testscript.TestScript, _ bool, args []string) { useMachine(ts, args[0]) },
	"person": func(ts *testscript.TestScript, _ bool, args []string) {
		machine := useMachine(ts, args[0])
		if signIn, _ := machine.SignIn(); signIn.Token == "" {
			person := worldOf(ts).node.Person(args[0])
			ts.Check(machine.SaveSignIn(client.SignIn{Server: person.Server, Token: person.Token, Login: args[0]}))
		}
	},
	"team": func(ts *testscript.TestScript, _ bool, args []string) {
		node := worldOf(ts).node
		var people []testserver.Person
		for _, login := range args[1:] {
			people = append(people, node.Person(login))
		}
		node.Team(args[0], people[0], people[1:]...)
	},
	"clone": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(ts.Exec("git", "init", "-q", "-b", "main", args[0]))
		ts.Check(ts.Exec("git", "-C", args[0], "add", "-A"))
		ts.Check(ts.Exec("git", "-C", args[0], "commit", "-q", "--allow-empty", "-m", "Start"))
		if len(args) > 1 {
			ts.Check(ts.Exec("git", "-C", args[0], "remote", "add", "origin", args[1]))
		}
	},
	"capture": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
	},
	"expand": func(ts *testscript.TestScript, _ bool, args []string) {
		for _, file := range args {
			ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o600))
		}
	},
	"eventually": func(ts *testscript.TestScript, _ bool, args []string) {
		for deadline := time.Now().Add(testenv.Patience); ; time.Sleep(50 * time.Millisecond) {
			err := ts.Exec(args[1], args[2:]...)
			if regexp.MustCompile("(?m)" + args[0]).MatchString(ts.ReadFile("stdout")) {
				return
			}
			if time.Now().After(deadline) {
				ts.Fatalf("no match for %s in %q (%v)", args[0], ts.ReadFile("stdout")+ts.ReadFile("stderr"), err)
			}
		}
	},
}
