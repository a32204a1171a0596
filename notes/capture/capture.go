// Package capture owns the server's side of capture on merge: the notes that a pull
// request proposed, the one decision on them, and whether a repo is paused.
package capture

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"time"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/noterule"
	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/notes"
	"github.com/brainmod/brainmod/teams"
)

// source marks the notes that capture saves.
const source = "ci"

// Captures are the captures of one server.
type Captures struct {
	db    *store.DB
	teams *teams.Teams
	notes *notes.Notes
	now   func() time.Time
}

// New returns the captures in db.
func New(db *store.DB, teams *teams.Teams, notes *notes.Notes, now func() time.Time) *Captures {
	return &Captures{db: db, teams: teams, notes: notes, now: now}
}

// A place is one team's view of one repo.
type place struct{ team, repo, repoName string }

func (c *Captures) placeToWrite(ctx context.Context, actor auth.Actor, team, repo string) (place, error) {
	if err := actor.CanWrite(); err != nil {
		return place{}, err
	}
	key, name, err := repokey.Parse(repo)
	if err != nil {
		return place{}, wire.Invalid("%v", err)
	}
	if err := text.Check("the repo's name", name, wire.MaxLabel); err != nil {
		return place{}, err
	}
	found, err := c.teams.Find(ctx, actor, team)
	return place{team: found.ID, repo: key, repoName: name}, err
}

// Report records what is new in a merge, and returns its capture as it then stands.
// In a paused repo it records only that the workflow ran.
func (c *Captures) Report(ctx context.Context, actor auth.Actor, merge wire.Merge) (wire.Capture, error) {
	at, err := c.placeToWrite(ctx, actor, merge.Team, merge.Repo)
	if err != nil {
		return wire.Capture{}, err
	}
	if merge.Pull < 1 || merge.Issue < 0 {
		return wire.Capture{}, wire.Invalid("pull and issue are numbers from 1")
	}
	proposals, err := c.clean(merge)
	if err != nil {
		return wire.Capture{}, err
	}
	var paused bool
	err = c.db.QueryRowContext(ctx, `
		INSERT INTO captured_repos (team_id, repo, repo_name, paused, ran_at) VALUES ($1, $2, $3, FALSE, $4)
		ON CONFLICT (team_id, repo) DO UPDATE SET ran_at = $4 RETURNING paused`,
		at.team, at.repo, at.repoName, c.now().UnixMilli()).Scan(&paused)
	if err != nil {
		return wire.Capture{}, err
	}
	if len(proposals) > 0 && !paused {
		_, err := c.db.ExecContext(ctx, `
			INSERT INTO captures (team_id, repo, pull, person_id, state, proposals, saved)
			VALUES ($1, $2, $3, $4, $5, $6, '[]') ON CONFLICT DO NOTHING`,
			at.team, at.repo, merge.Pull, actor.Person, wire.CaptureWaiting, asJSON{proposals})
		if err != nil {
			return wire.Capture{}, err
		}
	}
	// Even in a pause: an issue that is open must be one that can be settled.
	if merge.Issue > 0 {
		_, err := c.db.ExecContext(ctx, `
			UPDATE captures SET issue = $4 WHERE team_id = $1 AND repo = $2 AND pull = $3 AND issue IS NULL
			AND NOT EXISTS (SELECT 1 FROM captures WHERE team_id = $1 AND repo = $2 AND issue = $4)`,
			at.team, at.repo, merge.Pull, merge.Issue)
		if err != nil {
			return wire.Capture{}, err
		}
	}
	found, err := c.read(ctx, `team_id = $1 AND repo = $2 AND pull = $3`, at.team, at.repo, merge.Pull)
	capture := wire.Capture{Team: at.team, Repo: at.repo, Pull: merge.Pull, State: wire.CaptureEmpty}
	if len(found) > 0 {
		capture = found[0]
	}
	if paused {
		capture.State = wire.CapturePaused
	}
	return capture, err
}

// clean checks proposals as notes, and gives each the id that makes saving it twice harmless.
func (c *Captures) clean(merge wire.Merge) (proposals []wire.NewNote, err error) {
	if len(merge.Proposals) > wire.MaxProposals {
		return nil, wire.Invalid("a pull request proposes at most %d notes", wire.MaxProposals)
	}
	for _, in := range merge.Proposals {
		in.ID, in.Repo = "", merge.Repo
		note, err := noterule.Clean(noterule.Draft(in), c.now())
		if err != nil {
			return nil, err
		}
		proposals = append(proposals, wire.NewNote{
			ID: note.ID, Repo: note.Repo, RepoName: note.RepoName, Text: note.Text, Kind: note.Kind, Area: note.Area,
			Tags: note.Tags, Paths: note.Paths, Links: note.Links, ExpiresAt: note.ExpiresAt, Source: source,
		})
	}
	return proposals, nil
}

// Export returns the captures that were made with the actor's tokens, in the teams that they are still in.
func (c *Captures) Export(ctx context.Context, actor auth.Actor) ([]wire.Capture, error) {
	return c.read(ctx, `person_id = $1 AND team_id IN (SELECT team_id FROM members WHERE person_id = $1 AND $2 IN ('', team_id))`, actor.Person, actor.Team)
}

func (c *Captures) read(ctx context.Context, condition string, args ...any) ([]wire.Capture, error) {
	return store.All(ctx, c.db, func(c *wire.Capture) []any {
		return []any{&c.Team, &c.Repo, &c.Pull, &c.Issue, &c.State, asJSON{&c.Proposals}, asJSON{&c.Saved}}
	}, `SELECT team_id, repo, pull, COALESCE(issue, 0), state, proposals, saved FROM captures WHERE `+condition+` ORDER BY repo, pull`, args...)
}

// asJSON is a column that holds a value as JSON. To scan into it, the value is a pointer.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	encoded, err := json.Marshal(j.value)
	return string(encoded), err
}

func (j asJSON) Scan(column any) error {
	var encoded sql.NullString
	if err := encoded.Scan(column); err != nil {
		return err
	}
	return json.Unmarshal([]byte(encoded.String), j.value)
}
