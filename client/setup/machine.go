// Package setup owns brainmod's place in each agent's configuration: it
// installs and removes the mod and the hooks, and checks that they work.
package setup

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/brainmod/brainmod/client/agents"
)

// Machine is where the agents and brainmod are, for one person.
type Machine struct {
	Binary string // absolute
	Home   string
	Getenv func(string) string
}

// Here describes this process's machine.
func Here() (Machine, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Machine{}, err
	}
	binary, err := os.Executable()
	if err != nil {
		return Machine{}, err
	}
	// A package manager's link on PATH outlives the versioned file behind it.
	if link, err := exec.LookPath("brainmod"); err == nil && sameFile(link, binary) {
		binary = link
	}
	return Machine{Binary: binary, Home: home, Getenv: os.Getenv}, nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// temporary reports a binary that `go run` built, which will not be there later.
func (m Machine) temporary() bool {
	return strings.Contains(filepath.ToSlash(m.Binary), "/go-build")
}

// Found lists the agents that are on PATH or have a configuration folder.
func (m Machine) Found() (found []agents.Agent) {
	for _, agent := range agents.All() {
		if _, err := os.Stat(m.dir(agent)); err == nil || m.program(string(agent)) != "" || m.program(string(agent)+"-agent") != "" {
			found = append(found, agent)
		}
	}
	return found
}

// program gives the path of a program on the machine's PATH, or "".
func (m Machine) program(name string) string {
	for _, dir := range filepath.SplitList(m.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

func (m Machine) dir(agent agents.Agent) string {
	usual := filepath.Join(m.Home, "."+string(agent))
	switch agent {
	case agents.Claude:
		return cmp.Or(m.Getenv("CLAUDE_CONFIG_DIR"), usual)
	case agents.Codex:
		return cmp.Or(m.Getenv("CODEX_HOME"), usual)
	case agents.Gemini:
		return filepath.Join(cmp.Or(m.Getenv("GEMINI_CLI_HOME"), m.Home), ".gemini")
	}
	return usual
}

func (m Machine) settings(agent agents.Agent) (*settings, error) {
	name := "hooks.json"
	if agent == agents.Claude || agent == agents.Gemini {
		name = "settings.json"
	}
	return readSettings(filepath.Join(m.dir(agent), name), agent == agents.Gemini)
}
