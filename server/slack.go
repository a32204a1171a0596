package server

import "context"

// SlackConfig is what an operator sets about Slack.
type SlackConfig struct {
	SigningSecret string `name:"slack-signing-secret" env:"BRAINMOD_SLACK_SIGNING_SECRET" placeholder:"SECRET" help:"The signing secret of your Slack app (default: no Slack)."`
}

func (s *Server) mountSlack(context.Context) error { return nil }
