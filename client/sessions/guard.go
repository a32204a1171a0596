package sessions

import (
	"path/filepath"
	"slices"

	"github.com/brainmod/brainmod/client/repobrain"
	"github.com/brainmod/brainmod/client/shell"
	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// concern is a guard's reason to stop a call, and what the person would be saying yes to.
type concern struct {
	repobrain.Concern
	subject string
	path    string // absolute, unless it is about a command
}

// guard asks the brain of each worktree that a call reaches.
func guard(files []workspace.File, worktrees []string, script *shell.Script) (concerns []concern) {
	for _, root := range worktrees {
		for _, found := range repobrain.GuardCommand(root, script) {
			concerns = append(concerns, concern{Concern: found, subject: commandSubject(found.Subject)})
		}
		if len(concerns) > 0 {
			break
		}
	}
	for root, paths := range pathsByRoot(files) {
		for _, found := range repobrain.GuardEdit(root, paths) {
			c := concern{Concern: found, path: filepath.Join(root, found.Subject)}
			if c.subject = sensitiveSubject(c.path); found.Guard == repobrain.FeatureGuard {
				c.subject = "feature " + root // one yes opens the gate for every file
			}
			concerns = append(concerns, c)
		}
	}
	return concerns
}

// judgeConcerns stops a call over the concerns that the person has not approved.
func (b *Sessions) judgeConcerns(s *session, c *call) (verdict wire.Verdict, stopped bool) {
	if never := slices.IndexFunc(c.concerns, func(c concern) bool { return c.Never }); never >= 0 {
		reason := c.concerns[never].Reason
		s.notice("Refused a command. " + reason)
		return s.refuse(c, "brainmod refused this, and it cannot be approved. "+reason), true
	}
	c.concerns = slices.DeleteFunc(c.concerns, func(c concern) bool { return s.allows(c.subject) })
	if len(c.concerns) == 0 {
		return verdict, false
	}
	if c.canAsk(s) {
		c.stage = askingGuard
		s.setStatus(wire.StatusAsking)
		question := reasons(c.concerns)
		if c.command != "" {
			question = text.Fit(text.Line(c.command), 300) + "\n" + question
		}
		return wire.Verdict{Question: &wire.Question{Header: "Repo brain", Text: question + "\nGo ahead?", Options: []string{stopLabel, goLabel}}}, true
	}
	allow, now := "allow", b.Now()
	for _, concern := range c.concerns {
		s.Refused[concern.subject] = refusal{Path: concern.path, Command: c.command, At: now}
	}
	if len(c.concerns) == 1 && c.concerns[0].path != "" {
		allow += " " + s.argument(c.concerns[0].path)
	}
	s.unsaved = true
	s.notice("Stopped " + c.tool + ". " + reasons(c.concerns) + " To let it through, run " + s.command(allow) + " and tell the agent to try again.")
	return s.refuse(c, "brainmod stopped this. "+reasons(c.concerns)+"\nDo not try another way; tell the person what you need."), true
}

func reasons(concerns []concern) string {
	var all []string
	for _, c := range concerns {
		if !slices.Contains(all, c.Reason) && len(all) <= listed {
			all = append(all, c.Reason)
		}
	}
	return text.Clean(abridge(all, len(all)+max(0, len(concerns)-listed-1), " "))
}

// afterEdit returns the problems that a call left in the repo's brain. Unlocked.
func (b *Sessions) afterEdit(c *call) (problems []string) {
	for root, paths := range pathsByRoot(c.written) {
		if problem := repobrain.AfterEdit(root, paths, b.Now()); problem != "" {
			problems = append(problems, problem)
		}
	}
	return problems
}

func pathsByRoot(files []workspace.File) map[string][]string {
	paths := map[string][]string{}
	for _, file := range files {
		if file.Repo.Root != "" {
			paths[file.Repo.Root] = append(paths[file.Repo.Root], file.Path)
		}
	}
	return paths
}
