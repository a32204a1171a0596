package notes_test

import (
	"database/sql"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/quota"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestForgettingUnknownIDsCannotGrowABrainWithoutLimit(t *testing.T) {
	t.Parallel()
	stores, ctx := testenv.Embedded(t), t.Context()
	node := testserver.Start(t, stores)
	ana := as(t, node, "ana")
	db, err := store.OpenDB(ctx, stores)
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Tx(ctx, func(tx *sql.Tx) error {
		for range quota.MaxStrays - 1 {
			require.NoError(t, node.Quota.Spend(ctx, tx, ana.Actor.Person, quota.Strays))
		}
		return nil
	}))
	forget := func(ids ...string) []string {
		var request wire.NoteSync
		for _, id := range ids {
			request.Changes = append(request.Changes, wire.NoteChange{Note: id})
		}
		answer := must[wire.NoteSynced](ana, "POST", "/sync", request)
		for _, result := range answer.Results {
			assert.Equal(t, wire.NoteResult{Forgotten: true}, result)
		}
		return answer.Brains[0].Forgotten
	}
	within, past := wire.NewID(), wire.NewID()
	note := ana.save(wire.NewNote{Text: "Ledger rows are immutable"})
	assert.Equal(t, []string{within}, forget(within, past))
	assert.True(t, ana.save(wire.NewNote{Text: note.Text}).Existing)
	assert.Equal(t, []string{within, note.ID}, forget(note.ID), "a real note is always buried")

	node.Clock.Advance(24 * time.Hour)
	assert.Contains(t, forget(past), past)
}
