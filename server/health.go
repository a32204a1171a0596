package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/brainmod/brainmod/internal/wire"
)

const readyTimeout = 2 * time.Second

func (s *Server) mountHealth() {
	s.handle("GET /healthz", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }))
	s.handle("GET /readyz", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if reason := s.unready(r.Context()); reason != "" {
			s.fail(w, r, wire.Errorf(http.StatusServiceUnavailable, wire.CodeUnavailable, "%s", reason))
			return
		}
		fmt.Fprintln(w, "ready")
	}))
}

// unready says why the node should be sent no traffic, or "".
func (s *Server) unready(ctx context.Context) string {
	if s.draining.Load() {
		return "this node is shutting down"
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	name, err := s.stores.Check(ctx)
	if err == nil {
		return ""
	}
	s.config.Log.WarnContext(ctx, "not ready", "store", name, "error", err)
	return name + " takes no writes"
}
