package replica

import (
	"context"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/noterule"
	"github.com/brainmod/brainmod/internal/wire"
)

// Edit changes a note. It also verifies, flags, confirms and deprecates. here
// is the repo in which the person stands, if any.
func (r *Replica) Edit(ctx context.Context, here workspace.Repo, id string, edit wire.NoteEdit) (wire.Note, error) {
	found, err := r.current().find(ctx, r.db, id)
	if err != nil {
		return wire.Note{}, err
	}
	if found.Repo == here.Key {
		if edit.Area != nil {
			edit.Area = new(inRepo(here, *edit.Area))
		}
		if edit.Paths != nil {
			edit.Paths = new(allInRepo(here, *edit.Paths))
		}
		if edit.Verify {
			edit.Commit = r.headAfter(ctx, here, found.Commit)
		}
	}
	note, err := r.edit(ctx, found.ID, edit)
	r.acknowledge(err)
	return note.At(r.now()), err
}

func (r *Replica) edit(ctx context.Context, id string, edit wire.NoteEdit) (note wire.Note, err error) {
	if edit, err = noterule.CleanEdit(edit, r.now()); err != nil {
		return note, err
	}
	err = r.write(ctx, func(w *write) error {
		found, err := w.findToChange(ctx, id, noterule.Rewrites(edit))
		if err != nil {
			return err
		}
		note = noterule.Apply(found.Note, edit)
		found.Note = note
		if err := w.store(ctx, found); err != nil {
			return err
		}
		// If the server refused the note, this may be the cure.
		if err := w.exec(ctx, `UPDATE outbox SET refused = '' WHERE note = $1 AND account = $2`, found.ID, found.account); err != nil {
			return err
		}
		return w.queue(ctx, found, change, inTurn, &edit)
	})
	return note, err
}

// Forget deletes a note for good, on every machine.
func (r *Replica) Forget(ctx context.Context, id string) (gone wire.ForgottenNote, err error) {
	err = r.write(ctx, func(w *write) error {
		found, err := w.findToChange(ctx, id, true)
		if err != nil {
			return err
		}
		copies, err := w.read(ctx, w, `fingerprint = $3 AND id <> $4`, noterule.Fingerprint(found.Note), found.ID)
		if err != nil {
			return err
		}
		gone = wire.ForgottenNote{Note: found.Note, Copies: notesOf(copies)}
		if found.account == "" {
			return w.drop(ctx, found)
		}
		if err := w.bury(ctx, found); err != nil {
			return err
		}
		return w.queue(ctx, found, forget, first, nil)
	})
	r.acknowledge(err)
	return gone, err
}

func (w *write) findToChange(ctx context.Context, id string, rewrites bool) (row, error) {
	found, err := w.find(ctx, w, id)
	if err != nil || !rewrites {
		return found, err
	}
	allowed, err := w.mayChange(ctx, found)
	if err == nil && !allowed {
		err = noterule.ErrNotYours()
	}
	return found, err
}

func (w *write) mayChange(ctx context.Context, r row) (allowed bool, err error) {
	if r.mine {
		return true, nil
	}
	err = w.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM brains WHERE account = $1 AND team = $2 AND owner)`,
		r.account, r.Team).Scan(&allowed)
	return allowed, err
}
