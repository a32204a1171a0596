// Package daemon owns the one process per user that every agent talks to: its
// lock, socket and lifetime, and the wiring of what runs inside it.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/replica"
	"github.com/brainmod/brainmod/client/sessions"
	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/build"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	idleLimit  = 10 * time.Minute
	drainLimit = 5 * time.Second
)

// ErrRunning is why a second daemon does not start.
var ErrRunning = errors.New("the daemon is already running")

// Daemon is the running process.
type Daemon struct {
	mux          *http.ServeMux
	workspace    *workspace.Workspace
	sessions     *sessions.Sessions
	notes        *replica.Replica // nil if notesProblem
	notesProblem error
	stamp        string

	// life ends when the daemon begins to leave.
	life     context.Context
	leave    func()
	lastCall atomic.Int64
}

// Run serves until ctx ends, the daemon is idle or told to stop, or a newer build calls.
func Run(ctx context.Context, machine client.Machine, log *slog.Logger) error {
	socket, err := socketPath(machine)
	if err != nil {
		return err
	}
	lock, err := acquire(ctx, machine, socket)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := recordProcess(machine); err != nil {
		return err
	}
	os.Remove(socket) // left by a daemon that was killed
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	d := &Daemon{mux: http.NewServeMux(), workspace: workspace.New(), stamp: build.Stamp()}
	defer d.workspace.Close()
	life, cancel := context.WithCancel(ctx)
	// The socket goes first, so that the next caller starts a successor.
	d.life, d.leave = life, sync.OnceFunc(func() { listener.Close(); cancel() })
	defer d.leave()

	if d.notes, d.notesProblem = replica.Open(ctx, Folder(machine), d.workspace, wallClock); d.notesProblem != nil {
		d.notesProblem = fmt.Errorf("notes are unavailable: %w", d.notesProblem)
		route(d, "POST /notes/", func(context.Context, any) (any, error) { return nil, d.notesProblem })
	} else {
		defer d.notes.Close()
		d.routeNotes(d.notes)
		var syncing sync.WaitGroup
		defer func() { d.leave(); syncing.Wait() }()
		syncing.Go(func() { d.notes.Run(life) })
	}
	d.sessions, err = sessions.Open(sessions.Config{
		Machine: machine, Dir: filepath.Join(Folder(machine), "sessions"), Workspace: d.workspace,
		Notes: d.notes, NotesProblem: d.notesProblem, Now: wallClock, Log: log,
	})
	if err != nil {
		return err
	}
	defer d.sessions.Close()
	d.routeSessions()
	d.routeLife()

	log.Info("started", "version", build.Version(), "pid", os.Getpid())
	server := &http.Server{Handler: d, ReadHeaderTimeout: drainLimit}
	go server.Serve(listener) //nolint:errcheck // it ends when the listener does
	replaced := d.linger(socket)
	d.leave()
	if replaced {
		// Hooks would start it only at their next event, and their sessions might expire first.
		if err := spawn(machine); err != nil {
			log.Warn("the new build did not start", "error", err)
		}
	}
	draining, stop := context.WithTimeout(context.Background(), drainLimit)
	defer stop()
	if err := server.Shutdown(draining); errors.Is(err, context.DeadlineExceeded) {
		log.Warn("left with requests unanswered")
	}
	return nil
}

// wallClock drops the monotonic reading, which stands still while a laptop sleeps.
func wallClock() time.Time { return time.Now().Round(0) }

// acquire takes the lock, waiting for a daemon that is on its way out.
func acquire(ctx context.Context, machine client.Machine, socket string) (*flock.Flock, error) {
	lock := flock.New(lockPath(machine))
	for deadline := time.Now().Add(startTimeout); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if locked, err := lock.TryLock(); locked || err != nil {
			return lock, err
		}
		if listening(socket) {
			break
		}
	}
	return nil, ErrRunning
}

// linger returns when there is no more reason to run, and reports whether that is because the executable was replaced.
func (d *Daemon) linger(socket string) (replaced bool) {
	onDisk := d.stamp
	d.lastCall.Store(time.Now().Unix())
	for tick := time.Tick(2 * time.Second); ; {
		select {
		case <-d.life.Done():
			return false
		case <-tick:
		}
		if _, err := os.Lstat(socket); err != nil {
			return false // nobody can reach us
		}
		// Two readings that agree show that the copy is complete.
		previous := onDisk
		if onDisk = build.Stamp(); onDisk == previous && build.Newer(onDisk, d.stamp) {
			return true
		}
		if d.busy() {
			d.lastCall.Store(time.Now().Unix())
		} else if time.Since(time.Unix(d.lastCall.Load(), 0)) > idleLimit {
			return false
		}
	}
}

// busy counts notes that wait to be uploaded, since a backlog can take hours under the rate limit.
func (d *Daemon) busy() bool {
	waiting, _ := d.pendingNotes()
	state, _ := d.sessions.Standing(d.life)
	return len(d.sessions.Live()) > 0 || waiting > 0 && (state == wire.LinkOnline || state == wire.LinkOffline)
}

func (d *Daemon) pendingNotes() (waiting int, problem string) {
	if d.notesProblem != nil {
		return 0, d.notesProblem.Error()
	}
	return d.notes.Pending()
}

func (d *Daemon) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.lastCall.Store(time.Now().Unix())
	if build.Newer(r.Header.Get(buildHeader), d.stamp) {
		w.Header().Set(buildHeader, d.stamp)
		defer d.leave()
	}
	if strings.HasPrefix(r.URL.Path, "/notes/") {
		d.sessions.SyncSignIn()
	}
	d.mux.ServeHTTP(w, r)
}

func (d *Daemon) routeLife() {
	route(d, "GET /ping", func(context.Context, struct{}) (bool, error) { return true, nil })
	route(d, "POST /stop", func(context.Context, struct{}) (bool, error) {
		d.leave()
		return true, nil
	})
}
