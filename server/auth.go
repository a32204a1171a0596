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

func (s *Server) mountAuth(context.Context) (err error) {
	if s.Quota, err = quota.New(s.stores, s.config.Limits, s.config.Now); err != nil {
		return err
	}
	s.Accounts = auth.New(s.stores.DB, s.changes, s.config.Now)
	return nil
}

// admit returns the actor behind a request's bearer token.
func (s *Server) admit(r *http.Request) (auth.Actor, error) {
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	actor, err := s.Accounts.Authenticate(r.Context(), strings.TrimSpace(token))
	if err != nil {
		return auth.Actor{}, err
	}
	return actor, s.Quota.Request(r.Context(), actor.Person)
}
