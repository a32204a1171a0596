package web

import (
	"slices"

	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/notes/channels"
)

// slackLinkPage uses nothing up: Slack opens links to preview them.
func (s *Site) slackLinkPage(v *visit) error {
	request, err := s.Channels.Peek(v.ctx, v.r.PathValue("code"))
	if err != nil {
		return err
	}
	teams, err := s.Teams.Of(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.render("slack-link", struct {
		Request channels.Request
		Teams   []wire.Team
	}{request, slices.DeleteFunc(slices.Clone(teams), func(team wire.Team) bool { return team.Role != wire.RoleOwner })})
}

func (s *Site) linkChannel(v *visit) error {
	team, err := s.Channels.Link(v.ctx, v.actor, v.r.PathValue("code"), v.form.Get("team"))
	if err != nil {
		return v.retry(err, v.r.URL.EscapedPath(), s.slackLinkPage)
	}
	return v.redirect(teamPath(team)+"#slack", "The channel is linked.")
}

func (s *Site) unlinkChannel(v *visit, team wire.Team) error {
	if err := s.Channels.Unlink(v.ctx, v.actor, team.ID, v.r.PathValue("channel")); err != nil {
		return err
	}
	return v.redirect(teamPath(team), "The channel is unlinked. Its notes stay.")
}
