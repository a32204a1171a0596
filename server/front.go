package server

import (
	"context"
	"log/slog"
	"math"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// What one connection may take. A live socket leaves these behind at its upgrade.
const (
	maxHeader    = 16 << 10
	headerWithin = 10 * time.Second
	bodyWithin   = 30 * time.Second
	answerWithin = time.Minute
	idleFor      = 2 * time.Minute
	// finishWithin is how long requests under way have when the node stops.
	finishWithin = 4 * time.Second
)

// Serve answers on listener until ctx ends, and then drains: /readyz fails, the listener
// closes once a load balancer has had time to notice, and requests under way finish.
// Live sockets stay open until Close.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	front := s.newFront(s)
	defer front.Close()
	failed := make(chan error, 1)
	go func() { failed <- front.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	s.draining.Store(true)
	s.config.Log.Info("draining")
	time.Sleep(s.config.Drain)
	ctx, cancel := context.WithTimeout(context.Background(), finishWithin)
	defer cancel()
	if front.Shutdown(ctx) != nil {
		s.config.Log.Warn("some connections were cut before they had finished")
	}
	return nil
}

func (s *Server) newFront(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, MaxHeaderBytes: maxHeader,
		ReadHeaderTimeout: headerWithin, ReadTimeout: bodyWithin, WriteTimeout: answerWithin, IdleTimeout: idleFor,
		ConnState: s.crowd.note,
		ErrorLog:  slog.NewLogLogger(s.config.Log.Handler(), slog.LevelError),
	}
}

// crowd bounds the connections that are not live sockets. A newcomer displaces
// the one that has been still for longest, so a flood cannot lock anyone out.
type crowd struct {
	limit     int // 0 for none
	displaced atomic.Uint64

	mu   sync.Mutex
	open *simplelru.LRU[net.Conn, struct{}]
}

func newCrowd(limit int) *crowd {
	open, _ := simplelru.NewLRU[net.Conn, struct{}](math.MaxInt, nil) // fails only for a size below 1
	return &crowd{limit: limit, open: open}
}

func (c *crowd) note(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch state {
	case http.StateNew:
		if c.limit > 0 && c.open.Len() >= c.limit {
			stillest, _, _ := c.open.RemoveOldest()
			stillest.Close()
			c.displaced.Add(1)
		}
		c.open.Add(conn, struct{}{})
	case http.StateActive, http.StateIdle:
		c.open.Get(conn)
	case http.StateHijacked, http.StateClosed:
		c.open.Remove(conn)
	}
}

func (c *crowd) size() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.open.Len()
}
