package server

import (
	"context"
	"net/http"
	"strings"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/quota"
)

// SignInConfig says how people sign in.
type SignInConfig struct{}

func (s *Server) mountAuth(context.Context) error {
	s.Quota = &quota.Quota{}
	s.Accounts = auth.New(s.stores.DB, s.changes, s.config.Now)
	return nil
}

// admit returns the actor behind a request's bearer token.
func (s *Server) admit(r *http.Request) (auth.Actor, error) {
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return s.Accounts.Authenticate(r.Context(), strings.TrimSpace(token))
}
