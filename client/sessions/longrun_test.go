package sessions_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/wire"
)

func TestAWaitLastsAsLongAsTheFileIsHeld(t *testing.T) {
	t.Parallel()
	m := alone(t)
	holder, waiter := m.hook(), m.hook()
	holder.edit("a.go")
	busy(t, waiter.try("a.go"))
	for range 5 {
		m.clock.Advance(9 * time.Minute)
		holder.edit("a.go")
		waiter.send(wire.EventIdle)
		m.Tick(t.Context())
	}
	assert.NotContains(t, waiter.notices(), "Free now")
	holder.send(wire.EventEnd)
	waiter.isTold("Free now: a.go")
}

func TestAMessageIsNotShownAgainAfterASleep(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	a := w.alice.agent(wire.Event{Mod: true, PID: host(t).Process.Pid}, nil)
	send := func(words string) {
		_, err := w.watcher.Send(t.Context(), wire.NewMessage{To: "@alice", Text: words})
		require.NoError(t, err)
		a.isTold(words)
	}
	send("before lunch")
	w.node.Clock.Advance(2 * time.Hour)
	w.alice.Tick(t.Context())
	send("after lunch")
	assert.Equal(t, 1, strings.Count(a.notices(), "before lunch"))
}

func TestASessionForgetsOthersAndOpenQuestionsAfterADay(t *testing.T) {
	t.Parallel()
	m := alone(t)
	holder, a := m.agent(wire.Event{PID: host(t).Process.Pid}, nil), m.agent(wire.Event{Mod: true, PID: host(t).Process.Pid}, nil)
	holder.edit("a.go", "b.go")
	a.try("a.go") // never answered
	a.try("b.go")
	passes(t, a.answer("Go on all their files"))
	a.done(false)

	m.clock.Advance(25 * time.Hour)
	m.Tick(t.Context())
	a.edit("mine.go")
	for _, live := range m.Live() {
		assert.NotEqual(t, "Edit", live.Status, "no call is left over")
	}
	holder.edit("c.go")
	require.Len(t, a.try("c.go").Question.Options, 3)
}

func TestALargeClaimThatCameToNothingPushesOutNoEdit(t *testing.T) {
	t.Parallel()
	m := alone(t)
	a := m.hook()
	a.edit("a.go")
	m.clock.Advance(time.Second)
	a.try(numbered("gen", wire.MaxTouches+1)...)
	a.done(true)
	m.Tick(context.Background())
	busy(t, m.hook().try("a.go"))
}
