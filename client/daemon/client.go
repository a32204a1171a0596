package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"time"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/build"
	"github.com/brainmod/brainmod/internal/wire"
)

// Patience is how long an edit or a prompt waits for the daemon before it goes through.
const Patience = 1200 * time.Millisecond

const (
	startTimeout = 10 * time.Second
	// A caller names its build in this header. An older daemon answers with it, and leaves.
	buildHeader = "Brainmod-Build"
)

// Client calls this machine's daemon, and starts it if need be. Use the embedded
// client's Do, or client.Call, for any route; only ctx limits how long a call takes.
type Client struct {
	*client.Client
	machine   client.Machine
	transport http.Transport
}

// NewClient touches nothing until the first call.
func NewClient(m client.Machine) *Client {
	c := &Client{machine: m}
	c.transport = http.Transport{DialContext: c.dial, DisableKeepAlives: true, DisableCompression: true}
	c.Client = &client.Client{Server: "http://daemon", Name: "the daemon", HTTP: &http.Client{Transport: c}}
	return c
}

// Send tells the daemon what an agent is doing. It fills in Server.
func (c *Client) Send(ctx context.Context, event wire.Event) (wire.Verdict, error) {
	event.Server = c.machine.Server
	return client.Call[wire.Verdict](ctx, c.Client, http.MethodPost, "/event", event)
}

// View returns the band of a session, named by brainmod's id or its host's, and takes none of its notices.
func (c *Client) View(ctx context.Context, session string, columns int) (wire.View, error) {
	query := url.Values{"session": {session}, "columns": {strconv.Itoa(columns)}, "peek": {"true"}}
	return client.Call[wire.View](ctx, c.Client, http.MethodGet, "/view?"+query.Encode(), nil)
}

// Status returns what the daemon knows, once its first try at the server is over.
func (c *Client) Status(ctx context.Context) (wire.DaemonStatus, error) {
	return client.Call[wire.DaemonStatus](ctx, c.Client, http.MethodGet, "/status", nil)
}

// Start makes sure that a daemon of this build or a newer one runs, and returns its socket.
func (c *Client) Start(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout+drainLimit)
	defer cancel()
	for range 2 { // the first call may send an older daemon away
		if err := c.Do(ctx, http.MethodGet, "/ping", nil, nil); errors.Is(err, context.DeadlineExceeded) {
			return "", errors.New("the daemon does not answer; run `brainmod daemon stop`, and try again")
		} else if err != nil {
			return "", err
		}
	}
	return socketPath(c.machine)
}

// Running reports whether a daemon listens, without starting one.
func (c *Client) Running() bool {
	path, err := socketPath(c.machine)
	return err == nil && listening(path)
}

// RoundTrip names this build to the daemon, and replaces one that gives way to it.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set(buildHeader, build.Stamp())
	response, err := c.transport.RoundTrip(request)
	if err == nil && response.Header.Get(buildHeader) != "" && request.URL.Path != "/stop" {
		_ = spawn(c.machine) // the next call tries again, and reports
	}
	return response, err
}

func (c *Client) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	path, err := socketPath(c.machine)
	if err != nil {
		return nil, err
	}
	if conn, err := net.Dial("unix", path); err == nil {
		return conn, nil
	}
	if err := spawn(c.machine); err != nil {
		return nil, fmt.Errorf("starting the daemon: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for ctx.Err() == nil {
		time.Sleep(3 * time.Millisecond)
		if conn, err := net.Dial("unix", path); err == nil {
			return conn, nil
		}
	}
	return nil, errors.New("it did not start; see " + LogPath(c.machine))
}

func listening(socket string) bool {
	conn, err := net.Dial("unix", socket)
	return err == nil && conn.Close() == nil
}

func lockPath(m client.Machine) string { return filepath.Join(Folder(m), "daemon.lock") }
