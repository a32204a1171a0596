// Package agents owns the command hooks of Claude Code, Codex, Gemini CLI and
// Cursor: it turns a host's hook JSON into a wire.Event, and the daemon's
// wire.Verdict into that host's answer. An answer refuses a tool or leaves it
// alone. It never says "allow", which would skip the person's own permission
// prompt, nor "ask", which some hosts take for a yes.
package agents

import (
	"slices"

	"github.com/brainmod/brainmod/internal/wire"
)

// Agent is a host, by the name that `brainmod hook` takes.
type Agent string

const (
	Claude Agent = "claude"
	Codex  Agent = "codex"
	Gemini Agent = "gemini"
	Cursor Agent = "cursor"
)

// All lists the agents.
func All() []Agent { return []Agent{Claude, Codex, Gemini, Cursor} }

// Title is the product's own name.
func (a Agent) Title() string {
	return map[Agent]string{Claude: "Claude Code", Codex: "Codex", Gemini: "Gemini CLI", Cursor: "Cursor"}[a]
}

// moment is one of a host's hook events, and what it means.
type moment struct {
	name   string
	kind   wire.EventKind
	failed bool
}

func (a Agent) moments() []moment {
	switch a {
	case Claude:
		return append(claudeAndCodex(),
			moment{"PostToolUseFailure", wire.EventDone, true},
			moment{"PermissionDenied", wire.EventDone, true},
			moment{"StopFailure", wire.EventIdle, false})
	case Codex:
		return append(claudeAndCodex(), moment{"Interrupt", wire.EventIdle, false})
	case Gemini:
		return []moment{
			{"SessionStart", wire.EventStart, false},
			{"BeforeAgent", wire.EventPrompt, false},
			{"BeforeTool", wire.EventTool, false},
			{"Notification", wire.EventAsking, false},
			{"AfterTool", wire.EventDone, false},
			{"AfterAgent", wire.EventIdle, false},
			{"PreCompress", wire.EventCompact, false},
			{"SessionEnd", wire.EventEnd, false},
		}
	case Cursor:
		return []moment{
			{"sessionStart", wire.EventStart, false},
			// Cursor takes no context with a prompt, and EventPrompt would use up the person's messages.
			{"beforeSubmitPrompt", wire.EventTurn, false},
			{"preToolUse", wire.EventTool, false},
			{"postToolUse", wire.EventDone, false},
			{"postToolUseFailure", wire.EventDone, true},
			{"stop", wire.EventIdle, false},
			{"preCompact", wire.EventCompact, false},
			{"sessionEnd", wire.EventEnd, false},
		}
	}
	return nil
}

func claudeAndCodex() []moment {
	return []moment{
		{"SessionStart", wire.EventStart, false},
		{"UserPromptSubmit", wire.EventPrompt, false},
		{"PreToolUse", wire.EventTool, false},
		{"PermissionRequest", wire.EventAsking, false},
		{"PostToolUse", wire.EventDone, false},
		{"Stop", wire.EventIdle, false},
		{"PreCompact", wire.EventCompact, false},
		{"SessionEnd", wire.EventEnd, false},
	}
}

// Events are the host's names for the hook events that brainmod must be registered for.
func (a Agent) Events() []string {
	var names []string
	for _, m := range a.moments() {
		names = append(names, m.name)
	}
	return names
}

func (a Agent) moment(name string) (moment, bool) {
	moments := a.moments()
	at := slices.IndexFunc(moments, func(m moment) bool { return m.name == name })
	if at < 0 {
		return moment{}, false
	}
	return moments[at], true
}
