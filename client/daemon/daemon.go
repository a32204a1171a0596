// Package daemon owns the one process per user that every agent talks to: its
// lock, socket and lifetime, and the wiring of what runs inside it.
package daemon

import (
	"net/http"

	"github.com/brainmod/brainmod/client/workspace"
)

// Daemon is the running process.
type Daemon struct {
	mux       *http.ServeMux
	workspace *workspace.Workspace
}
