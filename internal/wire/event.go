package wire

// EventKind is a moment in the life of an agent's session.
type EventKind string

// Any event but EventEnd starts its session if the daemon does not know it.
const (
	EventStart   EventKind = "start"
	EventPrompt  EventKind = "prompt"  // the person starts a turn; Prompt is set
	EventTurn    EventKind = "turn"    // a turn starts that the person did not type
	EventTool    EventKind = "tool"    // a tool is about to run; Tool, Call and Paths or Command are set
	EventAnswer  EventKind = "answer"  // the person answered the Question about Call
	EventAsking  EventKind = "asking"  // the host shows a permission prompt
	EventRunning EventKind = "running" // the permission prompt is over and Tool runs
	EventDone    EventKind = "done"    // the tool ran or, with Failed, did not; set what EventTool set
	EventIdle    EventKind = "idle"    // the turn is over
	EventCompact EventKind = "compact" // the model lost its context, so notes may be given again
	EventSwitch  EventKind = "switch"  // /clear or /resume: the session goes on under a new Host id
	EventNote    EventKind = "note"    // the agent saves Note
	EventEnd     EventKind = "end"
)

// Reasons why a Question got no answer.
const (
	Dismissed = "dismissed" // the person closed it
	Nobody    = "nobody"    // there is no one to ask
)

// Event is all that the mod or a hook tells the daemon. It never leaves the machine.
type Event struct {
	Kind  EventKind `json:"kind"`
	Agent string    `json:"agent"` // claude, codex, gemini or cursor
	// Host is the agent's own id for the session, which its subagents share.
	Host string `json:"host"`
	// PID is the sender's parent process. The daemon watches it, or its nearest ancestor that is no shell.
	PID int    `json:"pid,omitempty"`
	Dir string `json:"dir"` // the working folder, absolute
	// Mod marks the Claude Code mod, which can ask a Question and polls a View.
	// Once it has spoken for a session, hooks for the same session are ignored.
	Mod bool `json:"mod,omitempty"`
	// Headless says that nobody watches: holdModeHeadless applies and no message is given.
	Headless bool `json:"headless,omitempty"`
	// NoBand says that the mod runs where nothing is drawn, as in an IDE panel.
	NoBand bool `json:"no_band,omitempty"`
	// Options are the host's values by option name; a list is joined with commas.
	Options map[string]string `json:"options,omitempty"`
	// Server is BRAINMOD_SERVER in the agent's environment.
	Server string `json:"server,omitempty"`

	Prompt string `json:"prompt,omitempty"`

	Tool    string   `json:"tool,omitempty"`    // its name, shown as the status
	Call    string   `json:"call,omitempty"`    // the host's id for this tool call, if it has one
	Paths   []string `json:"paths,omitempty"`   // the files that it writes, as the model typed them
	Reads   []string `json:"reads,omitempty"`   // the files that it only reads
	Command string   `json:"command,omitempty"` // the shell command that it runs
	// Opaque says that Command is not POSIX shell (PowerShell): only what it changed is reported.
	Opaque bool `json:"opaque,omitempty"`
	Failed bool `json:"failed,omitempty"`
	// Early says that the host can give the model Context before the tool runs.
	Early bool `json:"early,omitempty"`

	Answer     string `json:"answer,omitempty"`     // the chosen option, or typed text
	Unanswered string `json:"unanswered,omitempty"` // Dismissed or Nobody

	Note *AgentNote `json:"note,omitempty"`
}

// AgentNote is the input of the tool with which an agent saves a note.
type AgentNote struct {
	Text string `json:"text"`
	Kind string `json:"kind,omitempty"`
	Area string `json:"area,omitempty"`
}

// Verdict is the daemon's answer to an Event. Its text is ready to show: cleaned
// for a terminal and, in Deny and Context, fenced for a model.
type Verdict struct {
	Session string `json:"session,omitempty"` // brainmod's id for the session
	// Deny stops the tool and is what the model reads. For EventNote it is why the note was refused.
	Deny string `json:"deny,omitempty"`
	// Question must be asked and answered with EventAnswer, whose Verdict may ask again. Only the mod gets one.
	Question *Question `json:"question,omitempty"`
	// Context is for the model. It comes with EventStart, EventPrompt, EventDone, EventNote and an Early EventTool.
	Context []string `json:"context,omitempty"`
	// Notices are for the person only. Hooks get them with start, prompt, tool, done and idle.
	Notices []string `json:"notices,omitempty"`
}

// Question is a dialog for the person.
type Question struct {
	Header  string   `json:"header"`
	Text    string   `json:"text"`
	Options []string `json:"options"`
}

// View is what a host draws for one session.
type View struct {
	// Version changes with the Band or Pane. Send it back as `since` to wait for a change.
	Version string `json:"version"`
	Band    []Line `json:"band"` // empty when there is nothing to show
	Pane    []Line `json:"pane"` // only when asked for
	// Notices are for the person, and are handed out once.
	Notices []string `json:"notices,omitempty"`
}

// Line is one row of a View, no wider than the columns asked for.
type Line []Span

// Span is a run of text in one tone.
type Span struct {
	Text string `json:"text"`
	Tone Tone   `json:"tone,omitempty"`
}

// Tone is the meaning of a Span; the host picks the colour.
type Tone string

const (
	Plain  Tone = ""
	Dim    Tone = "dim"
	Strong Tone = "strong"
	Good   Tone = "good"
	Warn   Tone = "warn"
	Bad    Tone = "bad"
)
