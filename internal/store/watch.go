package store

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	probeEvery   = time.Second
	probeTimeout = 2 * time.Second
)

var errSilent = errors.New("the database has stopped answering")

// watch turns a Postgres that hangs into one that refuses. While it is silent every
// query fails at once, and whatever can do without the database goes on.
type watch struct {
	probe *pgx.ConnConfig // outside the pool, so that a busy pool is not taken for silence
	conn  *pgx.Conn

	mu        sync.Mutex
	answering context.Context // ends with a silence, and is replaced after it
	cut       context.CancelFunc
}

// newWatch puts the connections made from config under a watch, which acts once it runs.
func newWatch(config *pgx.ConnConfig) *watch {
	w := &watch{probe: config.Copy()}
	w.answering, w.cut = context.WithCancel(context.Background())
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		w.mu.Lock()
		answering := w.answering
		w.mu.Unlock()
		if answering.Err() != nil {
			return nil, errSilent
		}
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn, context.AfterFunc(answering, func() { conn.Close() })}, nil
	}
	return w
}

func (w *watch) run(ctx context.Context) {
	for tick := time.Tick(probeEvery); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			if w.conn != nil {
				w.conn.Close(ctx)
			}
			return
		}
		silent := w.timesOut(ctx)
		if silent {
			// Only one connection may have died. This try is on a new one.
			silent = w.timesOut(ctx)
		}
		w.mu.Lock()
		if silent {
			w.cut()
		} else if w.answering.Err() != nil {
			w.answering, w.cut = context.WithCancel(context.Background())
		}
		w.mu.Unlock()
	}
}

// timesOut is false for a refusal, which is quick without any help.
func (w *watch) timesOut(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var err error
	if w.conn == nil {
		w.conn, err = pgx.ConnectConfig(ctx, w.probe)
	}
	if err == nil {
		err = w.conn.Ping(ctx)
	}
	if err != nil && w.conn != nil {
		w.conn.Close(ctx)
		w.conn = nil
	}
	return pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded)
}

type watchedConn struct {
	net.Conn
	forget func() bool
}

func (c watchedConn) Close() error {
	c.forget()
	return c.Conn.Close()
}
