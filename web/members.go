package web

import (
	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/wire"
)

func (s *Site) setRole(v *visit, team wire.Team) error {
	login, err := auth.ParseLogin(v.r.PathValue("login"))
	if err != nil {
		return err
	}
	role := v.form.Get("role")
	question := confirmation{
		Title: "Make this member an owner?", Subject: "@" + login, Button: "Make owner", Cancel: teamPath(team),
		Text: "An owner can remove anyone, you included, and delete the team.",
	}
	if role != wire.RoleOwner {
		question.Title, question.Button = "Make this owner a member?", "Make member"
		question.Text = "They stay in the team. Only an owner can undo this."
	}
	return v.confirm(question, func() error {
		if err := s.Teams.SetRole(v.ctx, v.actor, team.ID, login, role); err != nil {
			return err
		}
		return v.redirect(teamPath(team), "The role of @"+login+" is now "+role+".")
	})
}

func (s *Site) removeMember(v *visit, team wire.Team) error {
	login, err := auth.ParseLogin(v.r.PathValue("login"))
	if err != nil {
		return err
	}
	return v.confirm(confirmation{
		Title: "Remove this member?", Subject: "@" + login, Button: "Remove", Cancel: teamPath(team),
		Text: "They lose the team’s agents, notes and messages at once. No invite that exists now will let them back in.",
	}, func() error {
		if err := s.Teams.Remove(v.ctx, v.actor, team.ID, login); err != nil {
			return err
		}
		return v.redirect(teamPath(team), "@"+login+" is removed.")
	})
}

func (s *Site) leaveTeam(v *visit, team wire.Team) error {
	return v.confirm(confirmation{
		Title: "Leave this team?", Subject: team.Name, Button: "Leave team", Cancel: teamPath(team),
		Text: "You lose its agents, notes and messages, and need an invite to come back. " +
			"If you are its last member, the team is deleted, unless it has notes.",
	}, func() error {
		if err := s.Teams.Leave(v.ctx, v.actor, team.ID); err != nil {
			return err
		}
		return v.redirect("/", "You have left the team.")
	})
}
