package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"
	"golang.org/x/mod/semver"

	"github.com/brainmod/brainmod/client/agents"
	"github.com/brainmod/brainmod/internal/text"
)

const (
	checkTimeout = 20 * time.Second
	// firstWithMods is the oldest Claude Code that loads a mod.
	firstWithMods = "2.1.287"
)

// State is how a Check came out.
type State string

const (
	OK State = "ok"
	// Warn is worth a look, but edits are still checked.
	Warn State = "warn"
	// Fail means that some edits are not checked.
	Fail State = "fail"
)

// Check is one finding of `brainmod doctor`.
type Check struct {
	Name   string `json:"name"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

func failed(detail, fix string) Check { return Check{State: Fail, Detail: detail, Fix: fix} }

// CheckBinary checks that agents, who are told to run `brainmod wait`, find this brainmod.
func (m Machine) CheckBinary() Check {
	check := Check{Name: "binary", State: OK, Detail: m.Binary}
	switch found := m.program("brainmod"); {
	case found == "":
		check.State, check.Detail = Warn, m.Binary+" is not on PATH, so agents cannot run `brainmod wait`"
		check.Fix = "add " + filepath.Dir(m.Binary) + " to PATH"
	case !sameFile(found, m.Binary):
		check.State, check.Detail = Warn, fmt.Sprintf("this is %s, but PATH has %s", m.Binary, found)
		check.Fix = "keep one of them, and run `brainmod setup` with it"
	}
	return check
}

// CheckAgents checks each agent that is installed. One that was never set up
// fails only when no other is, since a person may have an agent and not use it.
func (m Machine) CheckAgents(ctx context.Context) []Check {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var checks, untouched []Check
	for _, agent := range m.Found() {
		check := m.checkAgent(ctx, agent)
		check.Name = string(agent)
		if check.State != "" {
			checks = append(checks, check)
			continue
		}
		check.Detail, check.Fix = agent.Title()+" is installed, and its edits are not checked", runSetup(agent)
		untouched = append(untouched, check)
	}
	for i := range untouched {
		untouched[i].State = Warn
		if len(checks) == 0 {
			untouched[i].State = Fail
		}
	}
	if checks = append(checks, untouched...); len(checks) == 0 {
		return []Check{{"agents", Fail, "no coding agent was found", "install one and run `brainmod setup`"}}
	}
	return checks
}

func runSetup(agent agents.Agent) string { return "run `brainmod setup " + string(agent) + "`" }

// checkAgent gives the zero Check for an agent that is not set up.
func (m Machine) checkAgent(ctx context.Context, agent agents.Agent) Check {
	s, err := m.settings(agent)
	if err != nil {
		return failed(err.Error(), "mend the file, then "+runSetup(agent))
	}
	hooks := m.hasHooks(s, agent)
	if !hooks && (agent != agents.Claude || !m.hasMod() && marketplaceMod(s) == "") {
		return Check{}
	}
	if setting := switchedOff(s); setting != "" {
		return failed(fmt.Sprintf("%s in %s turns brainmod off", setting, s.path), "remove that setting")
	}
	if hooks {
		return m.checkHooks(ctx, agent, s)
	}
	return m.checkMod(ctx, s)
}

func switchedOff(s *settings) string {
	isBrainmod := func(name hujson.Value) bool { return stringOf(&name) == "brainmod" }
	switch {
	case stringOf(field(&s.root, "disableAllHooks")) == "true":
		return "disableAllHooks"
	case stringOf(field(&s.root, "hooksConfig", "enabled")) == "false":
		return "hooksConfig.enabled"
	case slices.ContainsFunc(elements(field(&s.root, "hooksConfig", "disabled")), isBrainmod):
		return "hooksConfig.disabled"
	}
	return ""
}

func (m Machine) checkHooks(ctx context.Context, agent agents.Agent, s *settings) Check {
	var commands []string
	for _, event := range agent.Events() {
		handlers := m.registered(s, agent, event)
		if len(handlers) == 0 {
			return failed(fmt.Sprintf("%s has no hook for %s", s.path, event), runSetup(agent))
		}
		commands = append(commands, stringOf(field(handlers[0], "command")))
	}
	slices.Sort(commands)
	for _, command := range slices.Compact(commands) {
		if err := probe(ctx, agent, command); err != nil {
			return failed(err.Error(), runSetup(agent))
		}
	}
	if agent == agents.Codex {
		if check := m.checkCodexTrust(ctx, commands[0]); check.State != OK {
			return check
		}
	}
	return Check{State: OK, Detail: "the hooks in " + s.path + " reach the daemon from another folder"}
}

func (m Machine) checkMod(ctx context.Context, s *settings) Check {
	if claude := m.program("claude"); claude != "" {
		out, _ := exec.CommandContext(ctx, claude, "--version").Output()
		version, _, _ := strings.Cut(string(out), " ")
		if semver.IsValid("v"+version) && semver.Compare("v"+version, "v"+firstWithMods) < 0 {
			return failed(fmt.Sprintf("Claude Code %s loads no mods; they came in %s", version, firstWithMods), "run `claude update`, or `brainmod setup claude --hooks`")
		}
	}
	if id := marketplaceMod(s); id != "" {
		if m.program("brainmod") == "" {
			return failed(id+" finds no brainmod on PATH", "add "+filepath.Dir(m.Binary)+" to PATH")
		}
		return Check{State: OK, Detail: "the mod " + id + " is enabled"}
	}
	if stringOf(field(&s.root, "enabledPlugins", modID)) == "false" {
		return failed("the mod is disabled", "run `claude plugin enable "+modID+"`")
	}
	binary, err := os.ReadFile(filepath.Join(m.modDir(), binaryPath))
	if err == nil {
		err = probe(ctx, agents.Claude, Machine{Binary: string(binary)}.command(agents.Claude, string(agents.Claude)))
	}
	if err != nil {
		return failed(err.Error(), runSetup(agents.Claude))
	}
	if files, err := m.modFiles(); err != nil || !m.modIsCurrent(files) {
		return Check{State: Warn, Detail: "the mod in " + m.modDir() + " is not this brainmod's", Fix: runSetup(agents.Claude)}
	}
	return Check{State: OK, Detail: "the mod is in " + m.modDir() + ", and its brainmod reaches the daemon"}
}

// probe runs a registered command as its agent would, from a folder that no relative path was written for.
func probe(ctx context.Context, agent agents.Agent, command string) error {
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	if usesPowerShell(agent) || cmd.Err != nil {
		cmd = exec.CommandContext(ctx, "powershell", "-NoProfile", "-Command", "$input | "+powerShellCall(command))
	}
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = os.TempDir(), strings.NewReader(agents.Probe), time.Second
	out, err := cmd.CombinedOutput()
	if said := text.Line(string(out)); err != nil || said != agents.Reached {
		return fmt.Errorf("`%s` does not work from another folder: %s", command, cmp.Or(said, fmt.Sprint(err)))
	}
	return nil
}

func powerShellCall(command string) string { return "& " + strings.TrimPrefix(command, "& ") }
