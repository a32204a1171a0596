package server

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/brainmod/brainmod/internal/shortcuts"
	"github.com/brainmod/brainmod/server/mcp"
)

func (s *Server) mountMCP(context.Context) error {
	endpoint := mcp.New(mcp.Config{
		PublicURL: s.config.PublicURL, Now: s.config.Now, Timeout: requestTimeout, Problem: s.problem,
		Notes: s.Notes, Teams: s.Teams, Presence: s.Presence, Quota: s.Quota,
	})
	// Clients try GET and DELETE too, and expect 405 from a server that keeps no sessions.
	for _, pattern := range []string{"POST /mcp", "GET /mcp", "DELETE /mcp"} {
		s.handle(pattern, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
			defer cancel()
			actor, err := s.admit(r.WithContext(ctx))
			if err == nil {
				err = endpoint.Serve(w, r, actor)
			}
			if err != nil {
				s.fail(w, r, err)
			}
		}))
	}
	s.offer("GET /install.sh", "text/plain; charset=utf-8", func() ([]byte, error) { return []byte(shortcuts.Script()), nil })
	s.offer("GET /install/manifest.json", "application/json", func() ([]byte, error) { return json.MarshalIndent(shortcuts.All(), "", "  ") })
	return nil
}

// offer serves a small document to anyone, within the limit of their address.
func (s *Server) offer(pattern, contentType string, document func() ([]byte, error)) {
	s.handle(pattern, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var content []byte
		err := s.Quota.Address(r.Context(), r.RemoteAddr)
		if err == nil {
			content, err = document()
		}
		if err != nil {
			s.fail(w, r, err)
			return
		}
		w.Header().Set("Content-Type", contentType)
		w.Write(content) //nolint:errcheck // the caller left
	}))
}
