package replica_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/server"
)

func thirtyAnHour(c *server.Config) { c.Limits.Notes = 30 }

func (m *machine) agree(notes int) {
	m.t.Helper()
	offer, err := m.Offer(m.t.Context())
	require.NoError(m.t, err)
	require.Equal(m.t, notes, offer.Notes)
	require.NoError(m.t, m.Upload(m.t.Context(), offer))
}

func TestAHundredNotesWrittenSignedOutArriveAfterAYesAndReachNoOtherAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thirtyAnHour)
	ana, bo, m := w.Person("ana"), w.Person("bo"), w.machine()
	for i := range 100 {
		m.note(fmt.Sprint("note number ", i))
	}
	m.sync()
	require.Zero(t, m.requests.Load())

	m.signIn(ana)
	m.sync()
	require.Empty(t, w.notesOf(ana), "nothing uploads before a yes")
	m.agree(100)
	m.sync()
	require.Len(t, w.notesOf(ana), 30)
	waiting, problem := m.Pending()
	require.Equal(t, 70, waiting)
	require.Contains(t, problem, "hourly limit")

	w.Clock.Advance(time.Hour + time.Second)
	m.signIn(bo)
	m.agree(0)
	m.sync()
	require.Empty(t, w.notesOf(bo))
	require.Empty(t, m.notes())

	m.signIn(w.Person("ana"))
	for _, arrived := range []int{60, 90, 100} {
		m.restart()
		m.sync()
		require.Len(t, w.notesOf(ana), arrived)
		w.Clock.Advance(time.Hour + time.Second)
	}
	require.Equal(t, w.notesOf(ana), m.notes())
	waiting, problem = m.Pending()
	require.Zero(t, waiting)
	require.Empty(t, problem)
}

func TestForgetsEditsAndNewNotesGoAheadOfABacklog(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(c *server.Config) { c.Limits.Notes = 2 })
	ana, m := w.Person("ana"), w.machine()
	for i := range 9 {
		m.note(fmt.Sprint("old note ", i))
	}
	m.signIn(ana)
	m.agree(9)
	m.sync()
	arrived := w.notesOf(ana)
	m.note("new")
	m.forget(arrived[0].ID)
	m.edit(arrived[1].ID, wire.NoteEdit{Text: new("edited")})
	m.sync()
	require.Equal(t, []string{"edited"}, textsOf(w.notesOf(ana)))

	w.Clock.Advance(time.Hour + time.Second)
	m.sync()
	require.Contains(t, textsOf(w.notesOf(ana)), "new")
}

func TestANoteSavedBeforeTheFirstSyncGoesToThatSignInOnly(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ana, bo, m := w.Person("ana"), w.Person("bo"), w.machine()
	m.signIn(ana)
	m.note("early")
	m.signIn(bo)
	m.sync()
	require.Empty(t, w.notesOf(bo))
	m.signIn(ana)
	m.sync()
	require.Equal(t, []string{"early"}, textsOf(w.notesOf(ana)))
}

func TestSignedOutAPersonKeepsTheirOwnNotesAndNotTheTeams(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ana := w.Person("ana")
	w.Team("core", ana)
	m := w.machine(ana)
	own := m.note("ledger rows are immutable")
	m.promote(own.ID)
	m.sync()
	m.signOut()
	m.restart()
	require.Len(t, m.notes(), 1)

	before := m.requests.Load()
	m.forget(own.ID)
	m.sync()
	require.Equal(t, before, m.requests.Load())
	m.signIn(w.Person("ana"))
	m.sync()
	require.Len(t, w.notesOf(ana), 1, "only the team's copy is left")
}

func TestATeamsNotesLeaveWithThePersonAndStayWithTheTeam(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ana, bo := w.Person("ana"), w.Person("bo")
	team := w.Team("core", ana, bo)
	anas, bos := w.machine(ana), w.machine(bo)
	own := bos.note("ledger rows are immutable")
	bos.promote(own.ID)
	bos.forget(own.ID)
	bos.sync()
	require.Len(t, bos.Recall(api.Key, "ledger", nil, 3, noneGiven), 1)

	require.NoError(t, w.Teams.Leave(t.Context(), bo.Actor, team.ID))
	bos.sync()
	anas.sync()
	assert.Empty(t, bos.notes())
	assert.Empty(t, bos.Recall(api.Key, "ledger", nil, 3, noneGiven))
	require.Len(t, anas.notes(), 1)
	assert.Equal(t, "bo", anas.notes()[0].Author)
}

func TestARetriedEditDoesNotUndoALaterOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ana := w.Person("ana")
	laptop, desktop := w.machine(ana), w.machine(ana)
	id := laptop.note("first").ID
	laptop.sync()
	laptop.edit(id, wire.NoteEdit{Text: new("second")})
	laptop.syncUnanswered()
	desktop.sync()
	desktop.edit(id, wire.NoteEdit{Text: new("third")})
	desktop.sync()
	laptop.sync()
	require.Equal(t, []string{"third"}, textsOf(laptop.notes()))
}

func TestAnEditOfAnUnsentNoteDoesNotUndoALaterOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ana := w.Person("ana")
	laptop, desktop := w.machine(ana), w.machine(ana)
	id := laptop.note("first").ID
	laptop.edit(id, wire.NoteEdit{Text: new("second")})
	laptop.syncUnanswered()
	desktop.sync()
	desktop.edit(id, wire.NoteEdit{Text: new("third")})
	desktop.sync()
	laptop.sync()
	require.Equal(t, []string{"third"}, textsOf(laptop.notes()))
}

