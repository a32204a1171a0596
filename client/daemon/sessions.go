package daemon

import (
	"context"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/brainmod/brainmod/client/sessions"
	"github.com/brainmod/brainmod/internal/build"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	// Claude Code gives up on a request after 30 s.
	longPoll       = 25 * time.Second
	defaultColumns = 80
)

func (d *Daemon) routeSessions() {
	route(d, "POST /event", d.sessions.Handle)
	route(d, "POST /release", d.sessions.Release)
	route(d, "POST /allow", d.sessions.Allow)
	route(d, "POST /wait", func(ctx context.Context, request wire.WaitRequest) ([]string, error) {
		ctx, cancel := d.atMost(ctx, time.Duration(request.Millis)*time.Millisecond)
		defer cancel()
		return d.sessions.Wait(ctx, request.FileRequest)
	})
	route(d, "GET /status", func(ctx context.Context, _ struct{}) (wire.DaemonStatus, error) {
		ctx, cancel := d.atMost(ctx, 2*time.Second)
		defer cancel()
		status := wire.DaemonStatus{PID: os.Getpid(), Version: build.Version()}
		status.Link, status.Problem = d.sessions.Standing(ctx)
		status.Sessions = d.sessions.Live()
		status.NotesWaiting, status.NotesProblem = d.pendingNotes()
		return status, nil
	})
	d.mux.HandleFunc("GET /view", func(w http.ResponseWriter, r *http.Request) {
		values := r.URL.Query()
		query := sessions.ViewQuery{Session: values.Get("session"), Since: values.Get("since"), Pane: values.Get("pane") == "true", Peek: values.Has("peek")}
		if query.Columns, _ = strconv.Atoi(values.Get("columns")); query.Columns < 1 {
			query.Columns = defaultColumns
		}
		ctx, cancel := d.atMost(r.Context(), longPoll)
		defer cancel()
		view, err := d.sessions.View(ctx, query)
		answer(w, view, err)
	})
}

// atMost bounds a request that waits, and ends it when the daemon leaves.
func (d *Daemon) atMost(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	stop := context.AfterFunc(d.life, cancel)
	return ctx, func() { stop(); cancel() }
}
