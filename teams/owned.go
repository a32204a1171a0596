package teams

import (
	"cmp"
	"context"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/wire"
)

// Owned is Find for what only an owner may do. action ends the sentence "only an owner can".
func (t *Teams) Owned(ctx context.Context, actor auth.Actor, name, action string) (wire.Team, error) {
	team, err := find(ctx, t.db, actor, name)
	if err != nil {
		return wire.Team{}, err
	}
	return team, cmp.Or(actor.CanManageTeams(), requireOwner(team, action))
}
