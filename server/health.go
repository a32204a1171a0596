package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

func (s *Server) mountHealth() {
	s.handle("GET /healthz", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }))
	s.handle("GET /readyz", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		if err := errors.Join(s.stores.DB.PingContext(ctx), s.stores.Redis.Ping(ctx).Err()); err != nil {
			s.fail(w, r, err)
			return
		}
		fmt.Fprintln(w, "ready")
	}))
}
