package server

import (
	"context"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/teams"
)

func (s *Server) mountTeams(ctx context.Context) error {
	instance, err := s.Accounts.Instance(ctx)
	if err != nil {
		return err
	}
	s.Teams = teams.New(s.stores.DB, s.changes, s.config.Now)

	route(s, "GET /v1/me", "Who you are, and your teams", func(ctx context.Context, actor auth.Actor, _ *nothing) (wire.Me, error) {
		mine, err := s.Teams.Of(ctx, actor)
		return wire.Me{ID: actor.Person, Login: actor.Login, Teams: mine, Instance: instance}, err
	})
	return nil
}
