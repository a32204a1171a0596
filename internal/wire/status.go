package wire

// Setting is an option's value and where it comes from.
type Setting struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Source string `json:"source"`
}

// LinkState is how the daemon stands with the server.
type LinkState string

const (
	LinkLocal      LinkState = "local" // signed out: only this machine is covered
	LinkConnecting LinkState = "connecting"
	LinkOnline     LinkState = "online"
	LinkOffline    LinkState = "offline"
	LinkRefused    LinkState = "refused" // revoked, too old, or a token for another server
)

// Caller is who runs a command, so that the daemon can tell which session is meant.
type Caller struct {
	Session string `json:"session,omitempty"` // set by a slash command
	PID     int    `json:"pid"`
	Dir     string `json:"dir"`
}

// FileRequest is the input of release, wait and allow.
type FileRequest struct {
	Caller
	Files []string `json:"files"`
}

// WaitRequest is the input of wait.
type WaitRequest struct {
	FileRequest
	Millis int64 `json:"millis"`
}

// DaemonStatus is what the daemon knows.
type DaemonStatus struct {
	PID     int       `json:"pid"`
	Version string    `json:"version"`
	Link    LinkState `json:"link"`
	// Problem says why teammates are not covered, when the link is offline or refused.
	Problem      string    `json:"problem,omitempty"`
	Sessions     []Session `json:"sessions"` // those on this machine
	NotesWaiting int       `json:"notes_waiting"`
	NotesProblem string    `json:"notes_problem,omitempty"`
}
