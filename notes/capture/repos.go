package capture

import (
	"context"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
)

// Repos lists the repos in which capture has run for the actor's teams, by name.
func (c *Captures) Repos(ctx context.Context, actor auth.Actor) ([]wire.CapturedRepo, error) {
	return store.All(ctx, c.db, func(r *wire.CapturedRepo) []any {
		return []any{&r.Team.ID, &r.Team.Name, &r.Repo, &r.RepoName, &r.Paused, store.Time(&r.RanAt), &r.Waiting}
	}, `SELECT t.id, t.name, r.repo, r.repo_name, r.paused, r.ran_at,
			(SELECT count(*) FROM captures c WHERE c.team_id = t.id AND c.repo = r.repo AND c.state = $3)
		FROM members m JOIN teams t ON t.id = m.team_id JOIN captured_repos r ON r.team_id = t.id
		WHERE m.person_id = $1 AND $2 IN ('', t.id) ORDER BY r.repo_name, r.repo, t.id`, actor.Person, actor.Team, wire.CaptureWaiting)
}

// SetPaused is for an owner. Merges in a paused repo flag and propose nothing; what waits can still be settled.
func (c *Captures) SetPaused(ctx context.Context, actor auth.Actor, team, repo string, paused bool) error {
	owned, err := c.teams.Owned(ctx, actor, team, "pause or resume capture")
	if err != nil {
		return err
	}
	key, _, err := repokey.Parse(repo)
	if err != nil {
		return wire.Invalid("%v", err)
	}
	found, err := store.Changed(ctx, c.db, `UPDATE captured_repos SET paused = $3 WHERE team_id = $1 AND repo = $2`, owned.ID, key, paused)
	if err == nil && !found {
		return wire.NotFound("capture has not run in that repo for this team")
	}
	return err
}
