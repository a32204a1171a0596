package setup

import (
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/brainmod/brainmod/client/agents"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	statusLine = "statusline"
	// hookSeconds is the most that Codex allows a SessionEnd hook.
	hookSeconds    = 3
	refreshSeconds = 2
)

type handler struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitempty"`
	Refresh int    `json:"refreshInterval,omitempty"`
}

type group struct {
	Hooks []handler `json:"hooks"`
}

// command is the line that an agent's shell runs for `brainmod hook <name>`.
func (m Machine) command(agent agents.Agent, name string) string {
	binary := filepath.ToSlash(m.Binary)
	special := strings.ContainsFunc(binary, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && !strings.ContainsRune("0123456789/._-:", r)
	})
	switch {
	case special && usesPowerShell(agent):
		binary = "& '" + strings.ReplaceAll(binary, "'", "''") + "'"
	case special:
		binary = "'" + strings.ReplaceAll(binary, "'", `'\''`) + "'"
	}
	return binary + " hook " + name
}

func usesPowerShell(agent agents.Agent) bool {
	return runtime.GOOS == "windows" && agent != agents.Claude
}

// isOurs recognises a handler that runs brainmod from any path. A line that
// runs something else as well is the person's own, and is never changed.
func (m Machine) isOurs(handler *hujson.Value, agent agents.Agent, name string) bool {
	command := stringOf(field(handler, "command"))
	if command == m.command(agent, name) {
		return true
	}
	binary, ok := strings.CutSuffix(command, " hook "+name)
	binary = strings.TrimPrefix(binary, "& ")
	bare := strings.Trim(strings.ReplaceAll(binary, `'\''`, ""), `'"`)
	oneWord := !strings.ContainsAny(bare, ` ;&|`) || binary[0] == binary[len(binary)-1] && !strings.Contains(bare, binary[:1])
	return ok && oneWord && strings.Contains(strings.ToLower(filepath.Base(bare)), "brainmod")
}

// registered gives brainmod's handlers for one hook event.
func (m Machine) registered(s *settings, agent agents.Agent, event string) (found []*hujson.Value) {
	entries := elements(field(&s.root, "hooks", event))
	for i := range entries {
		handlers := elements(field(&entries[i], "hooks"))
		if agent == agents.Cursor {
			handlers = entries[i : i+1]
		}
		for j := range handlers {
			if m.isOurs(&handlers[j], agent, string(agent)) {
				found = append(found, &handlers[j])
			}
		}
	}
	return found
}

func (m Machine) hasHooks(s *settings, agent agents.Agent) bool {
	for _, event := range agent.Events() {
		if len(m.registered(s, agent, event)) > 0 {
			return true
		}
	}
	return false
}

// addHooks updates a handler where it stands, and adds one only at the end,
// because Codex remembers its trust in every hook by position.
func (m Machine) addHooks(s *settings, agent agents.Agent) error {
	ours := handler{Type: "command", Command: m.command(agent, string(agent)), Timeout: hookSeconds}
	if agent == agents.Gemini {
		ours.Name, ours.Timeout = "brainmod", hookSeconds*1000
	}
	var entry any = group{[]handler{ours}}
	if agent == agents.Cursor {
		entry = ours
		s.ensure(&s.root, 1, "version", 1)
	}
	hooks := s.ensure(&s.root, 1, "hooks", struct{}{})
	if hooks.Value.Kind() != '{' {
		return wire.Invalid("%s is left as it is: hooks is not an object", s.path)
	}
	for _, event := range agent.Events() {
		list, ok := s.ensure(hooks, 2, event, []any{}).Value.(*hujson.Array)
		if !ok {
			return wire.Invalid("%s is left as it is: hooks.%s is not a list", s.path, event)
		}
		existing := m.registered(s, agent, event)
		for _, handler := range existing {
			setCommand(handler, ours.Command)
		}
		if len(existing) == 0 {
			s.appendTo(list, 3, entry)
		}
	}
	return nil
}

// addStatusLine reports false when the person has a status line of their own, which stays.
func (m Machine) addStatusLine(s *settings) bool {
	command := m.command(agents.Claude, statusLine)
	line := s.ensure(&s.root, 1, "statusLine", handler{Type: "command", Command: command, Refresh: refreshSeconds})
	if !m.isOurs(line, agents.Claude, statusLine) {
		return false
	}
	setCommand(line, command)
	return true
}

func setCommand(handler *hujson.Value, command string) {
	if value := field(handler, "command"); stringOf(value) != command {
		value.Value = hujson.String(command)
	}
}

// removeHooks also removes the lists and objects that held nothing else.
func (m Machine) removeHooks(s *settings, agent agents.Agent) {
	isOurs := func(handler *hujson.Value) bool { return m.isOurs(handler, agent, string(agent)) }
	dropMembers(&s.root, func(setting *hujson.ObjectMember) bool {
		switch stringOf(&setting.Name) {
		case "statusLine":
			return m.isOurs(&setting.Value, agent, statusLine)
		case "hooks":
			emptied := dropMembers(&setting.Value, func(event *hujson.ObjectMember) bool {
				return dropElements(&event.Value, func(entry *hujson.Value) bool {
					return isOurs(entry) || dropElements(field(entry, "hooks"), isOurs)
				})
			})
			return emptied && agent != agents.Cursor
		}
		return false
	})
}
