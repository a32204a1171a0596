package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/agent"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const (
	sshURL   = "git@github.com:acme/api.git"
	httpsURL = "https://github.com/acme/api"
	invoice  = "src/billing/invoice.ts"
)

// server is `brainmod serve` on its embedded stores.
type server struct {
	testenv.Process
	// url is what machines sign in to.
	url  string
	home *agent.Home
	t    *testing.T
}

func startServer(t *testing.T) *server {
	testenv.Program(t, "claude") // skip before building anything
	address := testenv.Address(t)
	s := &server{url: "http://" + address, home: agent.NewHome(t), t: t}
	s.Dir, s.Ready = s.home.Dir, testenv.Listening(address)
	s.Command = func() *exec.Cmd {
		return s.home.Command(s.Dir, testenv.Binary(t), "serve", "--listen", address, "--data", s.Dir)
	}
	t.Cleanup(s.Kill)
	s.Start(t)
	return s
}

// person returns a new machine, signed in as login.
func (s *server) person(login string) *machine {
	m := newMachine(s.t)
	m.Env = append(m.Env, "BRAINMOD_SERVER="+s.url)
	signIn := m.Command(m.Dir, m.binary, "login", "--with-token")
	signIn.Stdin = strings.NewReader(s.home.Run(s.Dir, m.binary, "admin", "token", login, "--data", s.Dir))
	output, err := signIn.CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	return m
}

// team returns two teammates' clones of one repo, made from different URLs.
func (s *server) team() (ana, ben *clone) {
	ana, ben = s.person("ana").clone(sshURL, "fix-rounding"), s.person("ben").clone(httpsURL, "add-vat")
	ana.brainmod("team", "create", "payments")
	var invite struct{ Code string }
	require.NoError(s.t, json.Unmarshal([]byte(ana.brainmod("team", "invite", "--json")), &invite))
	ben.brainmod("team", "join", invite.Code)
	return ana, ben
}

// machine is an empty home in which `brainmod setup claude` has run.
type machine struct {
	*agent.Home
	t      *testing.T
	binary string
}

func newMachine(t *testing.T) *machine {
	m := &machine{Home: agent.NewHome(t), t: t}
	m.Link(testenv.Program(t, "claude"))
	m.binary = m.Link(testenv.Binary(t))
	m.Env = append(m.Env, "BRAINMOD_HOME="+m.state())
	// Agents start later, so they are gone by now and cannot start the daemon again.
	t.Cleanup(func() { m.Run(m.Dir, m.binary, "daemon", "stop") })
	m.Run(m.Dir, m.binary, "setup", "claude")
	return m
}

// clone is a checkout on a machine.
type clone struct {
	*machine
	root string
}

func (m *machine) clone(origin, branch string) *clone {
	c := &clone{machine: m, root: filepath.Join(m.Dir, branch, "api")}
	c.write("README.md", "An API.\n")
	c.git("init", "-b", branch)
	c.git("add", ".")
	c.git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Start")
	c.git("remote", "add", "origin", origin)
	return c
}

func (c *clone) git(args ...string) string { return c.Run(c.root, "git", args...) }

func (c *clone) brainmod(args ...string) string {
	c.t.Helper()
	return c.Run(c.root, c.binary, args...)
}

func (c *clone) claude(args ...string) *agent.Claude { return c.Claude(c.root, args...) }

// terminal starts an interactive Claude Code and waits for its band.
func (c *clone) terminal() *agent.Terminal {
	c.t.Helper()
	terminal := c.claude().Terminal(80)
	terminal.See("[-]")
	return terminal
}

func (c *clone) path(file string) string { return filepath.Join(c.root, file) }

// edit is a model's step that writes a file of this clone.
func (c *clone) edit(file string) agent.Step { return agent.Write(c.path(file), "edited\n") }

func (c *clone) write(file, content string) {
	require.NoError(c.t, os.MkdirAll(filepath.Dir(c.path(file)), 0o700))
	require.NoError(c.t, os.WriteFile(c.path(file), []byte(content), 0o600))
}

func (c *clone) has(file string) bool {
	_, err := os.Stat(c.path(file))
	return err == nil
}

// holding starts a headless Claude that edits files and then stays alive until the test ends.
func (c *clone) holding(files ...string) {
	c.t.Helper()
	claude := c.claude()
	for _, file := range files {
		claude.Script(c.edit(file))
	}
	claude.Print("Fix the rounding", agent.Linger(make(chan struct{})))
	told := claude.Await(len(files) + 1)
	for _, file := range files {
		require.True(c.t, c.has(file), told)
	}
}

// turn types a prompt, waits until the model has played its steps, and returns what it was told.
func turn(terminal *agent.Terminal, prompt string, steps ...agent.Step) string {
	return begin(terminal, prompt, steps...)()
}

// begin types a prompt. finish waits for the end of its turn, and returns what the model was told in it.
func begin(terminal *agent.Terminal, prompt string, steps ...agent.Step) (finish func() string) {
	last := "Finished: " + prompt
	terminal.Type(prompt, append(steps, agent.Step{Text: last})...)
	return func() string {
		terminal.See(last)
		told := terminal.Told()
		return told[strings.LastIndex(told, prompt):]
	}
}

// show logs a screen without its blank rows, for whoever reads the run.
func show(t *testing.T, screen string) {
	t.Helper()
	for strings.Contains(screen, "\n\n\n") {
		screen = strings.ReplaceAll(screen, "\n\n\n", "\n\n")
	}
	t.Log("\n" + screen)
}
