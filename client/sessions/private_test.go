package sessions_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/wire"
)

func TestPrivateOnAlsoCoversWaitsAndEditsUnderWay(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	w.bob.hook().edit("held.go")
	a := w.alice.mod()
	a.try("held.go")
	busy(t, a.answer("Wait"))
	a.try("a.go")
	a.send(wire.EventAsking)
	require.NoError(t, w.alice.Workspace.SetPrivate(t.Context(), w.alice.dir, true))

	w.node.Clock.Advance(20 * time.Second)
	w.alice.Tick(t.Context())
	a.done(false)
	a.isTold("Free now: held.go") // teammates no longer count here
	w.sees(t, func(t require.TestingT, roster []wire.Session) {
		require.Len(t, roster, 1)
		require.Equal(t, "bob", roster[0].Login)
	})
}
