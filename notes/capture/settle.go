package capture

import (
	"context"
	"slices"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// Settle decides an issue's proposals unless that is done, and saves the approved ones as the
// actor's. A save that fails, as at the limit of notes, is finished by the next call, whatever that asks.
func (c *Captures) Settle(ctx context.Context, actor auth.Actor, in wire.Settlement) (wire.Capture, error) {
	at, err := c.placeToWrite(ctx, actor, in.Team, in.Repo)
	if err != nil {
		return wire.Capture{}, err
	}
	capture, err := c.ofIssue(ctx, at, in.Issue)
	if err == nil && capture.State == wire.CaptureWaiting {
		if err = c.decide(ctx, capture, in); err == nil {
			// Read again, since another decision may have come first.
			capture, err = c.ofIssue(ctx, at, in.Issue)
		}
	}
	if err != nil || len(capture.Proposals) == 0 {
		return capture, err
	}
	for _, proposal := range capture.Proposals {
		proposal.Team = at.team
		saved, err := c.notes.Save(ctx, actor, proposal)
		if wire.HasCode(err, "forgotten") {
			continue
		} else if err != nil {
			return wire.Capture{}, err
		}
		capture.Saved = append(capture.Saved, saved.ID)
	}
	// The text is now only in the notes, so forgetting one leaves no copy here.
	capture.Proposals = nil
	_, err = c.db.ExecContext(ctx, `UPDATE captures SET proposals = '[]', saved = $4 WHERE team_id = $1 AND repo = $2 AND pull = $3`,
		at.team, at.repo, capture.Pull, asJSON{capture.Saved})
	return capture, err
}

func (c *Captures) ofIssue(ctx context.Context, at place, issue int) (wire.Capture, error) {
	found, err := c.read(ctx, `team_id = $1 AND repo = $2 AND issue = $3`, at.team, at.repo, issue)
	if err != nil {
		return wire.Capture{}, err
	}
	if len(found) == 0 {
		return wire.Capture{}, wire.NotFound("issue #%d holds no proposals for this team", issue)
	}
	return found[0], nil
}

func (c *Captures) decide(ctx context.Context, capture wire.Capture, in wire.Settlement) error {
	for _, number := range in.Only {
		if number < 1 || number > len(capture.Proposals) {
			return wire.Invalid("there is no proposal %d; this issue has %s", number, text.Count(len(capture.Proposals), "proposal"))
		}
	}
	state, kept := wire.CaptureDenied, []wire.NewNote{}
	if in.Approve {
		state = wire.CaptureApproved
		for i, proposal := range capture.Proposals {
			if len(in.Only) == 0 || slices.Contains(in.Only, i+1) {
				kept = append(kept, proposal)
			}
		}
	}
	_, err := c.db.ExecContext(ctx, `UPDATE captures SET state = $4, proposals = $5 WHERE team_id = $1 AND repo = $2 AND pull = $3 AND state = $6`,
		capture.Team, capture.Repo, capture.Pull, state, asJSON{kept}, wire.CaptureWaiting)
	return err
}
