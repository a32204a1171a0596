package setup

import (
	"fmt"
	"os"

	"github.com/brainmod/brainmod/client/agents"
	"github.com/brainmod/brainmod/internal/wire"
)

// Options say what to do to an agent.
type Options struct {
	Remove bool
	// Hooks gives Claude Code settings hooks and a status line in place of the mod.
	Hooks bool
	// Commands includes the remember, recall and recent commands.
	Commands bool
}

// Plan is what setup will do to one agent. It has no changes when all is as wanted.
type Plan struct {
	Agent   agents.Agent `json:"agent"`
	Changes []Change     `json:"changes"`
	// Advice is what only the person can do.
	Advice []string `json:"advice,omitempty"`
}

// Change is one write to the disk.
type Change struct {
	Action string `json:"action"`
	Path   string `json:"path"`
	apply  func() error
}

func (p *Plan) add(action, path string, apply func() error) {
	p.Changes = append(p.Changes, Change{action, path, apply})
}

// Apply makes the changes.
func (p Plan) Apply() error {
	for _, change := range p.Changes {
		if err := change.apply(); err != nil {
			return fmt.Errorf("cannot %s in %s: %w", change.Action, change.Path, err)
		}
	}
	return nil
}

// Plan works out the changes and writes nothing.
func (m Machine) Plan(agent agents.Agent, options Options) (Plan, error) {
	plan := Plan{Agent: agent, Changes: []Change{}}
	if m.temporary() && !options.Remove {
		return plan, wire.Invalid("this brainmod is a temporary build; run `go install ./cmd/brainmod`, then `brainmod setup`")
	}
	s, err := m.settings(agent)
	if err != nil {
		return plan, err
	}
	switch {
	case options.Remove:
		m.removeHooks(s, agent)
		if s.changed() {
			plan.add("remove the hooks", s.path, s.save)
		}
	case agent != agents.Claude || options.Hooks || m.hasHooks(s, agent):
		err = m.planHooks(&plan, s)
	}
	if options.Commands {
		m.planCommands(&plan, options.Remove)
	}
	if agent != agents.Claude || err != nil {
		return plan, err
	}
	switch id := marketplaceMod(s); {
	case options.Remove || options.Hooks || id != "":
		if m.hasMod() {
			plan.add("remove the mod", m.modDir(), func() error { return os.RemoveAll(m.modDir()) })
		}
		if id != "" {
			plan.Advice = append(plan.Advice, fmt.Sprintf("The mod comes from a marketplace, as %s; `claude plugin` updates and removes it.", id))
		}
	default:
		err = m.planMod(&plan)
	}
	return plan, err
}

func (m Machine) planHooks(plan *Plan, s *settings) error {
	if err := m.addHooks(s, plan.Agent); err != nil {
		return err
	}
	if plan.Agent == agents.Claude && !m.addStatusLine(s) {
		plan.Advice = append(plan.Advice, fmt.Sprintf("Your status line stays. For the band, have it pipe its input to `%s` too.", m.command(plan.Agent, statusLine)))
	}
	if !s.changed() {
		return nil
	}
	plan.add("register the hooks", s.path, s.save)
	if plan.Agent == agents.Codex {
		plan.Advice = append(plan.Advice, "Codex skips hooks until you trust them: "+trustCodex+".")
	}
	return nil
}
