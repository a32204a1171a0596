package replica

import (
	"context"
	"net/http"
	"slices"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/noterule"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
)

// Add saves a personal note about repo. If the person can already see the same note, that is the answer.
func (r *Replica) Add(ctx context.Context, repo workspace.Repo, in wire.NewNote) (saved wire.SavedNote, err error) {
	if repo.Key == "" {
		return saved, ErrNoRepo()
	}
	draft := noterule.Draft(in)
	draft.ID, draft.Repo, draft.RepoName, draft.Area = "", repo.Key, repo.Name, inRepo(repo, draft.Area)
	if len(draft.Paths) > 0 {
		draft.Paths, draft.Commit = allInRepo(repo, draft.Paths), r.headAfter(ctx, repo, "")
	}
	note, err := noterule.Clean(draft, r.now())
	if err != nil {
		return saved, err
	}
	if err := r.See(ctx, repo); err != nil {
		return saved, err
	}
	err = r.write(ctx, func(w *write) error {
		saved, err = w.add(ctx, note, inTurn, func(row) bool { return true })
		return err
	})
	r.acknowledge(err)
	saved.Note = saved.At(r.now())
	return saved, err
}

// ErrNoRepo refuses to guess which repo a note is about.
func ErrNoRepo() error {
	return wire.Invalid("a note belongs to a repo, and this folder is not in one")
}

// add stores a clean note unless it repeats one of the rows that count. It goes
// to the account only when the person is signed in and shares its repo.
func (w *write) add(ctx context.Context, note wire.Note, priority int, counts func(row) bool) (wire.SavedNote, error) {
	alike, err := w.read(ctx, w, `fingerprint = $3 ORDER BY team`, noterule.Fingerprint(note))
	if err != nil {
		return wire.SavedNote{}, err
	}
	alike = slices.DeleteFunc(alike, func(r row) bool { return !counts(r) })
	if existing := noterule.Repeated(note, notesOf(alike)); existing != nil {
		return wire.SavedNote{Note: *existing, Existing: true}, nil
	}
	shared, err := w.isShared(ctx, note.Repo)
	if err != nil {
		return wire.SavedNote{}, err
	}
	added := row{Note: note, mine: true}
	if shared && w.api != nil {
		if added.account, added.Author = w.account, w.login; w.account == "" {
			added.promisedTo = w.signIn
		}
	}
	if err := w.store(ctx, added); err != nil {
		return wire.SavedNote{}, err
	}
	return wire.SavedNote{Note: added.Note}, w.queue(ctx, added, put, priority, nil)
}

// Promote copies a note of the person's to a team, which need not be named if they have only one.
func (r *Replica) Promote(ctx context.Context, id, team string) (saved wire.SavedNote, err error) {
	err = r.write(ctx, func(w *write) error {
		original, err := w.find(ctx, w, id)
		if err != nil {
			return err
		}
		switch shared, err := w.isShared(ctx, original.Repo); {
		case err != nil:
			return err
		case !original.mine:
			return noterule.ErrNotAuthor()
		case !shared:
			return wire.Forbidden("this note's repo is private or has no remote, so its notes stay on this machine")
		}
		target, err := w.teamNamed(ctx, w, team)
		if err != nil {
			return err
		}
		note := noterule.Copy(original.Note, r.now())
		note.Team, note.TeamName = target.ID, target.Name
		saved, err = w.add(ctx, note, inTurn, func(r row) bool { return r.Team == target.ID })
		return err
	})
	r.acknowledge(err)
	saved.Note = saved.At(r.now())
	return saved, err
}

// teamNamed finds a team among those of the last sync.
func (v view) teamNamed(ctx context.Context, q store.Querier, name string) (wire.Team, error) {
	switch {
	case v.api == nil:
		return wire.Team{}, errSignedOut()
	case v.account == "":
		return wire.Team{}, wire.Errorf(http.StatusServiceUnavailable, wire.CodeUnavailable,
			"this machine has not yet heard from the server which teams you are in; see `brainmod status`")
	}
	teams, err := store.All(ctx, q, func(team *wire.Team) []any { return []any{&team.ID, &team.Name} },
		`SELECT team, team_name FROM brains WHERE account = $1 AND team <> '' ORDER BY team_name`, v.account)
	if err != nil {
		return wire.Team{}, err
	}
	return wire.PickTeam(teams, name)
}

func errSignedOut() error {
	return wire.Errorf(http.StatusUnauthorized, wire.CodeSignedOut, "you are signed out; run `brainmod login` first")
}