func TestOneNoteSavedOnTwoMachinesBecomesOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ana := w.Person("ana")
	laptop, desktop := w.machine(ana), w.machine(ana)
	first, second := laptop.note("Use make check."), desktop.note("use  make check")
	laptop.sync()
	desktop.syncUnanswered()
	desktop.edit(second.ID, wire.NoteEdit{Kind: new("runbook")})
	desktop.sync()

	notes := desktop.notes()
	require.Equal(t, w.notesOf(ana), notes)
	require.Len(t, notes, 1)
	assert.Equal(t, first.ID, notes[0].ID)
	assert.Equal(t, "runbook", notes[0].Kind)
}

func TestAMachineRepairsAServerThatWasRestoredFromABackup(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ana := w.Person("ana")
	m, asleep := w.machine(ana), w.machine(ana)
	forgotten, edited := m.note("forgotten"), m.note("unedited")
	m.sync()
	restore := w.backUp()
	brief := m.note("made and forgotten after the backup")
	m.sync()
	asleep.sync()
	m.forget(forgotten.ID)
	m.forget(brief.ID)
	m.edit(edited.ID, wire.NoteEdit{Text: new("edited")})
	m.note("made after the backup")
	m.sync()

	restore()
	want := []string{"edited", "made after the backup"}
	// The restored server counts past the machines' cursors before they call.
	for i := range 8 {
		want = append(want, fmt.Sprint("from the web ", i))
		_, err := w.Notes.Save(t.Context(), ana.Actor, wire.NewNote{Text: want[len(want)-1], Repo: api.Key})
		require.NoError(t, err)
	}
	m.sync()
	asleep.sync()
	assert.ElementsMatch(t, want, textsOf(w.notesOf(ana)))
	assert.ElementsMatch(t, want, textsOf(asleep.notes()))
}

func TestAFailingSyncIsReportedAndRetried(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ana := w.Person("ana")
	m := w.machine(ana)
	m.network.Store(down)
	go m.Run(t.Context())
	m.note("written offline")
	testenv.Eventually(t, func(t require.TestingT) {
		waiting, problem := m.Pending()
		require.Equal(t, 1, waiting)
		require.Contains(t, problem, "the network is down")
	})
	m.network.Store(up)
	testenv.Eventually(t, func(t require.TestingT) {
		waiting, problem := m.Pending()
		require.Zero(t, waiting)
		require.Empty(t, problem)
	})
	require.Len(t, w.notesOf(ana), 1)
}

func TestAChangeThatTheServerRefusesIsUndoneAndReported(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ana, bo := w.Person("ana"), w.Person("bo")
	team := w.Team("core", ana, bo)
	require.NoError(t, w.Teams.SetRole(t.Context(), ana.Actor, team.ID, "bo", wire.RoleOwner))
	saved, err := w.Notes.Save(t.Context(), ana.Actor, wire.NewNote{Text: "ana's", Repo: api.Key, Team: "core"})
	require.NoError(t, err)
	m := w.machine(bo)
	m.edit(saved.ID, wire.NoteEdit{Text: new("bo's")})
	require.NoError(t, w.Teams.SetRole(t.Context(), ana.Actor, team.ID, "bo", wire.RoleMember))
	m.sync()

	assert.Equal(t, []string{"ana's"}, textsOf(m.notes()))
	_, problem := m.Pending()
	assert.Contains(t, problem, "only its author")
}

func TestNotesOfPrivateReposAndThoseWithNoRemoteStayOnTheMachine(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ana := w.Person("ana")
	w.Team("core", ana)
	m, hosted, scratch := w.machine(ana), newCheckout(t, "git@github.com:acme/api.git"), newCheckout(t, "")
	m.save(m.repo(hosted), wire.NewNote{Text: "unsent when the repo became private"})
	require.NoError(t, m.ws.SetPrivate(t.Context(), hosted.dir, true))
	m.sync()
	private := m.save(m.repo(hosted), wire.NewNote{Text: "private"})
	m.save(m.repo(scratch), wire.NewNote{Text: "no remote"})
	_, err := m.Promote(t.Context(), private.ID, "")
	require.ErrorContains(t, err, "stay on this machine")
	m.agree(0)
	m.sync()
	require.Empty(t, w.notesOf(ana))

	scratch.git("remote", "add", "origin", "https://github.com/acme/scratch")
	m.CheckPins(t.Context(), m.repo(scratch))
	testenv.Eventually(t, func(t require.TestingT) {
		mine, _ := m.Recent(m.repo(scratch).Key, 5)
		require.Equal(t, []string{"no remote"}, textsOf(mine), "its notes follow a repo that gains a remote")
	})
	m.sync()
	require.Empty(t, w.notesOf(ana))
	m.agree(1)
	m.sync()
	require.Equal(t, []string{"no remote"}, textsOf(w.notesOf(ana)))
}

func TestAPrivateCloneKeepsItsRepoLocalOnlyWhileItExists(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ana := w.Person("ana")
	m, private, other := w.machine(ana), newCheckout(t, "git@github.com:acme/api.git"), newCheckout(t, "https://github.com/acme/api")
	require.NoError(t, m.ws.SetPrivate(t.Context(), private.dir, true))
	require.NoError(t, m.See(t.Context(), m.repo(private)))
	m.save(m.repo(other), wire.NewNote{Text: "while it exists"})
	require.NoError(t, os.RemoveAll(private.dir))
	m.save(m.repo(other), wire.NewNote{Text: "after it is gone"})
	m.sync()
	require.Equal(t, []string{"after it is gone"}, textsOf(w.notesOf(ana)))
}
