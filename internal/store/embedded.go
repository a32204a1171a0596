package store

import (
	"bytes"
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
)

// embedRedis runs Redis's commands in this process, with no port open.
func (s *Stores) embedRedis() error {
	embedded := miniredis.NewMiniRedis()
	first, err := embedded.Dial() // the only way to start it without a listener
	if err != nil {
		return err
	}
	first.Close()
	server := embedded.Server()
	s.Redis = newRedis(&redis.Options{
		Dialer: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			server.ServeConn(newQueuedConn(far))
			return near, nil
		},
	})

	s.closers = append(s.closers, func() error {
		defer embedded.Close()
		return s.Redis.Close()
	})
	s.run(func(ctx context.Context) {
		// Its TTLs move only when told to.
		const step = 10 * time.Second
		for tick := time.Tick(step); ; {
			select {
			case <-tick:
				embedded.FastForward(step)
			case <-ctx.Done():
				return
			}
		}
	})
	return nil
}

// queuedConn gives a pipe the send buffer that a socket has. miniredis writes while
// holding its one lock, so a bare pipe deadlocks on a pipeline or a slow subscriber.
type queuedConn struct {
	net.Conn

	mu       sync.Mutex
	queue    bytes.Buffer
	draining bool
}

const maxQueued = 64 << 20

func newQueuedConn(conn net.Conn) *queuedConn { return &queuedConn{Conn: conn} }

func (c *queuedConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.queue.Len() > maxQueued {
		return 0, errors.Join(errors.New("the reader fell too far behind"), c.Close())
	}
	if !c.draining {
		c.draining = true
		go c.drain()
	}
	return c.queue.Write(p)
}

func (c *queuedConn) drain() {
	for {
		c.mu.Lock()
		pending := c.queue
		c.queue = bytes.Buffer{}
		c.draining = pending.Len() > 0
		c.mu.Unlock()
		if pending.Len() == 0 {
			return
		}
		if _, err := pending.WriteTo(c.Conn); err != nil {
			c.Close()
		}
	}
}
