package replica_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

// BRAINMOD_TEST_SEEDS runs more seeds. The odd ones also restore the server from backups.
func TestThreeMachinesConvergeAndNothingIsLostDoubledOrRevived(t *testing.T) {
	t.Parallel()
	seeds, _ := strconv.Atoi(os.Getenv("BRAINMOD_TEST_SEEDS"))
	for seed := range max(seeds, 6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := newStory(t, uint64(seed))
			for range 200 {
				s.step()
			}
			s.end()
		})
	}
}

// A story is two people on three machines, and a record of what they were promised.
type story struct {
	*world
	random   *rand.Rand
	ana, bo  testserver.Person
	team     wire.Team
	machines []*machine

	boIsIn, boHasLeft   bool
	restores, restored  bool
	restore             func()
	written             int
	promised, forgotten map[string]wire.Note
	overwritten         map[string]bool // an id and a text that someone saw and replaced
	goneFrom            map[*machine][]string
}

func newStory(t *testing.T, seed uint64) *story {
	w := newWorld(t)
	s := &story{
		world: w, random: rand.New(rand.NewPCG(seed, 0)), ana: w.Person("ana"), bo: w.Person("bo"), boIsIn: true, restores: seed%2 == 1,
		promised: map[string]wire.Note{}, forgotten: map[string]wire.Note{}, overwritten: map[string]bool{}, goneFrom: map[*machine][]string{},
	}
	s.team = w.Team("core", s.ana, s.bo)
	s.machines = []*machine{w.machine(s.ana), w.machine(s.ana), w.machine(s.bo)}
	return s
}

func (s *story) text() string {
	s.written++
	return fmt.Sprint("note number ", s.written)
}

func (s *story) step() {
	s.Clock.Advance(time.Duration(s.random.IntN(2)) * time.Second)
	m := s.machines[s.random.IntN(len(s.machines))]
	seen := m.notes()
	for _, note := range seen {
		require.NotContains(s.t, s.goneFrom[m], note.ID, "a forgotten note is back")
		if !note.UpdatedAt.IsZero() {
			s.promised[note.ID] = note
		}
	}
	switch roll := s.random.IntN(100); {
	case roll < 15 || len(seen) == 0:
		note := m.note(s.text())
		s.promised[note.ID] = note
	case roll < 50:
		// Ids are random, so the text decides which note the seed picks.
		slices.SortFunc(seen, byText)
		s.change(m, seen[s.random.IntN(len(seen))])
	case roll < 82:
		if err := m.Sync(s.t.Context()); m.network.Load() == up {
			require.NoError(s.t, err)
		}
	case roll < 92:
		m.network.Store([]int32{up, up, down, losesAnswers}[s.random.IntN(4)])
	case roll < 94:
		m.restart()
	case roll < 97:
		s.setBoIn(!s.boIsIn)
	case s.restores:
		s.backUpOrRestore()
	}
}

func byText(a, b wire.Note) int {
	return slices.Compare([]string{a.Text, a.TeamName}, []string{b.Text, b.TeamName})
}

func (s *story) change(m *machine, note wire.Note) {
	var err error
	switch ctx := s.t.Context(); s.random.IntN(7) {
	case 0:
		if _, err = m.Forget(ctx, note.ID); err == nil {
			s.forgotten[note.ID], s.goneFrom[m] = note, append(s.goneFrom[m], note.ID)
		}
	case 1, 2:
		if _, err = m.Promote(ctx, note.ID, ""); wire.HasCode(err, wire.CodeNotFound) && s.boHasLeft {
			return
		}
	case 3:
		_, err = m.Edit(ctx, api, note.ID, wire.NoteEdit{Verify: true, Confidence: new(wire.Confirmed)})
	default:
		if _, err = m.Edit(ctx, api, note.ID, wire.NoteEdit{Text: new(s.text())}); err == nil {
			s.overwritten[note.ID+note.Text] = true
		}
	}
	if note.Team == "" || !wire.HasCode(err, wire.CodeForbidden) {
		require.NoError(s.t, err)
	}
}

func (s *story) setBoIn(in bool) {
	switch {
	case in == s.boIsIn:
	case in:
		require.NoError(s.t, s.Teams.Admit(s.t.Context(), s.team.ID, s.bo.Actor.Person))
	default:
		require.NoError(s.t, s.Teams.Leave(s.t.Context(), s.bo.Actor, s.team.ID))
		s.boHasLeft = true
	}
	s.boIsIn = in
}

func (s *story) backUpOrRestore() {
	if s.restore != nil {
		s.restore()
		s.restore = nil
		return
	}
	restore, boWasIn := s.backUp(), s.boIsIn
	s.restore = func() {
		restore()
		s.boIsIn, s.restored = boWasIn, true
	}
}

func (s *story) end() {
	s.setBoIn(true)
	for range 3 {
		for _, m := range s.machines {
			m.network.Store(up)
			m.sync()
		}
	}
	kept, texts := map[string]bool{}, map[string]string{}
	for i, person := range []testserver.Person{s.ana, s.ana, s.bo} {
		notes := s.notesOf(person)
		require.Equal(s.t, notes, s.machines[i].notes(), "machine %d differs from the server", i)
		waiting, _ := s.machines[i].Pending()
		require.Zero(s.t, waiting)
		for _, note := range notes {
			kept[note.ID] = true
			require.NotContains(s.t, s.forgotten, note.ID, "a forgotten note is back")
			// A restore loses the record of which edits and promotions were made, and leaving drops unsent edits.
			if !s.restored && (note.Team == "" || !s.boHasLeft) {
				require.False(s.t, s.overwritten[note.ID+note.Text], "an edit of %q was lost", note.Text)
			}
			if other := texts[note.Team+note.Text]; !s.restored && other != "" {
				require.Equal(s.t, other, note.ID, "%q is there twice", note.Text)
			}
			texts[note.Team+note.Text] = note.ID
		}
	}
	require.NotEmpty(s.t, s.forgotten)
	for id, note := range s.promised {
		// Only its author can give a restored server a team note, and not from outside the team.
		unrecoverable := s.restored && s.boHasLeft && note.Team != "" && note.Author == "bo"
		_, forgotten := s.forgotten[id]
		require.True(s.t, kept[id] || forgotten || unrecoverable, "%q was lost", note.Text)
	}
}
