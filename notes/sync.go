package notes

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/noterule"
	"github.com/brainmod/brainmod/internal/wire"
)

// Sync applies a replica's changes in order, and then gives it everyone's. If
// any of its cursors is from a history that was lost, no change is applied: the
// replica must first find out what is missing here.
func (n *Notes) Sync(ctx context.Context, actor auth.Actor, in wire.NoteSync) (wire.NoteSynced, error) {
	brains, err := n.brains(ctx, actor)
	if err != nil {
		return wire.NoteSynced{}, err
	}
	out := wire.NoteSynced{Account: actor.Person + actor.Team, Login: actor.Login, Brains: []wire.Brain{}}
	if actor.ReadOnly {
		out.Account += "-read"
	}
	if out.Results, err = n.applyAll(ctx, actor, brains, in); err != nil {
		return wire.NoteSynced{}, err
	}
	room := feedPage
	for _, b := range brains {
		feed, more, err := n.feed(ctx, b, in.Cursors[b.id], max(room, 1))
		if err != nil {
			return wire.NoteSynced{}, err
		}
		room -= len(feed.Notes) + len(feed.Forgotten)
		out.Brains, out.More = append(out.Brains, feed), out.More || more
	}
	return out, nil
}

func (n *Notes) applyAll(ctx context.Context, actor auth.Actor, brains []brain, in wire.NoteSync) (results []wire.NoteResult, err error) {
	if len(in.Changes) == 0 {
		return nil, nil
	}
	for _, b := range brains {
		if _, valid, _, err := n.checkCursor(ctx, b, in.Cursors[b.id]); !valid || err != nil {
			return nil, err
		}
	}
	for _, change := range in.Changes {
		result, err := n.apply(ctx, actor, brains, change)
		if err != nil {
			switch problem, expected := wire.Public(err); {
			case !expected:
				return nil, err
			case problem.Code == wire.CodeRateLimited:
				result.RetryAfter = max(problem.RetryAfter, 1)
			default:
				result.Refused = problem.Detail
			}
		}
		results = append(results, result)
	}
	return results, nil
}

func (n *Notes) apply(ctx context.Context, actor auth.Actor, brains []brain, change wire.NoteChange) (wire.NoteResult, error) {
	if err := cmp.Or(actor.CanWrite(), noterule.CheckID(change.Note)); err != nil {
		return wire.NoteResult{}, err
	}
	i := slices.IndexFunc(brains, func(b brain) bool { return b.team.ID == change.Team })
	if i < 0 {
		return wire.NoteResult{}, wire.NotFound("you are not in the note's team")
	}
	switch {
	case change.Put != nil:
		change.Put.ID = change.Note
		note, err := noterule.Clean(*change.Put, n.now())
		if err != nil {
			return wire.NoteResult{}, err
		}
		if updated := change.Put.UpdatedAt; !updated.IsZero() {
			// It may be a little ahead of the clock: see later.
			note.UpdatedAt = noterule.NotAfter(updated, n.now().Add(time.Minute))
		}
		return n.put(ctx, actor, brains[i], note)
	case change.Edit != nil:
		return n.edit(ctx, actor, brains[i], change.Note, *change.Edit)
	}
	err := n.forget(ctx, actor, brains[i], change.Note)
	return wire.NoteResult{Forgotten: err == nil}, err
}
