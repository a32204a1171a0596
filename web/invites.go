package web

import "github.com/brainmod/brainmod/internal/wire"

func (s *Site) createInvite(v *visit, team wire.Team) error {
	invite, err := s.Teams.Invite(v.ctx, v.actor, team.ID)
	if err != nil {
		return err
	}
	v.address = teamPath(team)
	return s.showTeam(v, invite)
}

func (s *Site) revokeInvite(v *visit, team wire.Team) error {
	return v.confirm(confirmation{
		Title: "Revoke this invite?", Subject: team.Name, Button: "Revoke invite", Cancel: teamPath(team),
		Text: "Its link stops working. Those who joined with it stay in the team.",
	}, func() error {
		if err := s.Teams.RevokeInvite(v.ctx, v.actor, team.ID, v.r.PathValue("invite")); err != nil {
			return err
		}
		return v.redirect(teamPath(team), "The invite is revoked.")
	})
}

func (s *Site) joinPage(v *visit) error {
	code, _ := wire.ParseCode(v.r.PathValue("code"))
	invite, err := s.Teams.PeekInvite(v.ctx, v.actor, code)
	if err != nil {
		return err
	}
	path := "/join/" + code
	if !v.signedIn() {
		v.setCookie(returnCookie, path, signInLife)
	}
	return v.render("join", struct {
		Invite  wire.Invite
		Action  string
		Install installation
	}{invite, path, installation{Server: s.PublicURL, Invite: s.PublicURL + path}})
}

// join stays on the invite's page, where the steps for the person's machine are.
func (s *Site) join(v *visit) error {
	code, _ := wire.ParseCode(v.r.PathValue("code"))
	if _, err := s.Teams.Accept(v.ctx, v.actor, code); err != nil {
		return err
	}
	return v.redirect("/join/"+code, "")
}
